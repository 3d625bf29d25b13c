#include "ocelot/binary/register_counts.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <regex>

#include "ocelot/binary/elf_file.h"
#include "ocelot/support/child_process.h"
#include "ocelot/support/device_limits.h"
#include "ocelot/support/error.h"
#include "ocelot/support/files.h"
#include "ocelot/support/text.h"

namespace ocelot::binary {
namespace {

/// The PTX with another number in its `.version` directive.
std::string withVersion(std::string text, std::string_view version) {
  const size_t start = text.find_first_of("0123456789", text.find(".version"));
  if (start == std::string::npos) return text;
  return text.replace(start, text.find_first_not_of("0123456789.", start) - start, version);
}

/// The section `.nv.info` is a list of these. Only an attribute of the sized format has a payload,
/// which follows it; the others keep their value in `size`.
struct InfoAttribute {
  static constexpr uint8_t kSizedFormat = 4;
  static constexpr uint8_t kRegisterCount = 0x2f;

  uint8_t format;
  uint8_t kind;
  uint16_t size;
};

struct RegisterCountPayload {
  uint32_t symbol;
  uint32_t registers;
};

std::vector<std::string> foldersWithPtxas() {
  const auto valueOf = [](const char* variable) {
    const char* value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe)
    return std::string(value != nullptr ? value : "");
  };
  std::vector<std::string> folders = split(valueOf("PATH"), ":");
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"})
    if (const std::string toolkit = valueOf(variable); !toolkit.empty())
      folders.push_back(toolkit + "/bin");
  return folders;
}

/// ptxas reports each function as `8 bytes stack frame, 4 bytes spill stores, 4 bytes spill loads`.
unsigned spillBytesIn(std::string_view log) {
  unsigned bytes = 0;
  for (const std::string& part : split(log, ",\n"))
    if (const size_t unit = part.find(" bytes spill "); unit != std::string::npos)
      bytes += parseNumber<unsigned>(trimmed(part.substr(0, unit))).value_or(0);
  return bytes;
}

}  // namespace

RegisterCounts registerCountsIn(Bytes cubin) {
  const ElfFile elf(cubin);
  std::vector<std::string_view> symbols;
  elf.forEachSymbol(SHT_SYMTAB,
                    [&](std::string_view name, const Elf64_Sym&) { symbols.push_back(name); });
  RegisterCounts counts;
  const Bytes info = elf.section(".nv.info");
  for (size_t at = 0; const auto attribute = read<InfoAttribute>(info, at);) {
    at += sizeof(InfoAttribute);
    if (attribute->format != InfoAttribute::kSizedFormat) continue;
    if (const auto count = read<RegisterCountPayload>(info, at);
        attribute->kind == InfoAttribute::kRegisterCount && count &&
        count->symbol < symbols.size() && count->registers <= kMaxRegistersPerThread)
      counts.emplace(symbols[count->symbol], count->registers);
    at += attribute->size;
  }
  return counts;
}

const Cubin* cubinWithRegisterCounts(const FatBinary& code, unsigned computeCapability,
                                     unsigned ptxArchitecture) {
  if (const Cubin* loadable = code.cubinFor(computeCapability)) return loadable;
  const auto same = std::ranges::find(code.cubins(), ptxArchitecture, &Cubin::architecture);
  return same != code.cubins().end() ? &*same : nullptr;
}

std::optional<std::string> findPtxas(const std::string& program) {
  if (program.empty()) return std::nullopt;
  const auto canRun = [](const std::string& path) { return ::access(path.c_str(), X_OK) == 0; };
  if (program.find('/') != std::string::npos)
    return canRun(program) ? std::optional(program) : std::nullopt;
  for (std::string& path : foldersWithPtxas())
    if (canRun(path.append("/").append(program))) return path;
  return std::nullopt;
}

RegisterUse countRegistersWithPtxas(const std::string& ptxas, std::string_view text,
                                    const std::string& kernel, const std::string& target,
                                    bool isRelocatable) {
  const TemporaryFolder folder;
  writeFile(folder / "module.ptx", text);
  std::vector<std::string> command = ptxasOptionsIn(text);
  if (isRelocatable && std::ranges::count(command, "--compile-only") == 0)
    command.emplace_back("--compile-only");
  command.insert(command.begin(), {ptxas, "--verbose", "--gpu-name", target, "--entry", kernel,
                                   "-o", folder / "kernel.cubin", folder / "module.ptx"});
  ProcessResult outcome = runAndCapture(command);
  // Most PTX from a newer compiler uses nothing new.
  if (std::smatch newest;
      outcome.status != 0 &&
      std::regex_search(outcome.err, newest, std::regex("current version is '([0-9.]+)'"))) {
    writeFile(folder / "module.ptx", withVersion(std::string(text), newest[1].str()));
    outcome = runAndCapture(command);
  }
  if (outcome.status != 0) throw InputError(outcome.err.substr(0, outcome.err.find('\n')));
  const std::string cubin = readFile(folder / "kernel.cubin");
  const RegisterCounts counts = registerCountsIn(std::as_bytes(std::span(cubin)));
  const auto found = counts.find(kernel);
  if (found == counts.end()) throw InputError("its output records no count");
  return {found->second, spillBytesIn(outcome.out + outcome.err)};
}

}  // namespace ocelot::binary
