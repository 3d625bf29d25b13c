#include "runtime/intercept/scanner/symbols.h"

namespace ocelot::intercept {
namespace {

constexpr uintptr_t kFunctionAlignment = 16;

bool haveGapBetween(const EntryPoint& earlier, const EntryPoint& later) {
  return later.code.start - earlier.code.end >= kFunctionAlignment;
}

/// The run of adjacent functions that starts with one name, if it reaches the other. That leaves
/// out the program's own, such as `cudaInit` in NVIDIA's samples. It also notices `strip -x`, which
/// removes just those that the program calls.
EntryPoints runOf(const EntryPoints& functions, std::string_view first, std::string_view reaching) {
  const auto start = std::ranges::find(functions, first, &EntryPoint::name);
  const auto last = std::adjacent_find(start, functions.end(), haveGapBetween);
  const EntryPoints run(start, last == functions.end() ? last : last + 1);
  return findEntryPoint(run, reaching) != nullptr ? run : EntryPoints();
}

}  // namespace

EntryPoints functionsIn(const LoadedObject& object, const binary::ElfFile& file, Elf64_Word table,
                        bool (*isWanted)(std::string_view name)) {
  EntryPoints functions;
  file.forEachSymbol(table, [&](std::string_view name, const Elf64_Sym& symbol) {
    if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF ||
        !isWanted(name))
      return;
    const uintptr_t start = object.addressOf(symbol.st_value);
    functions.push_back({name, {start, start + symbol.st_size}});
  });
  std::ranges::sort(functions, {}, [](const EntryPoint& entry) { return entry.code.start; });
  return functions;
}

EntryPoints findRuntimeBySymbols(const LoadedObject& object, const binary::ElfFile& file) {
  // NVIDIA's shared runtime, which a program's DT_RPATH can bring in, has only the second table.
  for (const Elf64_Word table : {SHT_SYMTAB, SHT_DYNSYM}) {
    const EntryPoints functions = functionsIn(object, file, table, looksLikeEntryPoint);
    EntryPoints entries = runOf(functions, kFirstHelper, "__cudaPopCallConfiguration");
    const EntryPoints publicRun = runOf(functions, kFirstPublicFunction, kLastPublicFunction);
    if (entries.empty() || publicRun.empty()) continue;
    entries.insert(entries.end(), publicRun.begin(), publicRun.end());
    return entries;
  }
  return {};
}

}  // namespace ocelot::intercept
