#pragma once

// Replaces reads of a copy with reads of its source, where each of the two is written only once. A
// branch whose condition thereby becomes a constant becomes a jump. The copies themselves are left
// for remove-dead-code.
//
//     %r1 = mov.u32 %r0                     %r1 = mov.u32 %r0
//     %r2 = add.u32 %r1, 1            =>    %r2 = add.u32 %r0, 1
//
// Within its own basic block, a constant is propagated from a register that has other writes too.
// nvcc starts a loop's counter as a copy of a sum that is still zero, which would make the counter
// seem to vary. An integer operation on constants counts as a copy of its result.
//
// Needs: no register is live at the entry, so that a register's only write dominates its reads.

#include "ocelot/kernel/kernel.h"

namespace ocelot::passes {

void propagateCopies(kernel::Kernel& kernel);

}  // namespace ocelot::passes
