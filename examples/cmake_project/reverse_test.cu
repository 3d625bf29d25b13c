#include <cstdio>

constexpr int kCount = 256;

__managed__ int values[kCount];

__global__ void reverse() {
  __shared__ int copy[kCount];
  copy[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = copy[kCount - 1 - threadIdx.x];
}

int main() {
  if (const cudaError_t error = cudaSetDevice(0); error != cudaSuccess) {
    std::puts(cudaGetErrorString(error));
    return 1;
  }
  for (int index = 0; index < kCount; ++index) values[index] = index;
  reverse<<<1, kCount>>>();
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  for (int index = 0; index < kCount; ++index)
    if (values[index] != kCount - 1 - index) return 1;
}
