#include "runtime/core/commands/fusion.h"

#include <cmath>
#include <unordered_map>

#include "emulator/executable.h"
#include "ocelot/analysis/footprint.h"

namespace ocelot::runtime {
namespace {

using analysis::AccessedRange;
using Ranges = std::vector<AccessedRange>;
using Grids = std::span<const FusibleGrid* const>;

/// Half of a small second-level cache.
constexpr uint64_t kBytesPerChunk = 256 << 10;
/// A launch that touches less stays in the cache anyway. Fusing it saves only the workers' waits.
constexpr uint64_t kLargeLaunchBytes = 1 << 20;
/// For more even loads, a worker gets this many chunks if each then has kLeastBytesPerChunk.
constexpr uint64_t kChunksPerWorker = 4;
constexpr uint64_t kLeastBytesPerChunk = 128 << 10;
constexpr uint64_t kMaxChunks = 2048;
constexpr size_t kMaxRememberedPlans = 256;

std::optional<Ranges> rangesOf(const FusibleGrid& grid, uint64_t first, uint64_t end) {
  const emulator::Launch& launch = grid.launch;
  return grid.summary->rangesOf(
      {launch.grid, launch.block, launch.parameters, launch.data, launch.managedData}, first, end);
}

/// The launches that may be fused, and the memory that they touch together.
struct Candidates {
  /// Adds a launch if its footprint is known, and has no second address.
  bool add(const FusibleGrid* grid, const Memory& memory) {
    const auto ranges =
        grid != nullptr ? rangesOf(*grid, 0, grid->launch.grid.volume()) : std::nullopt;
    const auto hasOneAddress = [&](const AccessedRange& range) {
      const auto allocation = memory.find(reinterpret_cast<const void*>(range.start));
      return allocation && allocation->kind != Allocation::Kind::Mapped &&
             allocation->kind != Allocation::Kind::Registered &&
             range.end <= reinterpret_cast<uintptr_t>(allocation->end());
    };
    if (!ranges || !std::ranges::all_of(*ranges, hasOneAddress)) return false;
    grids.push_back(grid);
    touched.insert(touched.end(), ranges->begin(), ranges->end());
    mergeRanges(touched);
    return true;
  }

  uint64_t bytes() const {
    uint64_t total = 0;
    for (const AccessedRange& range : touched) total += range.end - range.start;
    return total;
  }

