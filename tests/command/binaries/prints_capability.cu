// Stands for one of NVIDIA's libraries, which asks its own runtime for the compute capability.

#include <cstdio>

#include "check.h"

__global__ void keepsPtxInTheLibrary() {}

bool check() {
  int major = 0;
  int minor = 0;
  int warpSize = 0;
  cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0);
  cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, 0);
  cudaDeviceGetAttribute(&warpSize, cudaDevAttrWarpSize, 0);
  std::printf("%d.%d ", major, minor);
  return warpSize == 32;
}
