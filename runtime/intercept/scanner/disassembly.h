#pragma once

#include <optional>

#include "runtime/intercept/loaded_object.h"
#include "runtime/intercept/scanner/entry_point.h"

namespace ocelot::intercept {

/// The addresses that a function's instructions name, each list in the order of the instructions.
struct References {
  std::vector<uintptr_t> calls;
  std::vector<uintptr_t> jumps;  ///< Unconditional ones
  std::vector<uintptr_t> data;   ///< Operands relative to the instruction pointer
};

References referencesOf(const LoadedObject& object, Code function);

/// The constant that the function at `start` stores through its first argument before it first
/// returns or calls.
std::optional<uint32_t> constantStoredBy(const LoadedObject& object, uintptr_t start);

/// The first place in the code that loads the address of this string. It is matched by its bytes,
/// since decoding all of a large program would take seconds.
std::optional<uintptr_t> findUseOfString(const LoadedObject& object, Code code,
                                         std::string_view text);

/// The name that starts at the address: letters, digits and underscores up to a NUL. Else nothing.
std::string_view identifierAt(const LoadedObject& object, uintptr_t address);

}  // namespace ocelot::intercept
