#pragma once

// Leaves most flushes of `.ftz` to the CPU. Under `--use_fast_math` every result has one, which
// costs two or three vector instructions. x86 has a mode, DAZ, in which arithmetic reads a
// subnormal operand as zero. So a flush is needed only where the bits themselves are used:
//
//                                           subnormals-as-zero
//     %r1 = <flush>.f32 %r0                 %r1 = mov.u32 %r0
//     %r2 = mul.f32 %r1, %r1                %r2 = mul.f32 %r0, %r0
//     %r3 = <flush>.f32 %r2           =>    %r3 = mov.u32 %r2
//     %r4 = add.f32 %r3, %r1                %r4 = add.f32 %r2, %r0
//     %r5 = <flush>.f32 %r4                 %r5 = <flush>.f32 %r4
//     st.u32 global [%rd6], %r5             st.u32 global [%rd6], %r5
//
// Both engines run the whole kernel in that mode, and get the same bits as without it. The emulator
// leaves the mode for an operation that it could change, such as a texture fetch, and compiled
// code calls the emulator for those. Arithmetic in f64, or in f32 without `.ftz`, is marked
// `.noftz` for that purpose. The pass does nothing if there is much of it, or if the kernel has
// arithmetic in bf16, directed rounding, or floating-point atomics on shared memory.
//
// Needs: no register is live at the entry, and `expand-floats` has not run.

#include "ocelot/kernel/kernel.h"

namespace ocelot::passes {

void flushInHardware(kernel::Kernel& kernel);

}  // namespace ocelot::passes
