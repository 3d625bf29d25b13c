#include "runtime/intercept/scanner/static_copy.h"

#include <fmt/core.h>

#include "ocelot/support/error.h"

namespace ocelot::intercept {

void refuseStaticCopy(std::string_view why) {
  throw UnsupportedError(
      fmt::format("it is linked statically, and {}; link to the shared library", why));
}

// The linker takes only the parts of the library that are used. A table lists all of those if it
// still has local functions, as it does until `strip` has run, or if it lists the anchor. But a
// program's dynamic symbols are only those that its libraries use, and a linker may leave a few
// local functions among a library's.
Elf64_Word symbolTableOfStaticCopy(const binary::ElfFile& file, const ReplacedLibrary& library) {
  if (library.anchor.empty()) refuseStaticCopy("its version is unknown");
  const auto isComplete = [&](Elf64_Word table) {
    bool is = false;
    file.forEachSymbol(table, [&](std::string_view name, const Elf64_Sym& symbol) {
      is |= symbol.st_shndx != SHN_UNDEF &&
            (name == library.anchor ||
             (table == SHT_SYMTAB && symbol.st_info == ELF64_ST_INFO(STB_LOCAL, STT_FUNC)));
    });
    return is;
  };
  if (isComplete(SHT_SYMTAB)) return SHT_SYMTAB;
  const bool isProgram = !file.section(".interp").empty();
  if (!isProgram && isComplete(SHT_DYNSYM)) return SHT_DYNSYM;
  refuseStaticCopy("the file is stripped");
}

}  // namespace ocelot::intercept
