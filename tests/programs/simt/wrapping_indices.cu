// A 32-bit index may wrap around between two lanes, so that their addresses are not consecutive.
#include <sys/mman.h>

#include <climits>

#include "check.h"

template <class Index>
__global__ void touch(unsigned char* base, Index first, unsigned* out) {
  const Index index = Index(unsigned(first) + threadIdx.x);
  out[threadIdx.x] = base[index]++;
}

template <class Index>
void run(unsigned char* base, Index first) {
  const auto cell = [&](unsigned t) -> unsigned char& { return base[Index(unsigned(first) + t)]; };
  std::vector<unsigned> want;
  for (unsigned t = 0; t < 64; ++t) want.push_back(cell(t) = t + 1);
  Buffer<unsigned> out(want.size());
  touch<<<1, 64>>>(base, first, out);
  CHECK_EQ(out.read(), want);
  for (unsigned t = 0; t < 64; ++t) CHECK_EQ(unsigned(cell(t)), t + 2);
}

int main() {
  // Device addresses are host addresses here, so a sparse mapping can stand in for 4 GiB of memory.
  void* memory = mmap(nullptr, 5ull << 30, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  CHECK(memory != MAP_FAILED);
  CU(cudaHostRegister(memory, 5ull << 30, cudaHostRegisterDefault));
  auto* start = static_cast<unsigned char*>(memory);
  for (const unsigned before : {1, 13, 31, 32, 45}) {
    run<unsigned>(start, 0 - before);
    run<int>(start + (1ull << 31), INT_MAX - before + 1);
  }
  return pass();
}
