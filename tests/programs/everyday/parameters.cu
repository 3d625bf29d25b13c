// Structures by value: padded, large, indexed at run time, changed in place and passed on.
// nvcc:
// nvcc: -G
// nvcc: -arch=sm_120
#include "check.h"

struct Padded {
  char tag;
  double weight;
  short counts[3];
  float4 corner;
};
struct Table {
  int entries[900];
};

__device__ __noinline__ Padded doubled(Padded value, int which) {
  value.weight *= 2;
  value.counts[which] *= 2;
  return value;
}

__device__ __noinline__ int entryOf(const Table& table, int index) { return table.entries[index]; }

__global__ void unpack(bool flag, Padded padded, signed char small,
                       const __grid_constant__ Table table, long long wide, double* out) {
  const int t = threadIdx.x;
  padded.counts[t % 3] += t;
  const Padded result = doubled(padded, t % 2);
  out[t] = result.tag + result.weight + result.counts[0] + 10 * result.counts[1] +
           100 * result.counts[2] + result.corner.w + entryOf(table, t * 13) + (flag ? small : 0) +
           wide;
}

int main() {
  Table table;
  for (int i = 0; i < 900; ++i) table.entries[i] = mix(i) % 1000;
  std::vector<double> want;
  for (int t = 0; t < 50; ++t) {
    int counts[3] = {1, -2, 3};
    counts[t % 3] += t;
    counts[t % 2] *= 2;
    want.push_back(7 + 0.5 + counts[0] + 10 * counts[1] + 100 * counts[2] + 4 +
                   table.entries[t * 13] - 3 + (1ll << 40));
  }
  Buffer<double> out(want.size());
  unpack<<<1, 50>>>(true, {7, 0.25, {1, -2, 3}, {1, 2, 3, 4}}, -3, table, 1ll << 40, out);
  CHECK_EQ(out.read(), want);
  return pass();
}
