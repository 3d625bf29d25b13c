#include <dlfcn.h>
#include <fmt/core.h>

#include "runtime/api/driver/driver.h"

using namespace ocelot::api;

namespace {

/// One version of a function, and the CUDA release that introduced it. The first version is
/// exported under the plain name, the second with `_v2`, and so on.
struct Version {
  std::string_view name;
  int release;
};

constexpr auto kVersions = std::to_array<Version>({
#define VERSION(name, release) {#name, release},
#include "versions.inc"
#undef VERSION
    // These are in headers of their own, which not every toolkit has.
    {"cuProfilerStart", 4000},
    {"cuProfilerStop", 4000},
    {"cuGLGetDevices", 4010},
    {"cuGLGetDevices", 6050},
    {"cuGraphicsGLRegisterBuffer", 3000},
    {"cuGraphicsGLRegisterImage", 3000},
// Later versions, which Ocelot lacks. An earlier one must not answer in their place.
#if CUDA_VERSION < 13010
    {"cuMulticastBindAddr", 13010},
    {"cuMulticastBindMem", 13010},
#endif
#if CUDA_VERSION < 13040
    {"cuGraphAddNode", 13040},
    {"cuGraphNodeSetParams", 13040},
#endif
});

/// Programs ask for the release that they were built with. Those up to 13.5 change no other
/// function that Ocelot has, except for a last parameter of `cuLaunchHostFunc` that is only a hint.
constexpr int kLatestRelease = std::max(CUDA_VERSION, 13050);

void* ownFunction(const std::string& name) {
  static void* const self = [] {
    Dl_info place{};
    ::dladdr(kVersions.data(), &place);
    return ::dlopen(place.dli_fname, RTLD_NOW | RTLD_NOLOAD);
  }();
  void* function = ::dlsym(self, name.c_str());
  ::dlerror();  // NOLINT(concurrency-mt-unsafe): the program must not find our failure there
  return function;
}

void* functionFor(std::string name, long ordinal, bool isPerThread) {
  if (ordinal > 1) name += fmt::format("_v{}", ordinal);
  for (const char* suffix : {"_ptsz", "_ptds"})
    if (void* function = isPerThread ? ownFunction(name + suffix) : nullptr) return function;
  return ownFunction(name);
}

}  // namespace

CUresult cuGetProcAddress(const char* symbol, void** pfn, int cudaVersion, cuuint64_t flags,
                          CUdriverProcAddressQueryResult* symbolStatus) {
  return asResult(runApiCall([&] {
    out(pfn) = nullptr;
    require(symbol != nullptr && cudaVersion <= kLatestRelease &&
            flags <= CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM);
    const auto versionsUpTo = [&](int release) {
      return std::ranges::count_if(kVersions, [&](const Version& version) {
        return version.name == symbol && version.release <= release;
      });
    };
    auto status = CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT;
    if (const long ordinal = versionsUpTo(cudaVersion);
        ordinal != 0 || versionsUpTo(CUDA_VERSION) == 0) {
      if (ordinal != 0)
        *pfn = functionFor(symbol, ordinal, flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM);
      status = *pfn != nullptr ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    }
    setIfWanted(symbolStatus, status);
  }));
}

/// The first version of `cuGetProcAddress` has no status parameter, so an unknown symbol is an
/// error.
extern "C" CUresult cuda11GetProcAddress(const char* symbol, void** function, int version,
                                         cuuint64_t flags) {
  const CUresult result = cuGetProcAddress(symbol, function, version, flags, nullptr);
  return result == CUDA_SUCCESS && *function == nullptr ? CUDA_ERROR_NOT_FOUND : result;
}
