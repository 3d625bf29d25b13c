#pragma once

// Trims a region's loop to the slices that have work in it.
//
// A slice is idle if branches on the thread's index alone take it from the region's entry to a
// barrier or the exit, past nothing that has an effect or is needed later. With 256 threads:
//
//     b1: %p = setp.lt.u32 threadIdx.x, 64; branch %p, b2, b3       slices 0 and 1 are busy
//     b2: sums[t] += sums[t + 64]; jump b3                          the others stop at b3
//     b3: bar

#include "ocelot/kernel/kernel.h"

namespace ocelot::translator {

class RegionPlan;

struct BusySlices {
  unsigned first = 0;
  unsigned end = 0;
  kernel::BlockId stopOfOthers = kernel::kExit;
  /// Where all slices go on at once if the busy ones stop there too, or else kExit.
  kernel::BlockId resumePoint = kernel::kExit;
};

/// Whether all threads of the slice go to `taken`, or all to `next`, if their indices alone tell.
std::optional<bool> branchOutcomeInSlice(const RegionPlan& plan, const kernel::BasicBlock& block,
                                         unsigned slice);

/// Empty if there is nothing to trim. The plan's boundaries must be final.
std::optional<BusySlices> findBusySlices(const RegionPlan& plan, kernel::BlockId entry);

}  // namespace ocelot::translator
