#pragma once

// Passes each value that leaves a loop through a copy, much as LLVM's loop-closed SSA form does.
//
// Lanes leave a divergent loop in different iterations, so after the loop even a plain counter
// differs between lanes. Once split-registers has run again, only the copy has that property: the
// counter stays uniform for the lanes that are still in the loop, and needs no masked write.
//
//     b1: %r0 = add.u32 %r0, 1              b1: %r0 = add.u32 %r0, 1
//         branch %p1, b2, b3                    %r2 = mov.u32 %r0
//     b2: jump b1                     =>        branch %p1, b2, b3
//     b3: use %r0                           b2: jump b1
//                                           b3: %r0 = mov.u32 %r2; jump b4
//                                           b4: use %r0
//
// A loop with a barrier is left alone. Its lanes nearly always leave together, and each copy would
// go through memory in every iteration. So would those of the many sums of a tile, which differ
// between lanes anyway, so they get no copies either.
//
// Needs and keeps: the order of schedule-blocks.

#include "ocelot/kernel/kernel.h"

namespace ocelot::passes {

void isolateLoopResults(kernel::Kernel& kernel);

}  // namespace ocelot::passes
