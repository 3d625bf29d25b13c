#pragma once

// Turns `cp.async` into a load and a store. The copy completes at once in any case, and this way
// the translator can use what it knows of both addresses.
//
//     %rd1 = cvt.u64.u32 %r0                      %r5, %r6 = ld.u32 global [%rd4]
//     %rd3 = add.u64 %rd1, WindowBase       =>    st.u32 shared [%r0], %r5, %r6
//     cp.async %rd3, %rd4, 8, 8
//
// If the number of bytes to read is a variable, the lanes that read fewer than all branch to the
// original operation.
//
// Needs: the shared address is still computed as lowering does it.

#include "ocelot/kernel/kernel.h"

namespace ocelot::passes {

void expandAsyncCopies(kernel::Kernel& kernel);

}  // namespace ocelot::passes
