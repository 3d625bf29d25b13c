#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "ocelot/support/architecture.h"
#include "runtime/intercept/scanner/entry_point.h"

namespace ocelot::intercept {

/// New first instructions for a function.
struct Patch {
  uintptr_t address = 0;
  std::array<uint8_t, kHostArchitecture == Architecture::X86 ? 16 : 20> instructions{};

  /// Whether patching the function leaves the next one whole.
  static bool fitsIn(Code function);

  static Patch jump(uintptr_t from, uintptr_t to);
  /// Only the low 16 bits of the target's parameter hold the argument.
  static Patch jumpWithArgument(uintptr_t from, uintptr_t to, uint16_t argument);
};

/// Writes the patches into code that no thread is running. Returns false if the system forbids
/// that.
bool applyPatches(std::span<const Patch> patches);

}  // namespace ocelot::intercept
