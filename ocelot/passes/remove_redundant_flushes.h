#pragma once

// Turns the flush of a value that cannot be subnormal into a copy. Lowering flushes every source
// and result of an `.ftz` instruction, and under `--use_fast_math` most sources are such results.
//
//     %r1 = <flush>.f32 %r0                 %r1 = <flush>.f32 %r0
//     %r2 = neg.f32 %r1               =>    %r2 = neg.f32 %r1
//     %r3 = <flush>.f32 %r2                 %r3 = mov.u32 %r2
//
// Needs: no register is live at the entry.

#include "ocelot/kernel/kernel.h"

namespace ocelot::passes {

void removeRedundantFlushes(kernel::Kernel& kernel);

}  // namespace ocelot::passes
