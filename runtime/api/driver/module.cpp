// Loading and linking. A `CUmodule` and a `CUlibrary` are both a `Module`, and a `CUfunction` and a
// `CUkernel` are both a `Function`.

#include "ocelot/support/error.h"
#include "runtime/api/common/code_loading.h"
#include "runtime/api/driver/driver.h"

using namespace ocelot::api;

namespace {

struct LinkJob {
  Linker linker;
  JitOptions options;
  std::string image;
};

auto& linkJobs() {
  static auto& jobs = *new HandleTable<CUlinkState, std::shared_ptr<LinkJob>>;
  return jobs;
}

JitOptions optionsOf(unsigned count, const CUjit_option* names, void** values) {
  return {sameLayout<cudaJitOption>(names), values, count};
}

/// The kind of an input is found from its contents, since cuLinkComplete's cubin is PTX here.
CUresult addToLink(CUlinkState state, CUjitInputType type,
                   const std::function<void(Linker&)>& add) {
  return asResult(withPlatform([&](Platform&) {
    const auto job = linkJobs().find(state);
    require(type < CU_JIT_NUM_INPUT_TYPES);
    if (type == CU_JIT_INPUT_NVVM)
      throw ocelot::UnsupportedError("linking NVVM IR is not implemented");
    job->options.record([&] { add(job->linker); });
  }));
}

}  // namespace

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned numOptions,
                            CUjit_option* options, void** optionValues) {
  return asResult(withContext([&](Context&, Platform& platform) {
    require(module != nullptr && image != nullptr);
    *module = static_cast<CUmodule>(
        loadModule(platform, optionsOf(numOptions, options, optionValues),
                   [&](Linker& linker) { linker.add(image, Linker::kUnnamedImage); }));
  }));
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return cuModuleLoadDataEx(module, image, 0, nullptr, nullptr);
}

CUresult cuModuleLoad(CUmodule* module, const char* fname) {
  return asResult(withContext([&](Context&, Platform& platform) {
    require(module != nullptr);
    *module = static_cast<CUmodule>(
        loadModule(platform, {}, [&](Linker& linker) { addFile(linker, fname); }));
  }));
}

CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode* mode) {
  return asResult(withPlatform([&](Platform& platform) {
    out(mode) =
        platform.cudaVariables.loadsEagerly ? CU_MODULE_EAGER_LOADING : CU_MODULE_LAZY_LOADING;
  }));
}

CUresult cuLibraryGetModule(CUmodule* pMod, CUlibrary library) {
  return asResult(withPlatform([&](Platform& platform) {
    out(pMod) = reinterpret_cast<CUmodule>(platform.registry.module(library).get());
  }));
}

CUresult cuFuncGetModule(CUmodule* hmod, CUfunction hfunc) {
  return asResult(withPlatform([&](Platform& platform) {
    out(hmod) = reinterpret_cast<CUmodule>(&platform.registry.function(hfunc)->module());
  }));
}

CUresult cuLinkCreate(unsigned numOptions, CUjit_option* options, void** optionValues,
                      CUlinkState* stateOut) {
  return asResult(withPlatform([&](Platform& platform) {
    require(stateOut != nullptr);
    const JitOptions given = optionsOf(numOptions, options, optionValues);
    *stateOut = linkJobs().add(std::make_shared<LinkJob>(
        LinkJob{Linker(platform.loading.linkOptions, given.forPtxas()), given, {}}));
  }));
}

CUresult cuLinkAddData(CUlinkState state, CUjitInputType type, void* data, size_t size,
                       const char* name, unsigned /*numOptions*/, CUjit_option* /*options*/,
                       void** /*optionValues*/) {
  return addToLink(state, type, [&](Linker& linker) {
    require(size != 0);
    linker.add(in(static_cast<const std::byte*>(data), size),
               name != nullptr ? name : "the linker's input");
  });
}

CUresult cuLinkAddFile(CUlinkState state, CUjitInputType type, const char* path,
                       unsigned /*numOptions*/, CUjit_option* /*options*/,
                       void** /*optionValues*/) {
  return addToLink(state, type, [&](Linker& linker) { addFile(linker, path); });
}

CUresult cuLinkComplete(CUlinkState state, void** cubinOut, size_t* sizeOut) {
  return asResult(withPlatform([&](Platform&) {
    const auto job = linkJobs().find(state);
    job->options.record([&] {
      job->linker.link();
      job->image = job->linker.image();
    });
    out(cubinOut) = job->image.data();
    setIfWanted(sizeOut, job->image.size() + 1);
  }));
}

CUresult cuLinkDestroy(CUlinkState state) {
  return asResult(withPlatform([&](Platform&) { linkJobs().remove(state); }));
}
