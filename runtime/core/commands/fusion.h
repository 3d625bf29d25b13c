#pragma once

// Fusion: consecutive launches run chunk by chunk, so that what one writes is still in the cache
// when the next reads it. The workers also wait for each other less often. It needs no new code.
//
// Each grid is cut into the same number of chunks of consecutive thread blocks. A worker takes a
// chunk's number, and runs that chunk of each launch in turn:
//
//     unfused    a0 a1 a2 a3 | b0 b1 b2 b3 | c0 c1 c2 c3
//     fused      a0 b0 c0 | a1 b1 c1 | a2 b2 c2 | a3 b3 c3
//
// This changes the order only of chunks that differ in both launch and number. So it is safe if no
// two of those touch the same byte, with one of them writing it. The ranges that prove it come from
// the launches' real arguments (ocelot/analysis/footprint.h), so aliased and overlapping arguments
// need no special care. Memory that may be mapped at two addresses is never fused.

#include <atomic>
#include <functional>

#include "runtime/core/memory/memory.h"
#include "runtime/devices/device.h"

namespace ocelot::runtime {

inline constexpr size_t kMaxFusedLaunches = 16;

/// A quick test that rules out launches too small to repay the proof.
inline bool isLargeEnoughToFuse(Dim3 grid, Dim3 block) {
  constexpr uint64_t kMinBlocks = 16;
  constexpr uint64_t kMinThreads = 1 << 15;
  return grid.volume() >= kMinBlocks && grid.volume() >= kMinThreads / block.volume();
}

struct FusionPlan {
  /// The thread blocks of one chunk of a launch, as linear indices. There may be none.
  std::pair<uint64_t, uint64_t> blocksOf(size_t launch, uint64_t chunk) const {
    return {std::min(chunk * blocksPerChunk[launch], blocks[launch]),
            std::min((chunk + 1) * blocksPerChunk[launch], blocks[launch])};
  }

  size_t launches = 0;  ///< 0 if there is nothing to fuse
  uint64_t chunks = 0;
  std::vector<uint64_t> blocks{};
  std::vector<uint64_t> blocksPerChunk{};
};

class FusionPlanner {
 public:
  /// Finds how many of the first launches can be fused. `gridAt(n)` is null if there is no launch
  /// n, or if it is not fusible. It is called for n = 0, 1, ..., and only as far as needed.
  FusionPlan plan(const std::function<const FusibleGrid*(size_t)>& gridAt, const Memory& memory,
                  unsigned workers);

 private:
  /// A failed attempt adds noticeably to a small launch, so after several it tries only a few.
  bool isTimeToTrySmallLaunch();

  std::atomic<uint64_t> smallLaunchesSinceFusion_ = 0;
};

}  // namespace ocelot::runtime
