#pragma once

// Reorders the unrolled products of a register tile, so that a few sums at a time stay in the CPU's
// registers. A GPU has registers for a whole tile, so nvcc adds one term to every sum before it
// adds the next to any. A CPU would then load and store a sum for each multiplication. This is a
// loop interchange, on loops that have been unrolled:
//
//     for k:                                for k: load a[k][...], b[k][...]
//       load a[k][...], b[k][...]     =>    for each square of four sums:
//       for each sum: s += a[k][i] * b[k][j]  for k: for each of the four: s += a[k][i] * b[k][j]
//
// It applies to runs of `fma` and `dp4a` within a basic block, if there are many sums, each gets
// several terms, and the factors are used several times. Each sum gets its terms in the same order
// as before, and all other operations keep their order.

#include "ocelot/kernel/kernel.h"

namespace ocelot::passes {

void groupAccumulations(kernel::Kernel& kernel);

}  // namespace ocelot::passes
