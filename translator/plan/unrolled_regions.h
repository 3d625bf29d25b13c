#pragma once

// Finds the kernels whose whole thread block can be one piece of straight code.
//
// A region's loop over slices hides the thread's index from LLVM, and each barrier hides what was
// computed before it. If the kernel is a short chain of regions, it pays to unroll those loops and
// put the regions one after another. Tests of the index then vanish, masks and shared addresses
// become constants, and a load from shared memory can take its value from the store before it.
// With 64 threads:
//
//     s[t] = in[i];                       s[0..31] = in[i..];  s[32..63] = in[i + 32..];
//     __syncthreads();            =>
//     if (t < 32) s[t] += s[t + 32];      s[0..31] = in[i..] + in[i + 32..];
//
// Needs: no loops, and no place at which a slice could park. Every region must have only one
// barrier, so that the slices cannot disagree on where to go next. Such code takes only new thread
// blocks, and always finishes them.

#include <vector>

#include "ocelot/kernel/kernel.h"

namespace ocelot::translator {

class RegionPlan;

struct UnrolledRegions {
  struct Region {
    kernel::BlockId entry = 0;
    /// The slices that run it.
    unsigned firstSlice = 0;
    unsigned endSlice = 0;
    bool othersExit = false;  ///< Or else they go straight to its barrier
  };

  std::vector<Region> regions;  ///< In the order in which they run
  size_t size = 0;              ///< The operations that remain, in all slices together
};

/// Empty if the kernel is unsuitable or too large. The plan's boundaries must be final.
std::optional<UnrolledRegions> unrollRegions(const RegionPlan& plan);

}  // namespace ocelot::translator
