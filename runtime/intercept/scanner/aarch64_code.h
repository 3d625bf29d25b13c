#pragma once

// What disassembly.h finds in x86 code, as far as reading a runtime's version needs it.

#include <optional>

#include "runtime/intercept/loaded_object.h"
#include "runtime/intercept/scanner/entry_point.h"

namespace ocelot::intercept::aarch64 {

/// The targets of a function's direct calls, in the order of the instructions.
std::vector<uintptr_t> callsOf(const LoadedObject& object, Code function);

/// The 16-bit constant that the function at `start` stores through its first argument before it
/// first returns or calls.
std::optional<uint32_t> constantStoredBy(const LoadedObject& object, uintptr_t start);

}  // namespace ocelot::intercept::aarch64
