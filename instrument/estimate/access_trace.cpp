#include "instrument/estimate/access_trace.h"

#include <algorithm>

#include "instrument/estimate/gpu_rates.h"
#include "instrument/inject/sampling.h"
#include "ocelot/support/bits.h"

namespace ocelot::instrument {
namespace {

/// The first wave finds the caches cold, and the others stand for the rest of the launch.
constexpr uint64_t kSampledWaves = 3;
constexpr size_t kLineAccessBudget = 4 << 20;

}  // namespace

AccessTrace::AccessTrace(uint64_t blocks, uint32_t blockStride, unsigned warpsPerBlock,
                         uint64_t blocksPerWave)
    : blockStride_(blockStride),
      warpsPerBlock_(warpsPerBlock),
      warps_(std::min(sampledBlockCount(blocks, blockStride), kSampledWaves * blocksPerWave) *
             warpsPerBlock),
      budgetPerWarp_(kLineAccessBudget / warps_.size()) {}

bool AccessTrace::wants(uint64_t block, unsigned warp) const {
  const uint64_t index = indexOf(block, warp);
  return index < warps_.size() && warps_[index].size() < budgetPerWarp_;
}

bool AccessTrace::isCutShort() const {
  return std::ranges::any_of(
      warps_, [&](const auto& accesses) { return accesses.size() >= budgetPerWarp_; });
}

void AccessTrace::add(uint64_t block, unsigned warp, const Request& request) {
  if (!wants(block, warp)) return;
  std::vector<LineAccess>& accesses = warps_[indexOf(block, warp)];
  const size_t first = accesses.size();
  for (const unsigned lane : SetBits(request.lanes)) {
    const uint64_t address = request.addresses[lane];
    // Neighbouring lanes mostly share a line, so the search runs backwards.
    size_t at = accesses.size();
    while (at > first && accesses[at - 1].line != address / kLineBytes) --at;
    LineAccess& access =
        at > first ? accesses[at - 1]
                   : accesses.emplace_back(LineAccess{address / kLineBytes, request.site, 0,
                                                      uint8_t(request.kind), 1, false});
    access.sectors |= uint8_t(1U << (address % kLineBytes / kSectorBytes));
    if (request.kind != tool::Class::Atomic) continue;
    uint8_t same = 0;
    for (const unsigned other : SetBits(request.lanes))
      if (request.addresses[other] == address) ++same;
    access.passes = std::max(access.passes, same);
  }
  accesses.back().endsRequest = true;
}

void AccessTrace::add(uint64_t block, unsigned warp, uint32_t site, tool::Class kind,
                      std::span<const emulator::DescriptorUse::Range> ranges) {
  if (!wants(block, warp) || ranges.empty()) return;
  std::vector<LineAccess>& accesses = warps_[indexOf(block, warp)];
  const size_t first = accesses.size();
  for (const auto& [start, bytes] : ranges) {
    for (uint64_t at = start - start % kSectorBytes; at < start + bytes; at += kSectorBytes) {
      if (accesses.size() == first || accesses.back().line != at / kLineBytes)
        accesses.push_back({at / kLineBytes, site, 0, uint8_t(kind), 1, false});
      accesses.back().sectors |= uint8_t(1U << (at % kLineBytes / kSectorBytes));
    }
  }
  accesses.back().endsRequest = true;
}

}  // namespace ocelot::instrument
