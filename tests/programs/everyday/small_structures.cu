// Local arrays of narrow elements, and structures at indices that come from divisions.
#include "check.h"

constexpr int kCount = 3 * 70;

template <class T>
__host__ __device__ unsigned tally(unsigned seed) {
  T counts[23];
  for (int i = 0; i < 23; ++i) counts[i] = T(seed + 37 * i);
  for (int round = 0; round < 9; ++round) counts[(seed = mix(seed)) % 23] += T(round);
  return counts[seed % 23] * 65536U + counts[mix(seed) % 23];
}

template <class T>
__global__ void tallyEach(unsigned* out) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = tally<T>(i);
}

template <class T>
void testLocalArray() {
  const Buffer<unsigned> out(kCount);
  tallyEach<T><<<3, kCount / 3>>>(out);
  std::vector<unsigned> want;
  for (unsigned i = 0; i < kCount; ++i) want.push_back(tally<T>(i));
  CHECK_EQ(out.read(), want);
}

template <class T, int kSize>
struct Fields {
  T values[kSize];
};

template <class T, int kSize>
__host__ __device__ unsigned weigh(const Fields<T, kSize>* structures, int i) {
  const Fields<T, kSize>& own = structures[i / 7 + i % 3 * 5];
  unsigned sum = 0;
  for (const T value : own.values) sum = 31 * sum + unsigned(value);
  return sum;
}

template <class T, int kSize>
__global__ void weighEach(const Fields<T, kSize>* structures, unsigned* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = weigh(structures, i);
}

template <class T, int kSize>
void testStructures() {
  std::vector<Fields<T, kSize>> structures(kCount / 7 + 10);
  unsigned seed = 0;
  for (auto& structure : structures)
    for (T& value : structure.values) value = T(mix(++seed));
  const Buffer<Fields<T, kSize>> in(structures);
  const Buffer<unsigned> out(kCount);
  weighEach<<<3, kCount / 3>>>(in.ptr, out);
  std::vector<unsigned> want;
  for (int i = 0; i < kCount; ++i) want.push_back(weigh(structures.data(), i));
  CHECK_EQ(out.read(), want);
}

int main() {
  testLocalArray<unsigned char>();
  testLocalArray<short>();
  testStructures<unsigned char, 3>();
  testStructures<unsigned char, 7>();
  testStructures<short, 5>();
  testStructures<int, 2>();
  testStructures<int, 3>();
  testStructures<int, 9>();
  testStructures<long long, 3>();
  return pass();
}
