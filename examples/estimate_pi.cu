// An ordinary CUDA program: it integrates 4 / (1 + x^2) from 0 to 1.
//
//   nvcc estimate_pi.cu -o estimate_pi
//   ocelot run ./estimate_pi

#include <cstdio>
#include <cstdlib>

constexpr int kSteps = 1 << 27;
constexpr int kBlocks = 512;
constexpr int kThreads = 256;

__global__ void integrate(double* total) {
  __shared__ double ofWarp[kThreads / 32];
  double sum = 0;
  for (int step = blockIdx.x * kThreads + threadIdx.x; step < kSteps; step += kBlocks * kThreads) {
    const double x = (step + 0.5) / kSteps;
    sum += 4 / (1 + x * x);
  }
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0u, sum, distance);
  if (threadIdx.x % 32 == 0) ofWarp[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int warp = 1; warp < kThreads / 32; ++warp) sum += ofWarp[warp];
  atomicAdd(total, sum / kSteps);
  if (blockIdx.x == 0) printf("Hello from block 0 of %d\n", gridDim.x);
}

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(error));
  std::exit(1);
}

int main() {
  cudaDeviceProp device;
  check(cudaGetDeviceProperties(&device, 0));
  std::printf("Running on %s, with %d multiprocessors\n", device.name, device.multiProcessorCount);

  double* total;
  check(cudaMalloc(&total, sizeof *total));
  check(cudaMemset(total, 0, sizeof *total));
  integrate<<<kBlocks, kThreads>>>(total);
  check(cudaGetLastError());
  double pi;
  check(cudaMemcpy(&pi, total, sizeof pi, cudaMemcpyDeviceToHost));
  check(cudaFree(total));
  std::printf("After %d steps, pi is about %.10f\n", kSteps, pi);
}
