#pragma once

#include <array>
#include <string_view>

namespace ocelot::intercept {

/// One of NVIDIA's libraries of precompiled kernels that Ocelot neither replaces nor is known to
/// run.
struct GpuLibrary {
  std::string_view stem;  ///< As LoadedObject::stem gives it
  const char* name;
};

/// A product with several files is listed by the file that its others depend on.
inline constexpr auto kGpuLibraries = std::to_array<GpuLibrary>({
    {"libcusolverMg", "cuSOLVERMg"},
    {"libcusparseLt", "cuSPARSELt"},
    {"libcustatevec", "cuStateVec"},
    {"libcutensor", "cuTENSOR"},
    {"libcutensornet", "cuTensorNet"},
    {"libnvinfer", "TensorRT"},
    {"libnvshmem_host", "NVSHMEM"},
});

}  // namespace ocelot::intercept
