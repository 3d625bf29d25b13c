// Atomics without results in which all lanes name one address, as for a total or a maximum. Any
// order gives the same result, since the floats are small integers.
#include <algorithm>

#include "check.h"

constexpr unsigned kThreads = 100;
constexpr unsigned kBlocks = 9;

struct Totals {
  int least = 1 << 30, greatest = -(1 << 30);
  unsigned leastUnsigned = ~0U, greatestUnsigned = 0, all = ~0U, any = 0, odd = 0, count = 0;
  long long leastWide = 1LL << 62;
  unsigned long long greatestWide = 0;
  float sum = 0;
  double wideSum = 0;
};

__host__ __device__ long long wideOf(unsigned x) { return int(x) * 0x10001LL; }
__host__ __device__ unsigned bitOf(unsigned x) { return 1U << x % 29; }

__device__ void update(Totals& totals, unsigned x) {
  atomicMin(&totals.least, int(x));
  atomicMax(&totals.greatest, int(x | 1U << 31) / 4);
  atomicMin(&totals.leastUnsigned, x);
  atomicMax(&totals.greatestUnsigned, x);
  atomicAnd(&totals.all, ~bitOf(x));
  atomicOr(&totals.any, bitOf(x));
  atomicXor(&totals.odd, x);
  atomicAdd(&totals.count, x);
  atomicMin(&totals.leastWide, wideOf(x));
  atomicMax(&totals.greatestWide, wideOf(x));
  atomicAdd(&totals.sum, float(x % 64) - 20);
  atomicAdd(&totals.wideSum, double(x));
}

void updateOnHost(Totals& totals, unsigned x) {
  totals.least = std::min(totals.least, int(x));
  totals.greatest = std::max(totals.greatest, int(x | 1U << 31) / 4);
  totals.leastUnsigned = std::min(totals.leastUnsigned, x);
  totals.greatestUnsigned = std::max(totals.greatestUnsigned, x);
  totals.all &= ~bitOf(x);
  totals.any |= bitOf(x);
  totals.odd ^= x;
  totals.count += x;
  totals.leastWide = std::min(totals.leastWide, wideOf(x));
  totals.greatestWide = std::max<unsigned long long>(totals.greatestWide, wideOf(x));
  totals.sum += float(x % 64) - 20;
  totals.wideSum += x;
}

// In thread block b, about one thread in 2^b takes part.
template <bool kOnlyFirstLanes>
__host__ __device__ bool takesPart(unsigned block, unsigned thread) {
  return kOnlyFirstLanes ? thread % 32 < 2 : (mix(~thread) & ((1 << block) - 1)) == 0;
}

template <bool kOnlyFirstLanes>
__global__ void inSharedMemory(Totals* ofBlocks) {
  __shared__ alignas(Totals) char bytes[sizeof(Totals)];
  auto& totals = *reinterpret_cast<Totals*>(bytes);
  if (threadIdx.x == 0) totals = {};
  __syncthreads();
  if (takesPart<kOnlyFirstLanes>(blockIdx.x, threadIdx.x))
    update(totals, mix(blockIdx.x * kThreads + threadIdx.x));
  __syncthreads();
  if (threadIdx.x == 0) ofBlocks[blockIdx.x] = totals;
}

template <bool kOnlyFirstLanes>
__global__ void inGlobalMemory(Totals* ofBlocks) {
  if (takesPart<kOnlyFirstLanes>(blockIdx.x, threadIdx.x))
    update(ofBlocks[blockIdx.x], mix(blockIdx.x * kThreads + threadIdx.x));
}

template <bool kOnlyFirstLanes>
void testTotals(void (*kernel)(Totals*)) {
  const Buffer<Totals> results(kBlocks);
  kernel<<<kBlocks, kThreads>>>(results);
  for (unsigned block = 0; block < kBlocks; ++block) {
    Totals want;
    for (unsigned thread = 0; thread < kThreads; ++thread)
      if (takesPart<kOnlyFirstLanes>(block, thread))
        updateOnHost(want, mix(block * kThreads + thread));
    const Totals got = results.read()[block];
    CHECK_EQ(got.least, want.least);
    CHECK_EQ(got.greatest, want.greatest);
    CHECK_EQ(got.leastUnsigned, want.leastUnsigned);
    CHECK_EQ(got.greatestUnsigned, want.greatestUnsigned);
    CHECK_EQ(got.all, want.all);
    CHECK_EQ(got.any, want.any);
    CHECK_EQ(got.odd, want.odd);
    CHECK_EQ(got.count, want.count);
    CHECK_EQ(got.leastWide, want.leastWide);
    CHECK_EQ(got.greatestWide, want.greatestWide);
    CHECK_EQ(got.sum, want.sum);
    CHECK_EQ(got.wideSum, want.wideSum);
  }
}

// With one kind of atomic, a worker's private sum lasts from one warp to the next. In the third
// warp, a middle lane has another address.
template <class T>
__global__ void addUp(T* sums) {
  if (threadIdx.x % 5 != 0) atomicAdd(&sums[threadIdx.x == 77 ? 1 : 0], T(threadIdx.x));
}

template <class T>
void testSum() {
  const Buffer<T> sums(2);
  addUp<<<kBlocks, kThreads>>>(sums.ptr);
  CHECK_EQ(sums.read(), (std::vector<T>{kBlocks * (4000 - 77), kBlocks * 77}));
}

int main() {
  testTotals<false>(inSharedMemory<false>);
  testTotals<true>(inSharedMemory<true>);
  testTotals<false>(inGlobalMemory<false>);
  testTotals<true>(inGlobalMemory<true>);
  testSum<int>();
  testSum<float>();
  testSum<double>();
  return pass();
}
