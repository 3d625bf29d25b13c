#pragma once

// Gathers the independent `mma` or `wmma.mma` operations of a straight run of code into one, whose
// operands are theirs in a row. A warp multiplies each fragment of A by several of B, and a CPU
// must first widen both to floats. In a batch it widens each fragment once.
//
//     %a1 = ldmatrix ...                     %a1 = ldmatrix ...
//     %d1 = mma %a1, %b, %d1, -1       =>    %a2 = ldmatrix ...
//     %a2 = ldmatrix ...                     %d1, %d2 = mma %a1, %b, %d1, -1, %a2, %b, %d2, -1
//     %d2 = mma %a2, %b, %d2, -1
//
// Products move down to the last of their run. One that depends on another goes into a later batch.
// If a whole batch only adds to the sums of the one before, the two become one batch of chains. A
// chain has the factors of both products, and its sums stay in the CPU's registers between them.
//
//     %t = mma %a1, %b1, %c, -1
//     %d = mma %a2, %b2, %t, -1        =>    %d = mma %a1, %b1, %a2, %b2, %c, -1
//
// Guarantees: no product of a batch writes a register that another reads or writes. Only dense,
// unscaled products of 4 to 32 bits are batched, and none under `--numerics exact`.

#include "ocelot/kernel/kernel.h"

namespace ocelot::passes {

void batchProducts(kernel::Kernel& kernel);

}  // namespace ocelot::passes
