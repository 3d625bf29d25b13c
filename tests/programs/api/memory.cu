// Pitched and 3-D memory, arrays, pinned and managed memory, and allocation in stream order.
// nvcc:
// nvcc12:
#include <cstdint>
#include <numeric>

#include "fails.h"

__managed__ int shared = 3;

__global__ void await(volatile int* flag) {
  while (*flag == 0) {
  }
}
__global__ void store(int* out, int value) { *out = value; }
__global__ void add(int* sum, const int* term) { *sum += *term; }

constexpr size_t kWidth = 5, kHeight = 4, kDepth = 3;

std::vector<uint16_t> counting() {
  std::vector<uint16_t> values(kWidth * kHeight * kDepth);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

cudaPitchedPtr volumeOf(std::vector<uint16_t>& values) {
  return make_cudaPitchedPtr(values.data(), 2 * kWidth, 2 * kWidth, kHeight);
}

void checkVolumes() {
  std::vector<uint16_t> host = counting(), want = counting();
  cudaPitchedPtr device;
  const cudaExtent bytes = make_cudaExtent(2 * kWidth, kHeight, kDepth);
  CU(cudaMalloc3D(&device, bytes));
  cudaMemcpy3DParms copy{};
  copy.srcPtr = volumeOf(host);
  copy.dstPtr = device;
  copy.extent = bytes;
  copy.kind = cudaMemcpyDefault;
  CU(cudaMemcpy3D(&copy));
  CU(cudaMemset3D(device, 1, make_cudaExtent(2, 2, 2)));
  for (const size_t at : {size_t{0}, kWidth, kWidth * kHeight, kWidth * kHeight + kWidth})
    want[at] = 0x101;
  std::swap(copy.srcPtr, copy.dstPtr);
  CU(cudaMemcpy3D(&copy));
  CHECK_EQ(host, want);
  copy.srcPos = make_cudaPos(0, 1, 0);
  FAILS(cudaMemcpy3D(&copy), cudaErrorInvalidValue);
  CU(cudaFree(device.ptr));
}

// Positions and extents count an array's texels, but a pointer's bytes.
void checkArrays() {
  const cudaChannelFormatDesc channels = cudaCreateChannelDesc<uint16_t>();
  std::vector<uint16_t> host = counting(), part(host.size());
  cudaArray_t volume, plane;
  CU(cudaMalloc3DArray(&volume, &channels, make_cudaExtent(kWidth, kHeight, kDepth)));
  cudaMemcpy3DParms in{}, out{};
  in.srcPtr = volumeOf(host);
  in.dstArray = out.srcArray = volume;
  in.extent = make_cudaExtent(kWidth, kHeight, kDepth);
  in.kind = out.kind = cudaMemcpyDefault;
  CU(cudaMemcpy3D(&in));
  out.srcPos = make_cudaPos(3, 2, 1);
  out.dstPtr = volumeOf(part);
  out.dstPos = make_cudaPos(2, 0, 0);
  out.extent = make_cudaExtent(2, 2, 2);
  CU(cudaMemcpy3D(&out));
  CHECK_EQ(part[1], 33);
  CHECK_EQ(part[kWidth * kHeight + kWidth + 2], 59);
  out.extent.width = 3;
  FAILS(cudaMemcpy3D(&out), cudaErrorInvalidValue);

  CU(cudaMallocArray(&plane, &channels, kWidth, kHeight));
  CU(cudaMemcpy2DToArray(plane, 0, 0, host.data(), 2 * kWidth, 2 * kWidth, kHeight,
                         cudaMemcpyHostToDevice));
  CU(cudaMemcpy2DArrayToArray(plane, 2, 0, plane, 6, 3, 4, 1));
  CU(cudaMemcpy2DFromArray(part.data(), 8, plane, 0, 0, 8, 1, cudaMemcpyDeviceToHost));
  CHECK_EQ(std::vector<uint16_t>(&part[0], &part[4]), (std::vector<uint16_t>{0, 18, 19, 3}));
  CU(cudaFreeArray(plane));
  FAILS(cudaFreeArray(plane), cudaErrorInvalidValue);

  const cudaChannelFormatDesc three =
      cudaCreateChannelDesc(8, 8, 8, 0, cudaChannelFormatKindSigned);
  FAILS(cudaMallocArray(&plane, &three, 1), cudaErrorInvalidChannelDescriptor);
  FAILS(cudaMalloc3DArray(&plane, &channels, make_cudaExtent(4, 4, 5), cudaArrayCubemap),
        cudaErrorInvalidValue);

  cudaMipmappedArray_t mipmap;
  cudaExtent extent;
  CU(cudaMallocMipmappedArray(&mipmap, &channels, make_cudaExtent(9, 2, 7), 99, cudaArrayLayered));
  CU(cudaGetMipmappedArrayLevel(&plane, mipmap, 2));
  CU(cudaArrayGetInfo(nullptr, &extent, nullptr, plane));
  CHECK(extent.width == 2 && extent.height == 1 && extent.depth == 7);
  CU(cudaGetMipmappedArrayLevel(&plane, mipmap, 3));
  FAILS(cudaGetMipmappedArrayLevel(&plane, mipmap, 4), cudaErrorInvalidValue);
  FAILS(cudaFreeArray(plane), cudaErrorInvalidValue);
  CU(cudaFreeMipmappedArray(mipmap));
}

cudaMemoryType typeOf(const void* pointer) {
  struct {
    cudaPointerAttributes attributes;
    uint64_t after = 7;
  } guarded;
  CU(cudaPointerGetAttributes(&guarded.attributes, pointer));
  CHECK_EQ(guarded.after, 7u);
  return guarded.attributes.type;
}

void checkHostVisibleMemory() {
  std::vector<int> own(100);
  unsigned flags;
  CU(cudaHostRegister(own.data(), 400, cudaHostRegisterPortable));
  FAILS(cudaHostRegister(&own[99], 4, 0), cudaErrorHostMemoryAlreadyRegistered);
  CHECK_EQ(typeOf(&own[99]), cudaMemoryTypeHost);
  CU(cudaHostGetFlags(&flags, own.data()));
  CHECK(flags & cudaHostAllocPortable);
  CU(cudaHostUnregister(own.data()));
  FAILS(cudaHostUnregister(own.data()), cudaErrorHostMemoryNotRegistered);

  CHECK_EQ(typeOf(&shared), cudaMemoryTypeManaged);
  CU(cudaMemcpyFromSymbol(own.data(), shared, sizeof shared));
  CHECK_EQ(own[0], 3);
  FAILS(cudaFree(&shared), cudaErrorInvalidValue);
#if CUDART_VERSION < 13000
  const int host = cudaCpuDeviceId, absent = 1;
  CU(cudaMemPrefetchAsync(&shared, 4, host));
#else
  const cudaMemLocation host{cudaMemLocationTypeHost, 0}, absent{cudaMemLocationTypeDevice, 1};
  CU(cudaMemPrefetchAsync(&shared, 4, host, 0));
#endif
  CU(cudaMemAdvise(&shared, 4, cudaMemAdviseSetAccessedBy, host));
  FAILS(cudaMemAdvise(&shared, 4, cudaMemAdviseSetAccessedBy, absent), cudaErrorInvalidDevice);
}

uint64_t attributeOf(cudaMemPool_t pool, cudaMemPoolAttr attribute) {
  uint64_t value;
  CU(cudaMemPoolGetAttribute(pool, attribute, &value));
  return value;
}

void checkStreamOrder() {
  cudaStream_t stream, other;
  CU(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  CU(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
  Buffer<int> sum(1);
  size_t available, total;
  CU(cudaMemGetInfo(&available, &total));

  // The host runs ahead of a stream that is held up, and allocates more in all than there is.
  shared = 0;
  await<<<1, 1, 0, stream>>>(&shared);
  int *term, *elsewhere;
  for (int value = 1; value <= 4; ++value) {
    CU(cudaMallocAsync(&term, available / 3, stream));
    store<<<1, 1, 0, stream>>>(term, value);
    add<<<1, 1, 0, stream>>>(sum, term);
    CU(cudaFreeAsync(term, stream));
  }
  CU(cudaMallocAsync(&elsewhere, available / 3, other));
  CHECK(elsewhere != term);
  shared = 1;
  CHECK_EQ(sum.read()[0], 10);
  FAILS(cudaFreeAsync(term, stream), cudaErrorInvalidValue);
  CU(cudaFree(elsewhere));

  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  cudaMemPool_t pool, current, usual;
  CU(cudaMemPoolCreate(&pool, &properties));
  CU(cudaDeviceSetMemPool(0, pool));
  CU(cudaMallocAsync(&term, 1000, stream));
  CHECK_EQ(attributeOf(pool, cudaMemPoolAttrUsedMemCurrent), 1000u);
  CU(cudaFreeAsync(term, stream));
  CHECK_EQ(attributeOf(pool, cudaMemPoolAttrUsedMemCurrent), 0u);
  CHECK_EQ(attributeOf(pool, cudaMemPoolAttrUsedMemHigh), 1000u);
  FAILS(cudaMallocAsync(&term, total + 1, stream), cudaErrorMemoryAllocation);
  CU(cudaMemPoolDestroy(pool));
  CU(cudaDeviceGetMemPool(&current, 0));
  CU(cudaDeviceGetDefaultMemPool(&usual, 0));
  CHECK(current == usual);
  FAILS(cudaMemPoolDestroy(usual), cudaErrorInvalidValue);
}

__global__ void readAround(const volatile int* array, int* out) {
  *out = 1 + 0 * (array[-4096] + array[4096]);
}

// The first allocation has no neighbour before it.
void checkMargins() {
  const Buffer<int> first(1);
  readAround<<<1, 1>>>(first, first);
  CHECK_EQ(first.read()[0], 1);
}

void checkLargeAllocationsStartOnPages() {
  if (std::getenv("OCELOT_CUDA_DRIVER") != nullptr)
    return;  // The stand-in aligns no more than it must
  const Buffer<char> small(100), large((1 << 20) + 100), next(1 << 20);
  for (const char* start : {large.ptr, next.ptr})
    CHECK_EQ(reinterpret_cast<uintptr_t>(start) % 4096, uintptr_t{0});
}

int main() {
  checkMargins();
  checkVolumes();
  checkArrays();
  checkHostVisibleMemory();
  checkStreamOrder();
  checkLargeAllocationsStartOnPages();
  return pass();
}
