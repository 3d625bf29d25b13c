#pragma once

// Gives the warps that are far from the grid's edges a version of the code without clamps.
//
// A stencil clamps its indices, by `min`, `max` or a selection. That takes the pattern from its
// addresses, although it changes them only at the edges. So the pass tests a basic block's clamps
// all at once, and a warp that none of them affects runs a copy in which each is a `mov`:
//
//     b0: %r1 = max.s32 %r0, 0             b0: branch <all> (0 <= %r0 <= %r9), b1, b2
//         %r2 = min.s32 %r1, %r9           b1: %r3 = mov.u32 %r0
//         use %r2                    =>        use %r3; jump b3
//         rest                             b2: %r1 = max.s32 %r0, 0; %r2 = min.s32 %r1, %r9
//                                              use %r2; jump b3
//                                          b3: rest
//
// The copy ends after the last access that depends on a clamp. It is kept only if it leaves fewer
// irregular accesses. A clamp that does not depend on `blockIdx` is left alone, since it would
// affect some lanes of every thread block.
//
// Needs: Kernel::blockDim. Needs and keeps: the order of schedule-blocks.

#include "ocelot/kernel/kernel.h"

namespace ocelot::passes {

void bypassClamps(kernel::Kernel& kernel);

}  // namespace ocelot::passes
