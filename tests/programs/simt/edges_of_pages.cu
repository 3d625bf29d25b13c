// Lanes that skip a load must not fault, although their address lies in a page that is not mapped.
// The data fills one page between two such pages, and the warps straddle both of its ends.
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "check.h"

template <class T>
__global__ void copyShifted(const T* from, T* to, int count, int shift, int rowLength) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  const int index =
      rowLength == 0 ? thread - shift : thread / rowLength * rowLength + thread % rowLength - shift;
  if (index >= 0 && index < count) to[index] = from[index];
}

template <class T>
__global__ void takeEverySecond(const T* from, T* to, int count, int shift) {
  const int index = (blockIdx.x * blockDim.y + threadIdx.y) * 16 + threadIdx.x - shift;
  if (index >= 0 && 2 * index + 1 < count) to[index] = from[2 * index + 1];
}

template <class T>
void checkEdges(const unsigned char* page, const void* onDevice, size_t size) {
  const int count = size / sizeof(T);
  const auto* from = static_cast<const T*>(onDevice);
  for (const int shift : {1, 7, 20, 31}) {
    for (const int rowLength : {0, 56}) {
      const Buffer<unsigned char> to(size);
      copyShifted<<<count / 64 + 2, 64>>>(from, reinterpret_cast<T*>(to.ptr), count, shift,
                                          rowLength);
      CHECK_EQ(to.read(), std::vector<unsigned char>(page, page + size));
    }
    const Buffer<unsigned char> to(size / 2);
    takeEverySecond<<<count / 64 + 2, dim3(16, 4)>>>(from, reinterpret_cast<T*>(to.ptr), count,
                                                     shift);
    const std::vector<unsigned char> taken = to.read();
    for (int index = 0; index < count / 2; ++index)
      CHECK(!memcmp(&taken[index * sizeof(T)], page + (2 * index + 1) * sizeof(T), sizeof(T)));
  }
}

int main() {
  const size_t size = sysconf(_SC_PAGESIZE);
  void* mapping = mmap(nullptr, 3 * size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  unsigned char* page = static_cast<unsigned char*>(mapping) + size;
  CHECK_EQ(mprotect(page, size, PROT_READ | PROT_WRITE), 0);
  for (size_t at = 0; at < size; ++at) page[at] = mix(at);
  void* onDevice = nullptr;
  CU(cudaHostRegister(page, size, cudaHostRegisterMapped));
  CU(cudaHostGetDevicePointer(&onDevice, page, 0));

  checkEdges<unsigned char>(page, onDevice, size);
  checkEdges<short>(page, onDevice, size);
  checkEdges<int>(page, onDevice, size);
  checkEdges<int2>(page, onDevice, size);
  checkEdges<int4>(page, onDevice, size);
  return pass();
}
