#pragma once

// Decodes the host code that the translator generates: x86-64 with Zydis, and aarch64 with LLVM.

#include <functional>
#include <optional>
#include <string>

#include "ocelot/support/architecture.h"

namespace ocelot::translator {

struct DecodedInstruction {
  uint64_t size = 0;
  std::string text;                  ///< Without the operand that `target` gives
  std::optional<uint64_t> target{};  ///< The offset that a direct jump or call goes to
  bool isCallOrGather = false;
};

/// Decodes the instruction at an offset in the code. Throws InternalError if there is none.
using Disassembler = std::function<DecodedInstruction(std::string_view code, uint64_t offset)>;

/// Only one thread at a time may use the result.
Disassembler disassemblerFor(Architecture architecture);

}  // namespace ocelot::translator
