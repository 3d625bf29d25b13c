#include <dlfcn.h>
#include <fmt/core.h>

#include "ocelot/support/error.h"
#include "runtime/api/driver/driver.h"

// Only NVIDIA's own code calls this. NVRTC and nvJitLink use it to look for a cache, and work as
// well without one. NVIDIA Warp has a static NVRTC. The definition is weak, like the stub of every
// function that is not implemented.
[[gnu::weak]] CUresult cuGetExportTable(const void** /*ppExportTable*/,
                                        const CUuuid* /*pExportTableId*/) {
  static std::atomic_flag wasReported;
  Dl_info caller{};
  const std::string_view file =
      ::dladdr(__builtin_return_address(0), &caller) != 0 ? caller.dli_fname : "the program";
  const bool isCompiler = std::ranges::any_of(
      std::array{"libnvrtc", "libnvJitLink", "/warp.so"},
      [&](const char* name) { return file.find(name) != std::string_view::npos; });
  if (!isCompiler && !wasReported.test_and_set())
    ocelot::report(fmt::format(
        "{} wants the private interface of NVIDIA's driver (cuGetExportTable), which is not "
        "implemented. A statically linked CUDA runtime works only once `ocelot run` has replaced "
        "it",
        file));
  return CUDA_ERROR_NOT_SUPPORTED;
}
