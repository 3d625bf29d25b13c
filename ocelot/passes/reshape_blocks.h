#pragma once

// Gives a kernel thread blocks that suit vectors, if it cannot tell.
//
// Many kernels use `threadIdx` and `blockIdx` only as `blockIdx * blockDim + threadIdx`, and their
// threads never meet. A launch of 16 x 16 or 8 x 8 x 8 threads is then just an order in which to
// visit a rectangle, and one that gives each warp several short rows. This pass changes
// Kernel::blockDim so that a warp is 32 neighbours along x, or along y if fewer accesses are then
// irregular. The runtime launches the grid that Kernel::reshaping gives.
//
// If only that sum matters, `threadIdx` can stand for the whole position and `blockIdx` for 0:
//
//     threads 16 1 1                            threads 256 1 1
//     b0: %r0 = <special>.u32 BlockX            b0: %r9 = BlockX * 256 + ThreadX
//         %r1 = <special>.u32 BlockSizeX            exit unless %r9 < OriginalGridSizeX * 16
//         %r2 = <special>.u32 ThreadX    =>     b1: %r3 = mul.lo.s32 0, 16
//         %r3 = mul.lo.s32 %r0, %r1                 %r4 = add.u32 %r3, %r9
//         %r4 = add.u32 %r3, %r2
//
// Along an axis on which a thread block has one thread, `blockIdx` itself is the position.
//
// Needs: Kernel::blockDim, and a launch with fewer than 2^28 threads along each axis.
// Needs and keeps: the order of schedule-blocks.

#include "ocelot/kernel/kernel.h"

namespace ocelot::passes {

void reshapeBlocks(kernel::Kernel& kernel);

}  // namespace ocelot::passes
