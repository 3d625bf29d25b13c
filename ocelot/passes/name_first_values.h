#pragma once

// Gives the first value of an integer variable a register of its own, as SSA form would.
//
// A register has one shape for all its values. An index that starts as `threadIdx.x / 4` is varying
// once a divergent loop has advanced it, and so would all be that is computed from its start, such
// as the loop's length and its pointers:
//
//     b0: %r1 = shr.u32 %r0, 2              b0: %r4 = shr.u32 %r0, 2; %r1 = mov.u32 %r4
//         %r2 = sub.u32 %r3, %r1     =>         %r2 = sub.u32 %r3, %r4
//     b1: %r1 = add.u32 %r1, 32             b1: %r1 = add.u32 %r1, 32
//
// The reads that change are those between the first write and any other, or a loop with another.
//
// Needs and keeps: the order of schedule-blocks.

#include "ocelot/kernel/kernel.h"

namespace ocelot::passes {

void nameFirstValues(kernel::Kernel& kernel);

}  // namespace ocelot::passes