  std::vector<const FusibleGrid*> grids;
  Ranges touched;
};

/// Sizes the chunks of the smallest grid, and gives the other grids theirs in proportion. Grids
/// over the same array have sizes in a simple ratio but for rounding, so multiples of twelve thread
/// blocks, or whole rows of a grid, make their chunks end at the same elements.
FusionPlan cutIntoChunks(const Candidates& candidates, unsigned workers) {
  constexpr uint64_t kCommonMultiple = 12;
  const auto blocksIn = [](const FusibleGrid* grid) { return grid->launch.grid.volume(); };
  const Dim3 smallest = std::ranges::min(candidates.grids, {}, blocksIn)->launch.grid;
  const uint64_t forBalance = std::clamp<uint64_t>(
      candidates.bytes() / kLeastBytesPerChunk, uint64_t{2} * workers, kChunksPerWorker * workers);
  const uint64_t wanted =
      std::min(std::max(candidates.bytes() / kBytesPerChunk, forBalance), kMaxChunks);
  const uint64_t perChunk = smallest.volume() / wanted;
  uint64_t unit = perChunk >= kCommonMultiple ? kCommonMultiple : 1;
  if (smallest.volume() / smallest.x >= workers && smallest.volume() != smallest.x)
    unit = smallest.x;

  FusionPlan plan{.launches = candidates.grids.size()};
  for (const FusibleGrid* grid : candidates.grids) {
    const uint64_t blocks = plan.blocks.emplace_back(blocksIn(grid));
    const auto perUnit = uint64_t(std::llround(double(unit * blocks) / double(smallest.volume())));
    const uint64_t size =
        plan.blocksPerChunk.emplace_back(std::max<uint64_t>(perChunk / unit, 1) * perUnit);
    plan.chunks = std::max(plan.chunks, (blocks + size - 1) / size);
  }
  return plan;
}

struct ChunkRange : AccessedRange {
  size_t launch = 0;
  uint64_t chunk = 0;
};

/// The first launch that conflicts with an earlier one, or `limit` if none before it does.
size_t findFirstConflict(std::vector<ChunkRange> ranges, size_t limit) {
  std::ranges::sort(ranges, {}, &ChunkRange::start);
  std::vector<ChunkRange> openReads;
  std::vector<ChunkRange> openWrites;
  for (const ChunkRange& range : ranges) {
    const auto compareWith = [&](std::vector<ChunkRange>& open) {
      std::erase_if(open, [&](const ChunkRange& other) { return other.end <= range.start; });
      for (const ChunkRange& other : open)
        if (other.chunk != range.chunk && other.launch != range.launch)
          limit = std::min(limit, std::max(other.launch, range.launch));
    };
    if (range.launch >= limit) continue;
    compareWith(openWrites);
    if (range.isWritten) compareWith(openReads);
    (range.isWritten ? openWrites : openReads).push_back(range);
  }
  return limit;
}

/// How many of the plan's launches are safe to fuse, as far as its first `chunks` chunks show.
size_t countSafeLaunches(const FusionPlan& plan, Grids grids, uint64_t chunks) {
  std::vector<ChunkRange> all;
  for (size_t launch = 0; launch < plan.launches; ++launch) {
    for (uint64_t chunk = 0; chunk < chunks; ++chunk) {
      const auto [first, end] = plan.blocksOf(launch, chunk);
      if (first == end) break;
      std::optional<Ranges> reads = rangesOf(*grids[launch], first, end);
      if (!reads) return findFirstConflict(std::move(all), launch);
      Ranges writes;
      std::ranges::copy_if(*reads, std::back_inserter(writes), &AccessedRange::isWritten);
      std::erase_if(*reads, [](const AccessedRange& range) { return range.isWritten; });
      for (Ranges* kind : {&*reads, &writes}) {
        mergeRanges(*kind);
        for (const AccessedRange& range : *kind) all.push_back({range, launch, chunk});
      }
    }
  }
  return findFirstConflict(std::move(all), plan.launches);
}

/// All that the launches' ranges depend on.
std::string signatureOf(Grids grids) {
  std::string signature;
  const auto append = [&](const auto& value) {
    signature.append(reinterpret_cast<const char*>(&value), sizeof value);
  };
  for (const FusibleGrid* grid : grids) {
    const emulator::Launch& launch = grid->launch;
    append(grid->kernelId);
    append(std::array{launch.grid, launch.block});
    append(std::array{launch.data, launch.managedData});
    signature.append(reinterpret_cast<const char*>(launch.parameters),
                     launch.executable->kernel().parameterSize);
  }
  return signature;
}

/// Graphs and loops repeat their launches, so the proofs are remembered.
FusionPlan provenPlanFor(const Candidates& candidates, unsigned workers) {
  static std::mutex mutex;
  static auto& remembered = *new std::unordered_map<std::string, FusionPlan>;
  std::string signature = signatureOf(candidates.grids);
  if (const std::scoped_lock lock(mutex); remembered.contains(signature))
    return remembered.at(signature);
  FusionPlan plan = cutIntoChunks(candidates, workers);
  plan.launches = countSafeLaunches(plan, candidates.grids, 2);
  if (plan.launches > 1) plan.launches = countSafeLaunches(plan, candidates.grids, plan.chunks);
  if (plan.launches < 2) plan = {};
  const std::scoped_lock lock(mutex);
  if (remembered.size() >= kMaxRememberedPlans) remembered.clear();
  return remembered[std::move(signature)] = std::move(plan);
}

}  // namespace

// Most neighbours cannot be fused, which two chunks of two launches are enough to show.
FusionPlan FusionPlanner::plan(const std::function<const FusibleGrid*(size_t)>& gridAt,
                               const Memory& memory, unsigned workers) {
  Candidates candidates;
  if (!candidates.add(gridAt(0), memory)) return {};
  const bool isSmall = candidates.bytes() < kLargeLaunchBytes;
  if (isSmall && (workers == 1 || !isTimeToTrySmallLaunch())) return {};
  FusionPlan plan;
  if (candidates.add(gridAt(1), memory) &&
      countSafeLaunches(cutIntoChunks(candidates, workers), candidates.grids, 2) == 2) {
    for (size_t next = 2; next < kMaxFusedLaunches && candidates.add(gridAt(next), memory);) ++next;
    plan = provenPlanFor(candidates, workers);
  }
  if (isSmall && plan.launches != 0) smallLaunchesSinceFusion_ = 0;
  return plan;
}

bool FusionPlanner::isTimeToTrySmallLaunch() {
  constexpr uint64_t kAlwaysTried = 8;
  constexpr uint64_t kInterval = 31;  // A prime, so as to reach each launch of a loop
  const uint64_t earlier = smallLaunchesSinceFusion_++;
  return earlier < kAlwaysTried || earlier % kInterval == 0;
}

}  // namespace ocelot::runtime
