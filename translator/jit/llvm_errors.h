#pragma once

// Turns LLVM's failures into InternalError, so that a kernel can stay in the emulator.

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/Error.h>

#include "ocelot/support/error.h"

namespace ocelot::translator {

inline void check(llvm::Error error) {
  if (error) throw InternalError("LLVM failed: " + llvm::toString(std::move(error)));
}

template <class T>
T checked(llvm::Expected<T> result) {
  check(result.takeError());
  return std::move(*result);
}

/// Runs `work`. Where LLVM would end the process, as it does if it cannot select an instruction,
/// this throws. LLVM runs no destructors on the way out, so the caller must neither use nor destroy
/// the objects that it was working on.
void throwingFatalErrors(llvm::function_ref<void()> work);

}  // namespace ocelot::translator
