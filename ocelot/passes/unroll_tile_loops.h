#pragma once

// Unrolls a loop that adds terms to the many sums of a register tile, so that group-accumulations
// can give each sum several terms in a row. nvcc leaves such a loop alone if its body is large.
//
//     b0: %r0 = mov.u32 0; jump b1              b0: %r0 = mov.u32 0; jump b1
//     b1: 64 products                     =>    b1: 64 products; %r0 = add.u32 %r0, 1
//         %r0 = add.u32 %r0, 1                      ... 8 times in all
//         %p1 = setp.ne.u32 %r0, 8                  jump b2
//         branch %p1, b1, b2
//
// The loop must be one basic block with a constant number of iterations. If they are too many, it
// stays a loop, and its body is repeated a number of times that divides them.
//
// Needs: no register is live at the entry.

#include "ocelot/kernel/kernel.h"

namespace ocelot::passes {

void unrollTileLoops(kernel::Kernel& kernel);

}  // namespace ocelot::passes
