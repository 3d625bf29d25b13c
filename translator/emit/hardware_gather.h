#pragma once

// Gathers by the CPU's own instruction, where that is fast. It takes about as long as scalar loads,
// but unlike the helper of lane_loop.h it has no branch on the mask, and spills no registers. The
// instruction for scatters is no faster than that helper, and is not used.
//
// The instruction has no form for bytes or halves. Each lane then loads the aligned word that holds
// its element, which lies in the same page, and shifts the element down.

#include "translator/emit/lane_loop.h"

namespace ocelot::translator {

bool suitsHardwareGather(const Emitter& e, const IndexedAccess& load);

/// Returns the loaded elements. `otherwise` emits the load for when a half straddles two words, as
/// a pair of texels may.
llvm::Value* emitHardwareGather(Emitter& e, const IndexedAccess& load,
                                llvm::function_ref<llvm::Value*()> otherwise);

}  // namespace ocelot::translator
