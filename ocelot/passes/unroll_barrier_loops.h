#pragma once

// Unrolls a small loop around a barrier, if the size of the thread block gives its length.
//
// Reductions and scans halve or double a stride between barriers. Once each level has its stride as
// a constant, its addresses have patterns, and it is known which warps have work in it:
//
//     for (s = blockDim.x / 2; s > 0; s /= 2) {          if (t < 128) v[t] += v[t + 128]; bar
//       if (t < s) v[t] += v[t + s];              =>     if (t < 64) v[t] += v[t + 64]; bar
//       bar                                              ...
//     }                                                  if (t < 1) v[t] += v[t + 1]; bar
//
// It propagates constants through the basic blocks in order, copying each, and goes back to the
// loop's header for as long as its latch can be reached.
//
// Needs: Kernel::blockDim. Needs and keeps: the order of schedule-blocks.

#include "ocelot/kernel/kernel.h"

namespace ocelot::passes {

void unrollBarrierLoops(kernel::Kernel& kernel);

}  // namespace ocelot::passes
