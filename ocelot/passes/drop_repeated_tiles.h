#pragma once

// An f16 factor of `wmma` always has eight registers, but only `m32n8k16`'s A and `m8n32k16`'s B
// need them all. The others repeat their tiles. This pass stops products from reading the repeats,
// and then shortens each load whose repeats nothing reads.
//
//     %a0, ..., %a7 = wmma.load.a.m16n16k16.f16 ...     %a0, ..., %a3 = wmma.load.a ...
//     %d = wmma.mma %a0, ..., %a7, ...             =>   %d = wmma.mma %a0, ..., %a3, 0, 0, 0, 0,
//     ...
//
// Needs: the products are not yet in batches.

#include "ocelot/kernel/kernel.h"

namespace ocelot::passes {

void dropRepeatedTiles(kernel::Kernel& kernel);

}  // namespace ocelot::passes
