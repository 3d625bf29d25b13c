#include "runtime/api/common/code_loading.h"

using namespace ocelot::api;

namespace {

cudaKernel_t handleOf(Platform& platform, cudaLibrary_t library, const std::string& name) {
  return static_cast<cudaKernel_t>(const_cast<void*>(platform.registry.addFunction(library, name)));
}

cudaError_t findVariable(void** start, size_t* size, cudaLibrary_t library, const char* name,
                         bool mustBeManaged) {
  return withContext([&](Context& context, Platform& platform) {
    require(start != nullptr || size != nullptr);
    const std::span<std::byte> place = platform.registry.module(library)->variable(
        platform.loading, context, &in(name), cudaErrorSymbolNotFound);
    require(!mustBeManaged || platform.memory.find(place.data()).value_or(Allocation()).isManaged(),
            cudaErrorSymbolNotFound);
    setIfWanted(start, place.data());
    setIfWanted(size, place.size());
  });
}

}  // namespace

// The library options only promise that `code` stays valid. They are ignored, since it is copied.
cudaError_t cudaLibraryLoadData(cudaLibrary_t* library, const void* code, cudaJitOption* jitOptions,
                                void** jitOptionsValues, unsigned numJitOptions,
                                cudaLibraryOption* /*libraryOptions*/,
                                void** /*libraryOptionValues*/, unsigned /*numLibraryOptions*/) {
  return withPlatform([&](Platform& platform) {
    require(library != nullptr && code != nullptr);
    *library = static_cast<cudaLibrary_t>(
        loadModule(platform, {jitOptions, jitOptionsValues, numJitOptions},
                   [&](Linker& linker) { linker.add(code, Linker::kUnnamedImage); }));
  });
}

cudaError_t cudaLibraryLoadFromFile(cudaLibrary_t* library, const char* fileName,
                                    cudaJitOption* jitOptions, void** jitOptionsValues,
                                    unsigned numJitOptions, cudaLibraryOption* /*libraryOptions*/,
                                    void** /*libraryOptionValues*/,
                                    unsigned /*numLibraryOptions*/) {
  return withPlatform([&](Platform& platform) {
    require(library != nullptr);
    *library = static_cast<cudaLibrary_t>(
        loadModule(platform, {jitOptions, jitOptionsValues, numJitOptions},
                   [&](Linker& linker) { addFile(linker, fileName); }));
  });
}

cudaError_t cudaLibraryUnload(cudaLibrary_t library) {
  return withPlatform([&](Platform& platform) { platform.registry.unloadModule(library); });
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t* pKernel, cudaLibrary_t library, const char* name) {
  return withPlatform([&](Platform& platform) {
    require(platform.registry.module(library)
                ->program(platform.loading.linkOptions)
                .findKernel(&in(name))
                .has_value(),
            cudaErrorSymbolNotFound);
    out(pKernel) = handleOf(platform, library, name);
  });
}

cudaError_t cudaLibraryGetKernelCount(unsigned* count, cudaLibrary_t lib) {
  return withPlatform([&](Platform& platform) {
    out(count) = unsigned(
        platform.registry.module(lib)->program(platform.loading.linkOptions).kernels().size());
  });
}

cudaError_t cudaLibraryEnumerateKernels(cudaKernel_t* kernels, unsigned numKernels,
                                        cudaLibrary_t lib) {
  return withPlatform([&](Platform& platform) {
    const ocelot::ptx::Program& program =
        platform.registry.module(lib)->program(platform.loading.linkOptions);
    const auto all = program.kernels();
    for (size_t index = 0; index < std::min<size_t>(numKernels, all.size()); ++index)
      (&out(kernels))[index] = handleOf(platform, lib, program.function(all[index]).name);
  });
}

cudaError_t cudaLibraryGetGlobal(void** dptr, size_t* bytes, cudaLibrary_t library,
                                 const char* name) {
  return findVariable(dptr, bytes, library, name, false);
}

cudaError_t cudaLibraryGetManaged(void** dptr, size_t* bytes, cudaLibrary_t library,
                                  const char* name) {
  return findVariable(dptr, bytes, library, name, true);
}
