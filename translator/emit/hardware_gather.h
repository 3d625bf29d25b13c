#pragma once

// Gathers by the CPU's own instruction, where that is fast. It takes about as long as scalar loads,
// but unlike the helper of lane_loop.h it has no branch on the mask, and spills no registers. The
// instruction for scatters is no faster than that helper, and is not used.
//
// The instruction has no form for bytes or halves. Each lane then loads the aligned word that holds
// its element, which lies in the same page, and shifts the element down.

#include "translator/emit/lane_loop.h"

namespace ocelot::translator {

/// Returns the loaded elements, or null if the access has no such form.
llvm::Value* emitHardwareGather(Emitter& e, const IndexedAccess& access);

}  // namespace ocelot::translator
