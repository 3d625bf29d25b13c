// Stands for cuRAND, which loads its PTX only on a GPU that is newer than any that it knows.

#include <cuda_runtime_api.h>

#include "check.h"

bool check() {
  int major = 0;
  int warpSize = 0;
  return cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0) == cudaSuccess &&
         cudaDeviceGetAttribute(&warpSize, cudaDevAttrWarpSize, 0) == cudaSuccess && major > 12 &&
         warpSize == 32;
}
