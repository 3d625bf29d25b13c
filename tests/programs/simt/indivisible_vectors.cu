// A volatile access of up to 16 bytes is never seen in part, though other blocks write meanwhile.
#include "check.h"

constexpr unsigned kBlocks = 4, kRounds = 5000;

// Each load of a vector says whether its first and last elements differ.
struct Bytes {
  static __device__ bool storeAndLoad(void* cell, unsigned value) {
    unsigned first, last;
    asm volatile("st.volatile.v2.u8 [%0], {%1, %1};" ::"l"(cell), "r"(value));
    asm volatile("ld.volatile.v2.u8 {%0, %1}, [%2];" : "=r"(first), "=r"(last) : "l"(cell));
    return first != last;
  }
};

struct Words {
  static __device__ bool storeAndLoad(void* cell, unsigned value) {
    unsigned first, last;
    asm volatile("st.relaxed.gpu.v2.u32 [%0], {%1, %1};" ::"l"(cell), "r"(value));
    asm volatile("ld.relaxed.gpu.v2.u32 {%0, %1}, [%2];" : "=r"(first), "=r"(last) : "l"(cell));
    return first != last;
  }
};

struct DoubleWords {
  static __device__ bool storeAndLoad(void* cell, unsigned long long value) {
    unsigned long long first, last;
    asm volatile("st.relaxed.gpu.v2.u64 [%0], {%1, %1};" ::"l"(cell), "l"(value));
    asm volatile("ld.relaxed.gpu.v2.u64 {%0, %1}, [%2];" : "=l"(first), "=l"(last) : "l"(cell));
    return first != last;
  }
};

// The lanes that share a cell make its address uniform, uniform in groups, or varying.
template <class Vector, unsigned LanesPerCell>
__global__ void contend(uint4* cells, unsigned* torn) {
  unsigned count = 0;
  for (unsigned round = 0; round < kRounds; ++round)
    count += Vector::storeAndLoad(cells + threadIdx.x / LanesPerCell, round * kBlocks + blockIdx.x);
  atomicAdd(torn, count);
}

template <class Vector, unsigned LanesPerCell>
void check() {
  Buffer<uint4> cells(32);
  Buffer<unsigned> torn(1);
  contend<Vector, LanesPerCell><<<kBlocks, 20>>>(cells, torn);
  CHECK_EQ(torn.read()[0], 0u);
  const uint4 last = cells.read()[0];
  CHECK((last.x & 0xFF) / kBlocks == (kRounds - 1) % (256 / kBlocks));
}

int main() {
  check<Bytes, 1>();
  check<Words, 1>();
  check<DoubleWords, 1>();
  check<DoubleWords, 8>();
  check<DoubleWords, 32>();
  return pass();
}
