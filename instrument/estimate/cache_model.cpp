#include "instrument/estimate/cache_model.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>
#include <unordered_map>

#include "instrument/estimate/gpu_rates.h"

namespace ocelot::instrument {
namespace {

/// A line stays until as many others have been brought in as the cache holds. That is close to
/// evicting the least recently used, and needs no list.
class Cache {
 public:
  struct Line {
    uint64_t lastUse = 0;    ///< The number of fills until then
    uint32_t fillRound = 0;  ///< When a sector was last requested from the next level
    float fillLatency = 0;
    uint8_t valid = 0;
    uint8_t dirty = 0;
  };

  explicit Cache(double bytes) : capacity_(uint64_t(std::max(bytes / kLineBytes, 1.0))) {}

  Line& use(uint64_t address) {
    if (lines_.size() > 4 * capacity_ + 1024)
      std::erase_if(lines_, [&](const auto& entry) { return isEvicted(entry.second); });
    const auto [entry, isNew] = lines_.try_emplace(address);
    Line& line = entry->second;
    if (isNew || isEvicted(line)) {
      line = {};
      ++fills_;
    }
    line.lastUse = fills_;
    return line;
  }

 private:
  bool isEvicted(const Line& line) const { return fills_ - line.lastUse >= capacity_; }

  uint64_t capacity_;
  uint64_t fills_ = 0;
  std::unordered_map<uint64_t, Line> lines_;
};

class Replay {
 public:
  Replay(const AccessTrace& trace, const CacheGeometry& geometry, size_t sites)
      : trace_(trace),
        geometry_(geometry),
        l1_(geometry.multiprocessors, Cache(geometry.l1Bytes)),
        l2_(geometry.l2Bytes),
        traffic_(sites) {}

  std::vector<Traffic> run() {
    const uint64_t wave = geometry_.blocksPerWave;
    const uint64_t sampled = trace_.sampledBlocks();
    for (uint64_t first = 0; first < sampled; first += wave) {
      weight_ = first == 0 ? 1 : double(geometry_.blocks - wave) / double(sampled - wave);
      runWave(first, std::min(first + wave, sampled));
    }
    const auto busiest = std::ranges::max_element(atomics_, {}, [](const auto& entry) {
      return std::pair(entry.second.passes, entry.second.site);
    });
    if (busiest != atomics_.end())
      traffic_[busiest->second.site].atomicPasses = busiest->second.passes;
    return std::move(traffic_);
  }

 private:
  struct RunningWarp {
    std::span<const AccessTrace::LineAccess> rest;
    Cache* l1;
  };

  struct AtomicLoad {
    double passes = 0;
    uint32_t site = 0;
  };

  void runWave(uint64_t firstBlock, uint64_t endBlock) {
    std::vector<RunningWarp> warps;
    for (uint64_t warp = firstBlock * trace_.warpsPerBlock();
         warp < endBlock * trace_.warpsPerBlock(); ++warp)
      warps.push_back({trace_.warps()[warp], &l1_[warp / trace_.warpsPerBlock() % l1_.size()]});
    while (!warps.empty()) {
      ++round_;
      std::erase_if(warps, [](const RunningWarp& warp) { return warp.rest.empty(); });
      for (RunningWarp& warp : warps) serveRequest(warp);
    }
  }

  void serveRequest(RunningWarp& warp) {
    Traffic request{.requests = 1};
    const uint32_t site = warp.rest.front().site;
    for (bool isLast = false; !isLast; warp.rest = warp.rest.subspan(1)) {
      const AccessTrace::LineAccess& access = warp.rest.front();
      ++request.lines;
      request.latency = std::max(request.latency, serve(access, *warp.l1, request));
      isLast = access.endsRequest;
    }
    traffic_[site].add(request, weight_);
  }

  double serve(const AccessTrace::LineAccess& access, Cache& l1, Traffic& request) {
    switch (tool::Class(access.kind)) {
    case tool::Class::Load: return load(access, l1, request);
    case tool::Class::Copy: return readFromL2(l2_.use(access.line), access.sectors, request);
    default: return write(access, request);
    }
  }

  /// A hit on sectors that are still on their way waits for them.
  double latencyOfHit(const Cache::Line& line, double usual) const {
    return line.fillRound == round_ ? std::max(usual, double(line.fillLatency)) : usual;
  }

  double fill(Cache::Line& line, uint8_t sectors, double cycles) const {
    line.valid |= sectors;
    line.fillRound = round_;
    line.fillLatency = float(cycles);
    return cycles;
  }

  double readFromL2(Cache::Line& line, uint8_t sectors, Traffic& request) const {
    const auto missing = uint8_t(sectors & ~line.valid);
    request.l2Sectors += std::popcount(sectors);
    request.l2Hits += std::popcount(sectors) - std::popcount(missing);
    request.dramReads += std::popcount(missing);
    return missing != 0 ? fill(line, missing, latency::kDram) : latencyOfHit(line, latency::kL2);
  }

  double load(const AccessTrace::LineAccess& access, Cache& l1, Traffic& request) {
    Cache::Line& line = l1.use(access.line);
    const auto missing = uint8_t(access.sectors & ~line.valid);
    request.l1Sectors += std::popcount(access.sectors);
    request.l1Hits += std::popcount(access.sectors) - std::popcount(missing);
    if (missing == 0) return latencyOfHit(line, latency::kL1);
    return fill(line, missing, readFromL2(l2_.use(access.line), missing, request));
  }

  /// A sector goes to DRAM once for each stay in L2 during which it is written.
  double write(const AccessTrace::LineAccess& access, Traffic& request) {
    Cache::Line& line = l2_.use(access.line);
    request.dramWrites += std::popcount(uint8_t(access.sectors & ~line.dirty));
    line.dirty |= access.sectors;
    if (tool::Class(access.kind) == tool::Class::Atomic) {
      AtomicLoad& atomics = atomics_[access.line];
      atomics = {atomics.passes + weight_ * access.passes, access.site};
      return readFromL2(line, access.sectors, request);
    }
    line.valid |= access.sectors;  // A store reads nothing, so it always hits
    readFromL2(line, access.sectors, request);
    return 0;
  }

  const AccessTrace& trace_;
  const CacheGeometry& geometry_;
  std::vector<Cache> l1_;
  Cache l2_;
  std::unordered_map<uint64_t, AtomicLoad> atomics_;
  std::vector<Traffic> traffic_;
  uint32_t round_ = 0;
  double weight_ = 1;
};

}  // namespace

void Traffic::add(const Traffic& other, double weight) {
  for (double Traffic::* member :
       {&Traffic::requests, &Traffic::lines, &Traffic::l1Sectors, &Traffic::l1Hits,
        &Traffic::l2Sectors, &Traffic::l2Hits, &Traffic::dramReads, &Traffic::dramWrites,
        &Traffic::atomicPasses, &Traffic::latency})
    this->*member += weight * other.*member;
}

std::vector<Traffic> replay(const AccessTrace& trace, const CacheGeometry& geometry, size_t sites) {
  return Replay(trace, geometry, sites).run();
}

}  // namespace ocelot::instrument
