#pragma once

// Runs the code after a division of an index once for each quotient that the warp has.
//
// A flat index is split into a row and a column, as in `i / width` and `i % width`. The addresses
// that follow have no pattern, although a warp lies in one or two rows. So the pass wraps that code
// in a waterfall loop, as GPU compilers do for a descriptor that must be uniform. Each iteration
// takes the lanes that share the first one's row. The row is then uniform, and the column counts
// up.
//
//     b0: %r2 = div.u32 %r0, %r1            b0: %r2 = div.u32 %r0, %r1; branch %r1 >= 16, b1, b4
//         use %r2                           b1: %r3 = <first>.u32 %r2; branch %r2 == %r3, b2, b3
//         rest                       =>     b2: use %r3; jump b5
//                                           b3: jump b1
//                                           b4: use %r2; jump b5
//                                           b5: rest
//
// Short rows would take too many iterations, so they keep the original code. The loop ends after
// the last access that depends on the quotient, and holds nothing that involves other lanes. It is
// kept only if it leaves fewer irregular accesses.
//
// Needs: Kernel::blockDim. Needs and keeps: the order of schedule-blocks.

#include "ocelot/kernel/kernel.h"

namespace ocelot::passes {

void separateRows(kernel::Kernel& kernel);

}  // namespace ocelot::passes
