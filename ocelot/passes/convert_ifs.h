#pragma once

// If-conversion: replaces a branch around a few cheap operations with selects.
//
// nvcc leaves this to ptxas. Here a branch that may diverge costs a mask, two tests and a blend for
// each result, which is more than running both sides.
//
//     b0: branch %p0, b1, b2                b0: %r2 = neg.f32 %r1
//     b1: %r1 = neg.f32 %r1; jump b2   =>       %r1 = selp.u32 %r2, %r1, %p0
//     b2: use %r1                               use %r1
//
// Needs: a kernel whose blocks are not yet scheduled.

#include "ocelot/kernel/kernel.h"

namespace ocelot::passes {

void convertIfs(kernel::Kernel& kernel);

}  // namespace ocelot::passes
