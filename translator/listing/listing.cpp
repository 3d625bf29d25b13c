#include "translator/listing/listing.h"

#include <fmt/core.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Object/ObjectFile.h>

#include "translator/jit/llvm_errors.h"
#include "translator/jit/symbols.h"
#include "translator/listing/disassembler.h"

namespace ocelot::translator {
namespace {

/// Names the function that a call goes to, and shortens the addresses of jumps.
std::string textOf(const DecodedInstruction& instruction, const std::vector<Symbol>& functions) {
  if (!instruction.target) return instruction.text;
  const auto called = std::ranges::find(functions, *instruction.target, &Symbol::offset);
  return called != functions.end() ? fmt::format("{} {}", instruction.text, called->name)
                                   : fmt::format("{} {:x}", instruction.text, *instruction.target);
}

}  // namespace

std::vector<ListedFunction> listingOf(std::string_view object) {
  const auto file = checked(llvm::object::ObjectFile::createELFObjectFile({object, "code"}));
  const Disassembler decode = disassemblerFor(
      file->getArch() == llvm::Triple::x86_64 ? Architecture::X86 : Architecture::Aarch64);
  const llvm::object::SectionRef section =
      *llvm::find_if(file->sections(), [](const auto& each) { return each.isText(); });
  const llvm::StringRef code = checked(section.getContents());
  const auto debug = llvm::DWARFContext::create(*file);
  const auto* lines = debug->getLineTableForUnit(debug->getUnitAtIndex(0));
  const std::vector<Symbol> functions = functionsIn(object);

  std::vector<ListedFunction> listing;
  for (const auto& [name, start, size] : functions) {
    ListedFunction& listed = listing.emplace_back(ListedFunction{name, {}});
    DecodedInstruction decoded;
    for (uint64_t offset = start; offset < start + size; offset += decoded.size) {
      decoded = decode(code, offset);
      auto& instruction = listed.instructions.emplace_back(
          ListedInstruction{offset, textOf(decoded, functions), decoded.isCallOrGather, {}});
      const uint32_t row = lines->lookupAddress({offset, section.getIndex()});
      if (row == lines->UnknownRowIndex || lines->Rows[row].Line == 0) continue;
      instruction.origin = lines->Rows[row].Line - 1;
      instruction.note = Note(lines->Rows[row].Column);
    }
  }
  return listing;
}

}  // namespace ocelot::translator
