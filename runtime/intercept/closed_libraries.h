#pragma once

#include <array>
#include <string_view>

namespace ocelot::intercept {

/// One of NVIDIA's libraries of ready-made kernels, such as cuBLAS.
struct GpuLibrary {
  std::string_view stem;
  const char* name;
};

/// A product that comes as several files is listed by the one that the others need.
inline constexpr auto kGpuLibraries = std::to_array<GpuLibrary>({
    {"libcublasLt", "cuBLAS"},
    {"libcudnn", "cuDNN"},
    {"libcudss", "cuDSS"},
    {"libcufft", "cuFFT"},
    {"libcurand", "cuRAND"},
    {"libcusolver", "cuSOLVER"},
    {"libcusparse", "cuSPARSE"},
    {"libcusparseLt", "cuSPARSELt"},
    {"libcustatevec", "cuStateVec"},
    {"libcutensor", "cuTENSOR"},
    {"libcutensornet", "cuTensorNet"},
    {"libnccl", "NCCL"},
    {"libnppc", "NPP"},
    {"libnvcomp", "nvCOMP"},
    {"libnvinfer", "TensorRT"},
    {"libnvjpeg", "nvJPEG"},
    {"libnvshmem_host", "NVSHMEM"},
});

}  // namespace ocelot::intercept
