// A kernel's first launches try each way of prefetching, and stores that bypass the caches if it
// writes much. The next kernel and the host must see all that each launch wrote.

#include "../check.h"

namespace {

constexpr int kCount = (17 << 20) / sizeof(uint4) + 5;

__global__ void fill(unsigned seed, uint4* out) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < kCount) out[i] = make_uint4(i + seed, i ^ seed, seed, i);
}

/// It goes backwards, so that each worker reads what another wrote.
__global__ void countWrong(unsigned seed, const uint4* in, unsigned* wrong) {
  const unsigned i = kCount - 1 - (blockIdx.x * blockDim.x + threadIdx.x);
  if (i >= kCount) return;
  const uint4 got = in[i];
  if (got.x != i + seed || got.y != (i ^ seed) || got.z != seed || got.w != i) atomicAdd(wrong, 1);
}

}  // namespace

int main() {
  constexpr unsigned kLaunches = 12, kBlocks = (kCount + 255) / 256;
  Buffer<uint4> cells(kCount + 2);
  Buffer<unsigned> wrong(1);
  for (unsigned seed = 1; seed <= kLaunches; ++seed) {
    // The last launch does not start on a cache line.
    uint4* start = cells + (seed == kLaunches ? 1 : 0);
    fill<<<kBlocks, 256>>>(seed, start);
    countWrong<<<kBlocks, 256>>>(seed, start, wrong);
    CHECK_EQ(wrong.read()[0], 0U);
  }
  const std::vector<uint4> host = cells.read();
  for (unsigned i = 0; i < kCount; i += 97) CHECK_EQ(host[i + 1].x, i + kLaunches);
  CHECK_EQ(host[kCount + 1].z, 0U);
  return pass();
}
