// Signed divisions of indices round towards zero, also where the index is negative in a few
// threads.
#include "check.h"

__host__ __device__ inline int split(int index) {
  return index / 32 * 1000003 + index % 16 * 1009 + index / 96;
}

template <int kStart>
__global__ void splitTile(int* out) {
  for (int index = int(threadIdx.x) + kStart; index < 1024; index += 192)
    out[index - kStart] = split(index);
}

template <int kStart>
void checkTile() {
  const Buffer<int> out(1024 - kStart);
  splitTile<kStart><<<1, 192>>>(out);
  const std::vector<int> got = out.read();
  for (int index = kStart; index < 1024; ++index) CHECK_EQ(got[index - kStart], split(index));
}

// The index wraps around only in a grid of more than 2^18 thread blocks.
__global__ void splitLastBlock(int* out) {
  if (blockIdx.x == gridDim.x - 1) out[threadIdx.x] = split(blockIdx.x * 8192 + threadIdx.x);
}

int main() {
  checkTile<0>();
  checkTile<-64>();
  for (const unsigned blocks : {1000U, 1U << 18, (1U << 18) + 1}) {
    const Buffer<int> out(1024);
    splitLastBlock<<<blocks, 1024>>>(out);
    const std::vector<int> got = out.read();
    for (unsigned thread = 0; thread < 1024; ++thread)
      CHECK_EQ(got[thread], split((blocks - 1) * 8192 + thread));
  }
  return pass();
}
