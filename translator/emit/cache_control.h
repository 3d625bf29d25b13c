#pragma once

// Prefetches and streaming stores, which a launch turns on through emulator::CacheHints.
//
// An access prefetches by its stride, which is how far its address has moved since the slice last
// made it, in the previous iteration or the previous thread block. The prefetches of a basic block
// come at its end, under one test:
//
//     v = load p;  store q, v
//     if (stepsAhead != 0) {
//       prefetch p + stepsAhead * (p - last[0]);  last[0] = p
//       prefetch q + stepsAhead * (q - last[1]);  last[1] = q
//     }

#include "translator/emit/emitter.h"

namespace ocelot::translator {

/// Each access takes the next column of AccessHistory.
void emitPrefetches(Emitter& emitter, llvm::ArrayRef<PendingPrefetch> accesses);

/// Emits a store to global memory that bypasses the caches if the launch asks for that, and if it
/// fills whole lines. Returns false, having emitted nothing, if it never can.
bool emitStreamableStore(Emitter& emitter, llvm::Value* value, llvm::Value* pointer,
                         llvm::function_ref<void()> storePlainly);

}  // namespace ocelot::translator
