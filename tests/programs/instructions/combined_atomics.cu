// Atomics whose results are unused, which workers sum privately. All sums are exact in any order.

#include <vector>

#include "check.h"

namespace {

constexpr int kCount = 1 << 17;

__host__ __device__ unsigned keyOf(unsigned i, unsigned bins) { return mix(i) % bins; }

struct Bin {
  float sum;
  int least;
  unsigned long long count;
};

/// Three operations share each cache line, and the loop loads after it has updated.
__global__ void fillBins(const int* values, unsigned count, Bin* bins) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < kCount; i += gridDim.x * blockDim.x) {
    Bin& bin = bins[keyOf(i, count)];
    atomicAdd(&bin.sum, float(values[i]));
    atomicMin(&bin.least, values[i]);
    atomicAdd(&bin.count, 1ULL);
  }
}

__global__ void fillSums(const int* values, unsigned count, float* sums) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < kCount; i += gridDim.x * blockDim.x)
    atomicAdd(&sums[keyOf(i, count)], float(values[i]));
}

/// The table is whole in a worker's cache again and again, while its end moves on. Adding -0
/// changes a sum only by flushing a subnormal.
__global__ void fillGrowingTable(float* sums) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i % 5 != 0) atomicAdd(&sums[keyOf(i, 64 + i / 256)], i == kCount / 4 ? -0.0F : 1.0F);
}

/// Each warp adds to one row of 32. In some, the last lane has the first lane's element.
__host__ __device__ unsigned placeInRows(unsigned i, unsigned rows) {
  return keyOf(i / 32, rows) * 32 + (i % (7 * 32) == 31 ? 0 : i % 32);
}

template <class T>
__global__ void addToRows(const int* values, unsigned rows, T* sums) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(&sums[placeInRows(i, rows)], T(values[i]));
}

/// Here the compiler can see that the lanes' addresses are consecutive, or equal. In the last
/// update, only the data shows that every third warp has one address.
template <class T>
__global__ void addToKnownRows(const int* values, unsigned rows, T* sums, T* totals) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i % 41 == 0) return;
  atomicAdd(&sums[keyOf(i / 32, rows) * size_t{32} + threadIdx.x % 32], T(values[i]));
  atomicAdd(&totals[0], T(1));
  atomicAdd(&totals[i / 32 % 3 == 0 ? 1 : 2 + (values[i] & 1)], T(2));
}

/// Threads read what others of their thread block have added, through another pointer.
__global__ void addAndRead(int* totals, const int* sameTotals, int* seen) {
  atomicAdd(&totals[blockIdx.x], int(threadIdx.x));
  __syncthreads();
  seen[blockIdx.x * blockDim.x + threadIdx.x] = sameTotals[blockIdx.x];
}

template <class T>
T* zeroed(size_t count) {
  T* array = nullptr;
  cudaMallocManaged(&array, count * sizeof(T));
  cudaMemset(array, 0, count * sizeof(T));
  cudaDeviceSynchronize();
  return array;
}

void testBins(const int* values, unsigned count) {
  Bin* bins = zeroed<Bin>(count);
  float* sums = zeroed<float>(count);
  fillBins<<<24, 128>>>(values, count, bins);
  fillSums<<<24, 100>>>(values, count, sums);
  CU(cudaDeviceSynchronize());
  std::vector<Bin> expected(count);
  for (int i = 0; i < kCount; ++i) {
    Bin& bin = expected[keyOf(i, count)];
    bin = {bin.sum + float(values[i]), std::min(bin.least, values[i]), bin.count + 1};
  }
  for (unsigned key = 0; key < count; ++key)
    CHECK(sums[key] == expected[key].sum && bins[key].sum == expected[key].sum &&
          bins[key].least == expected[key].least && bins[key].count == expected[key].count);
}

/// A `shift` of 1 makes the rows straddle cache lines.
template <class T>
void testRows(const int* values, unsigned rows, unsigned shift) {
  std::vector<T> expected(size_t{32} * rows + shift);
  for (int i = 0; i < kCount; ++i) expected[shift + placeInRows(i, rows)] += T(values[i]);
  const Buffer<T> sums(expected.size());
  addToRows<T><<<kCount / 128, 128>>>(values, rows, static_cast<T*>(sums) + shift);
  CHECK_EQ(sums.read(), expected);

  std::vector<T> expectedTotals(4);
  for (int i = 0; i < kCount; ++i) {
    if (i % 41 == 0) continue;
    expected[shift + keyOf(i / 32, rows) * 32 + i % 32] += T(values[i]);
    expectedTotals[0] += 1;
    expectedTotals[i / 32 % 3 == 0 ? 1 : 2 + (values[i] & 1)] += 2;
  }
  const Buffer<T> totals(4);
  addToKnownRows<T><<<kCount / 128, 128>>>(values, rows, static_cast<T*>(sums) + shift, totals);
  CHECK_EQ(sums.read(), expected);
  CHECK_EQ(totals.read(), expectedTotals);
}

}  // namespace

int main() {
  int* values = zeroed<int>(kCount);
  for (int i = 0; i < kCount; ++i) values[i] = i % 23 - 9;
  // The last is more than a worker can hold.
  for (const unsigned count : {1U, 1000U, 300000U}) testBins(values, count);
  for (const unsigned rows : {3U, 9000U}) {
    for (const unsigned shift : {0U, 1U}) {
      testRows<float>(values, rows, shift);
      testRows<double>(values, rows, shift);
      testRows<int>(values, rows, shift);
    }
  }

  std::vector<float> expected(64 + kCount / 256);
  for (int i = 0; i < kCount; ++i)
    if (i % 5 != 0 && i != kCount / 4) ++expected[keyOf(i, 64 + i / 256)];
  const Buffer<float> sums(expected.size());
  fillGrowingTable<<<kCount / 128, 128>>>(sums);
  CHECK_EQ(sums.read(), expected);

  constexpr int kBlocks = 50, kThreads = 96;
  int *totals = zeroed<int>(kBlocks), *seen = zeroed<int>(kBlocks * kThreads);
  addAndRead<<<kBlocks, kThreads>>>(totals, totals, seen);
  CU(cudaDeviceSynchronize());
  for (int i = 0; i < kBlocks * kThreads; ++i) CHECK(seen[i] == kThreads * (kThreads - 1) / 2);
  return pass();
}
