#pragma once

// Annotated machine code, for `ocelot inspect`. The emitter records the origin and the Note of each
// operation as a DWARF line and column, which LLVM carries through optimisation to the object file.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "translator/emit/note.h"

namespace ocelot::translator {

struct ListedInstruction {
  uint64_t offset = 0;  ///< From the start of the object file's code
  std::string text;
  bool isCallOrGather = false;
  std::optional<uint32_t> origin;  ///< Index into Kernel::origins
  Note note = Note::None;
};

struct ListedFunction {
  std::string name;
  std::vector<ListedInstruction> instructions;
};

/// Disassembles an object file that CodeGenerator::objectCode made `withOrigins`.
std::vector<ListedFunction> listingOf(std::string_view object);

}  // namespace ocelot::translator
