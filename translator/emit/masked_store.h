#pragma once

// Stores consecutive packets under a mask, on a CPU without AVX-512.
//
// AVX2's masked store takes about twelve cycles on AMD's cores, and other CPUs have none. So a
// helper function, such as `store.32xb4`, goes through the lanes in chunks of eight. It skips a
// chunk with no active lane, stores a full one plainly, and masks only the others. At the edge of
// an array that is one chunk.

#include "translator/emit/emitter.h"

namespace ocelot::translator {

/// `packets` has `laneCount` of them, and `mask` a bit for each.
void emitMaskedStore(Emitter& e, llvm::Value* packets, unsigned laneCount, llvm::Value* pointer,
                     llvm::Value* mask);

}  // namespace ocelot::translator
