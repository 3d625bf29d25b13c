#include "runtime/core/code/linker.h"

#include <fmt/core.h>

#include <atomic>
#include <filesystem>

#include "ocelot/binary/capability.h"
#include "ocelot/binary/cubin.h"
#include "ocelot/binary/mapped_file.h"
#include "ocelot/binary/missing_ptx.h"
#include "ocelot/ptx/transient_body.h"
#include "ocelot/ptx/verifier.h"
#include "ocelot/support/device_models.h"
#include "ocelot/support/error.h"
#include "runtime/core/base/cuda_error.h"
#include "runtime/intercept/loaded_object.h"

namespace ocelot::runtime {
namespace {

constexpr uint64_t kVariableRedZone = 256;
constexpr const char* kCubinWithoutPtx =
    "no PTX. Ocelot runs PTX, not GPU machine code. Make the cubin again under `ocelot run`, which "
    "keeps the PTX in it; if it came from a cache, empty that first. A compiler that is linked "
    "statically cannot keep it, and must be asked for PTX";
constexpr std::string_view kModuleSeparator = "\n// Ocelot: end of a linked module\n";

/// Throws InputError for a function that NVIDIA's driver would refuse to load.
void requireValid(const ptx::Module& module, uint32_t function) {
  const ptx::Body body = ptx::parseTransientBody(module, function);
  for (const ptx::Statement& statement : body.statements) {
    const auto* instruction = std::get_if<ptx::Instruction>(&statement);
    if (instruction == nullptr) continue;
    try {
      ptx::verify(*instruction, body, module);
    } catch (const InputError& error) {
      throw InputError(ptx::locatedMessage(module.name(), instruction->position, error.what()));
    } catch (const UnsupportedError&) {
      continue;  // It fails only the kernels that reach it
    }
  }
}

/// Recognises libcudadevrt, which works only with NVIDIA's driver. It is left out of the link, and
/// `DeviceRuntime` serves the calls to it.
bool isDeviceRuntime(const ptx::Module& module) {
  const auto symbol = module.find("__cudaCDP2GetLastError");
  return symbol && symbol->kind == ptx::Operand::Kind::Function &&
         module.functions[symbol->id].isDefined;
}

/// A library's hundreds of modules give one message between them.
[[noreturn]] void failForLackOfPtx(const std::string& name, const std::string& description) {
  static std::atomic<size_t> hashOfLast = 0;
  const std::string message = fmt::format("{} contains {}", name, description);
  if (const size_t hash = std::hash<std::string>()(message); hashOfLast.exchange(hash) != hash)
    report(message);
  throw CudaError(cudaErrorNoKernelImageForDevice);
}

/// The file of the program or library that has this address among its contents, or empty.
std::string pathOfObjectAt(const void* address) {
  std::string path;
  intercept::forEachLoadedObject([&](const intercept::LoadedObject& object) {
    if (!object.memoryAt(reinterpret_cast<uintptr_t>(address)).empty()) path = object.path();
  });
  return path;
}

/// Names the library that holds an image with no name, since that is what the user must replace.
std::string withOwner(const std::string& name, const void* image) {
  const std::string path = pathOfObjectAt(image);
  return path.empty() || name != Linker::kUnnamedImage
             ? name
             : fmt::format("{}, from {},", name, std::filesystem::weakly_canonical(path).string());
}

}  // namespace

std::string describeMissingPtxAt(const void* image, unsigned computeCapability) {
  if (image == nullptr) return binary::describeMissingPtx({}, computeCapability, {});
  const std::string path = pathOfObjectAt(image);
  return binary::describeMissingPtx(
      binary::fatBinariesAt(image).value_or(std::vector<binary::FatBinary>()), computeCapability,
      binary::MappedFile(path.c_str()).bytes(), path);
}

void Linker::addSource(std::string name, std::string text, bool isFromCompiler) {
  binary::addPtxasOptions(text, ptxasOptions_);
  sources_.push_back({std::move(name), std::move(text), isFromCompiler});
}

void Linker::addText(std::string_view text, const std::string& name) {
  do {
    const size_t end = std::min(text.find(kModuleSeparator), text.size());
    addSource(name, std::string(text.substr(0, end)), false);
    text.remove_prefix(std::min(end + kModuleSeparator.size(), text.size()));
  } while (!text.empty());
}

void Linker::checkThatGpuLoads(const binary::FatBinary& container, const binary::PtxImage& ptx,
                               const std::string& name) const {
  if (container.cubinFor(options_.computeCapability) != nullptr) return;
  if (options_.forbidsPtxJit) {
    report(fmt::format("{} has no machine code for sm_{}, and CUDA_DISABLE_PTX_JIT forbids PTX",
                       name, options_.computeCapability));
    throw CudaError(cudaErrorJitCompilationDisabled);
  }
  if (options_.model != nullptr && !ptx.loadsOn(options_.computeCapability))
    report(fmt::format("{} has no code that a real {} can load; Ocelot runs its PTX for compute_{}",
                       name, options_.model->product, ptx.architecture));
}

void Linker::readCubinOf(const binary::FatBinary& container, unsigned ptxArchitecture) try {
  const binary::Cubin* cubin =
      binary::cubinWithRegisterCounts(container, options_.computeCapability, ptxArchitecture);
  if (cubin == nullptr) return;
  if (cubin->loadsOn(options_.computeCapability)) cubinArchitecture_ = cubin->architecture;
  const std::string contents = cubin->contents();
  registers_.merge(binary::registerCountsIn(std::as_bytes(std::span(contents))));
} catch (const InputError&) {
  return;  // The PTX can run without it
}

bool Linker::addContainers(const std::vector<binary::FatBinary>& containers,
                           const std::optional<binary::FatBinary>& linked,
                           const std::string& name) {
  const size_t before = sources_.size();
  const binary::FatBinary* representative = binary::representativeOf(containers);
  for (const binary::FatBinary& container : containers) {
    const binary::PtxImage* image = container.imageFor(options_.computeCapability);
    if (image == nullptr) continue;
    checkThatGpuLoads(container, *image, name);
    addSource(fmt::format("compute_{}.ptx", image->architecture), image->text(), true);
    if (!linked) readCubinOf(container, image->architecture);
    if (linked && &container == representative) readCubinOf(*linked, image->architecture);
  }
  return sources_.size() != before;
}

void Linker::add(const void* image, const std::string& name) {
  if (const auto cubin = binary::cubinAt(image)) return add(*cubin, name);
  const auto containers = binary::fatBinariesAt(image);
  if (!containers) return addText(static_cast<const char*>(image), name);
  if (!addContainers(*containers, binary::linkedFatBinaryAt(image), name))
    failForLackOfPtx(withOwner(name, image),
                     describeMissingPtxAt(image, options_.computeCapability));
}

void Linker::add(binary::Bytes file, const std::string& name) {
  if (!binary::isBinary(file)) {
    const std::string_view text(reinterpret_cast<const char*>(file.data()), file.size());
    return addText(text.substr(0, text.find('\0')), name);
  }
  if (binary::isCubin(file)) {
    binary::PtxTexts modules = binary::ptxInCubin(file);
    if (modules.empty()) failForLackOfPtx(withOwner(name, file.data()), kCubinWithoutPtx);
    for (std::string& text : modules) addSource(name, std::move(text), true);
    registers_.merge(binary::registerCountsIn(file));
    cubinArchitecture_ = binary::architectureOfCubin(file);
    return;
  }
  const binary::EmbeddedCode code = binary::fatBinariesInFile(file);
  const auto& containers = code.relocatable.empty() ? code.whole : code.relocatable;
  if (!addContainers(containers, std::nullopt, name))
    failForLackOfPtx(name,
                     binary::describeMissingPtx(containers, options_.computeCapability, file));
}

std::string Linker::image() const {
  std::string text;
  for (const Source& source : sources_)
    if (!isDeviceRuntime(ptx::Module(source.name, source.text)))
      text.append(source.text).append(kModuleSeparator);
  return text;
}

LinkedCode Linker::link() const {
  std::vector<std::unique_ptr<ptx::Module>> modules;
  for (const Source& source : sources_) {
    auto module = std::make_unique<ptx::Module>(source.name, source.text);
    if (isDeviceRuntime(*module)) continue;
    for (uint32_t id = 0; !source.isFromCompiler && id < module->functions.size(); ++id)
      if (module->functions[id].isDefined) requireValid(*module, id);
    modules.push_back(std::move(module));
  }
  return {std::make_unique<ptx::Program>(std::move(modules),
                                         options_.hasRedZones ? kVariableRedZone : 0),
          registers_, cubinArchitecture_};
}

}  // namespace ocelot::runtime
