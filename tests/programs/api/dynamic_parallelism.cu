// Kernels that launch kernels, and the rest of the device runtime.
// nvcc: -rdc=true
// nvcc: -rdc=true -G --default-stream per-thread
// nvcc12: -rdc=true -arch=sm_75
// gpu: --switch 'Child|order|split|chain|misconfigure|useMemory=cpu'
#include "check.h"

__global__ void append(int* number, int digit) { *number = *number * 10 + digit; }

__global__ void appendThroughChild(int* number, int digit) { append<<<1, 1>>>(number, digit); }

// A tail launch waits for all other work of the grid, and a stream for the whole family of a child.
__global__ void order(int* number) {
  append<<<1, 1, 0, cudaStreamTailLaunch>>>(number, 4);
  cudaStream_t first, second;
  cudaEvent_t event;
  cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  appendThroughChild<<<1, 1, 0, first>>>(number, 1);
  append<<<1, 1, 0, first>>>(number, 2);
  cudaEventRecord(event, first);
  cudaStreamWaitEvent(second, event, 0);
  append<<<1, 1, 0, second>>>(number, 3);
  cudaEventDestroy(event);
  cudaStreamDestroy(first);
  cudaStreamDestroy(second);
}

struct Range {
  char tag;
  double weight;
  int first, count;
};

__global__ void split(Range range, int* out) {
  extern __shared__ int cells[];
  cells[threadIdx.x] = range.first + threadIdx.x * range.count / 2;
  __syncthreads();
  const Range half{range.tag, range.weight, cells[threadIdx.x], range.count / 2};
  if (half.count > 1) {
    split<<<1, 2, 2 * sizeof(int), cudaStreamFireAndForget>>>(half, out);
  } else {
    out[half.first] = int(half.first * half.weight) + half.tag;
  }
}

__global__ void chain(int* count, int remaining) {
  ++*count;
  if (remaining > 1) chain<<<1, 1, 0, cudaStreamTailLaunch>>>(count, remaining - 1);
}

// Only the thread that made the mistake sees it.
__global__ void misconfigure(int* out) {
  if (threadIdx.x == 1) append<<<1, 2000>>>(out, 0);
  __syncthreads();
  out[2 * threadIdx.x] = cudaGetLastError();
  out[2 * threadIdx.x + 1] = cudaPeekAtLastError();
}

__global__ void useMemory(int* out) {
  int* block;
  out[0] = cudaMalloc(reinterpret_cast<void**>(&block), sizeof(int));
  cudaMemsetAsync(block, 1, sizeof(int), nullptr);
  cudaMemcpyAsync(out + 1, block, sizeof(int), cudaMemcpyDeviceToDevice, nullptr);
  cudaDeviceGetAttribute(out + 2, cudaDevAttrWarpSize, 0);
  out[3] = static_cast<unsigned char>(cudaGetErrorString(cudaSuccess)[0]);
}

int main() {
  const Buffer<int> number(1), leaves(256), count(1), errors(4), results(4);
  order<<<1, 1>>>(number);
  append<<<1, 1>>>(number, 5);
  CHECK_EQ(number.read()[0], 12345);

  split<<<1, 2, 2 * sizeof(int)>>>({7, 3.0, 0, 256}, leaves);
  std::vector<int> want;
  for (int leaf = 0; leaf < 256; ++leaf) want.push_back(3 * leaf + 7);
  CHECK_EQ(leaves.read(), want);

  chain<<<1, 1>>>(count, 20000);
  CHECK_EQ(count.read()[0], 20000);

  misconfigure<<<1, 2>>>(errors);
  CHECK_EQ(errors.read(), (std::vector<int>{0, 0, cudaErrorInvalidConfiguration, 0}));

  useMemory<<<1, 1>>>(results);
  CHECK_EQ(results.read(), (std::vector<int>{0, 0x01010101, 32, 'n'}));
  return pass();
}
