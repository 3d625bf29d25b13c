#include "runtime/intercept/redirector/redirect.h"

#include <fmt/core.h>

#include "ocelot/binary/capability.h"
#include "ocelot/binary/mapped_file.h"
#include "ocelot/support/error.h"
#include "runtime/intercept/own_library.h"
#include "runtime/intercept/redirector/forwarder.h"
#include "runtime/intercept/redirector/library_capability.h"
#include "runtime/intercept/redirector/unsupported_stub.h"
#include "runtime/intercept/scanner/embedded_runtime.h"
#include "runtime/intercept/unchecked_files.h"

namespace ocelot::intercept {
namespace {

using binary::ElfFile;

/// Loads Ocelot's runtime of the same major version, since CUDA 12 and 13 give some functions
/// different parameters.
void* loadReplacementFor(Version version) {
  void* library = loadOwnLibrary(fmt::format("libcudart.so.{}", version.major).c_str());
  if (library == nullptr)  // NOLINTNEXTLINE(concurrency-mt-unsafe)
    throw UnsupportedError(fmt::format("cannot load Ocelot's CUDA runtime: {}", ::dlerror()));
  return library;
}

/// The name of the function in Ocelot's runtime that serves an entry point.
const char* replacementOf(const EntryPoint& entry, const RuntimeState& state) {
  if (state.capability != 0 && entry.name == "cudaDeviceGetAttribute")
    return "ocelotGetAttributeForLibrary";
  return entry.name.data();  // NOLINT(bugprone-suspicious-stringview-data-usage)
}

std::vector<Patch> patchesForRuntime(const LoadedObject& object, binary::Bytes file) {
  const auto [entries, version] = findRuntime(object, ElfFile(file));
  const RuntimeState state{.version = int(1000 * version.major + 10 * version.minor),
                           .capability = capabilityShownTo(object, file)};
  void* replacementRuntime = loadReplacementFor(version);
  const auto find = [&](const char* name) {
    return reinterpret_cast<uintptr_t>(::dlsym(replacementRuntime, name));
  };
  std::vector<uintptr_t> targets;
  for (const EntryPoint& entry : entries) targets.push_back(find(replacementOf(entry, state)));
  targets.push_back(find("ocelotFailAsUnsupported"));
  const std::vector<uintptr_t> forwarders =
      forwardersTo(targets, object.path(), state,
                   reinterpret_cast<RuntimeStateFunction>(find(kRuntimeStateFunction)));
  const auto fail = reinterpret_cast<FailFunction>(forwarders.back());
  std::vector<Patch> patches;
  for (size_t index = 0; index < entries.size(); ++index) {
    const EntryPoint& entry = entries[index];
    // A function too short to patch can only return a constant or jump to another entry point.
    if (!Patch::fitsIn(entry.code)) continue;
    // This one returns a structure, which a forwarder cannot pass on. It never fails.
    const uintptr_t replacement =
        entry.name == "cudaCreateChannelDesc" ? targets[index] : forwarders[index];
    patches.push_back(targets[index] != 0
                          ? Patch::jump(entry.code.start, replacement)
                          : patchToUnsupportedStub(entry, {"cudaErrorNotSupported", 0, fail}));
  }
  return patches;
}

}  // namespace

void ocelotRedirectRuntime(const LoadedObject& object) try {
  const binary::MappedFile file(object.path());
  if (!applyPatches(patchesForRuntime(object, file.bytes())))
    throw UnsupportedError(
        "the system forbids changing its code, so its CUDA calls cannot be redirected; link with "
        "`nvcc -cudart shared`");
} catch (const std::exception& error) {
  // PyTorch loads libraries of NVIDIA's, such as libcufile, that it seldom calls. If one does start
  // its runtime, cuGetExportTable names it. Its kernels are not the program's, so no check fails.
  if (binary::isNvidiaLibrary(object.path())) return;
  report(fmt::format("{}: {}", object.name(), error.what()));
  noteUncheckedFile(object.name());
}

}  // namespace ocelot::intercept
