// A program for the tests of the commands themselves. Its first argument chooses what it does.
#include <cassert>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>

__device__ int launches;
__constant__ double factors[2] = {0.5, -2.25};

__device__ __noinline__ int triangle(int count) {
  if (count == 0) return 0;                   // @base
  return count + triangle(count - 1) % 1000;  // @recursion
}

__device__ __forceinline__ void publish(int* out, int value) {
  out[blockIdx.x * blockDim.x + threadIdx.x] = value;  // @publish
}

__global__ void compute(int* out, float scale) {
  __shared__ int tile[64];
  tile[threadIdx.x] = int(float(threadIdx.x) * scale);  // @first
  if (threadIdx.x % 32 < 8) {
    tile[threadIdx.x] += triangle(int(threadIdx.x % 32));  // @call
    atomicAdd(&launches, int(factors[threadIdx.x % 2]));   // @after
  }
  __syncthreads();                       // @barrier
  publish(out, tile[63 - threadIdx.x]);  // @last
}

__global__ void overflow(int* out) {
  out[threadIdx.x] = 1;  // @overflow
}

__global__ void copy(const int* in, int* out) { *out = *in; }

__global__ void stop(int* out, bool asserts) {
  assert(!asserts);  // @assert
  __brkpt();
  *out = 7;
}

__global__ void spin(volatile int* flags) {
  flags[0] = 1;
  while (flags[1] == 0) {
  }
}

__global__ void recordOrder(int* order) {
  if (threadIdx.x % 32 == 0)
    order[1 + atomicAdd(order, 1)] = int(blockIdx.x * 4 + threadIdx.x / 32);
}

int main(int argc, char** argv) {
  const std::string mode = argc > 1 ? argv[1] : "";
  int* out = nullptr;
  int host[128] = {};
  cudaMalloc(&out, sizeof host);  // @allocation
  if (mode == "compute") {
    for (int round = 0; round < 2; ++round) compute<<<2, 64>>>(out, 2.5F);
    copy<<<1, 1>>>(out, out + 1);
  }
  if (mode == "overflow" || mode == "crash") overflow<<<1, 130>>>(out);  // @launch
  if (mode == "assert" || mode == "brkpt") stop<<<1, 1>>>(out, mode == "assert");
  if (mode == "order") {
    cudaMemset(out, 0, 4);
    recordOrder<<<4, 128>>>(out);
  }
  if (mode == "interrupt") {
    volatile int* flags = nullptr;
    cudaMallocHost(const_cast<int**>(&flags), 8);
    flags[0] = flags[1] = 0;
    spin<<<1, 1>>>(flags);
    while (flags[0] == 0) {
    }
    raise(SIGINT);
  }
  if (!mode.empty()) cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
  if (mode == "crash") abort();
  for (int index = 0; index < (mode == "order" ? 17 : 1); ++index) printf("%d ", host[index]);
  cudaFree(out);
  return argc > 2 ? atoi(argv[2]) : 0;  // NOLINT(bugprone-unchecked-string-to-number-conversion)
}
