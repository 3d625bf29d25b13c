// Multicast objects over three devices, and the `multimem` instructions. The gpu back end has none.
// nvcc: -gencode arch=compute_100a,code=compute_100a -lcuda
// nvcc-newest: -gencode arch=compute_100f,code=compute_100f -lcuda -DASYNCHRONOUS
// ocelot: --compute-capability 10.0 --devices 3
// gpu: --devices 1
#include "api/driver_calls.h"
#include "instructions/expect.h"

constexpr unsigned kDevices = 3;

struct Data {
  int integers[32];
  float4 floats;
  unsigned halves;   // f16x2
  unsigned eighths;  // e4m3x4
  unsigned long long counter;
  unsigned stored[32];
};

__global__ void fill(Data* data, unsigned device) {
  data->integers[threadIdx.x] = int(mix(32 * device + threadIdx.x));
  data->stored[threadIdx.x] = 0;
  if (threadIdx.x != 0) return;
  data->floats = {1.F + device, 10, -0.5F * device, 0};
  data->halves = device == 0 ? 0x3C006800 : 0x40003C00;   // {2048, 1} or {1, 2}
  data->eighths = 0x38404448 ^ (device == 1 ? 0x80 : 0);  // {4, 3, 2, 1}, or with -4
  data->counter = device;
}

__global__ void reduce(Data* all) {
  const unsigned t = threadIdx.x;
  const int a = mix(t), b = mix(32 + t), c = mix(64 + t);
#define LOAD(suffixes, address) PTX("multimem.ld_reduce." suffixes " %0, [%1];", "l"(address))
  EXPECT_EQ(LOAD("relaxed.sys.global.add.u32", &all->integers[t]), unsigned(a) + b + c);
  EXPECT_EQ(int(LOAD("acquire.gpu.min.s32", &all->integers[t])), min(a, min(b, c)));
  EXPECT_EQ(LOAD("xor.b32", &all->integers[t]), unsigned(a ^ b ^ c));
  // 2048 + 1 + 1 is 2050 only if the sum is kept in f32.
  EXPECT_EQ(LOAD("add.acc::f32.f16x2", &all->halves), 0x45006801);
  EXPECT_EQ(LOAD("max.f16x2", &all->halves), 0x40006800);
  EXPECT_EQ(LOAD("add.acc::f16.e4m3x4", &all->eighths), 0x444C5148);
  EXPECT_EQ(LOAD("min.e4m3x4", &all->eighths), 0x384044C8);
  float4 sum;
  asm volatile("multimem.ld_reduce.add.v4.f32 {%0, %1, %2, %3}, [%4];"
               : "=f"(sum.x), "=f"(sum.y), "=f"(sum.z), "=f"(sum.w)
               : "l"(&all->floats)
               : "memory");
  EXPECT_EQ(sum.x == 6 && sum.y == 30 && sum.z == -1.5F && sum.w == 0, true);
#ifdef ASYNCHRONOUS
  PTX_DO(
      "multimem.st.async.release.sys.u16 [%0], %2; multimem.red.async.release.sys.add.u64 [%1], "
      "10;",
      "l"(&all->stored[t]), "l"(&all->counter), "r"(t * t));
#else
  PTX_DO("multimem.st.relaxed.sys.u32 [%0], %2; multimem.red.release.sys.add.u64 [%1], 10;",
         "l"(&all->stored[t]), "l"(&all->counter), "r"(t * t));
#endif
}

CUdeviceptr map_handle(CUmemGenericAllocationHandle handle, size_t size, int device) {
  CUdeviceptr address;
  const CUmemAccessDesc access{{CU_MEM_LOCATION_TYPE_DEVICE, device},
                               CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  DRIVER(cuMemAddressReserve(&address, size, 0, 0, 0));
  DRIVER(cuMemMap(address, size, 0, handle, 0));
  DRIVER(cuMemSetAccess(address, size, &access, 1));
  return address;
}

int main() {
  CU(cudaFree(nullptr));
  int supported = 0;
  DRIVER(cuDeviceGetAttribute(&supported, CU_DEVICE_ATTRIBUTE_MULTICAST_SUPPORTED, 0));
  CHECK_EQ(supported != 0, hasVirtualMemory());
  if (supported == 0) return pass();

  CUmulticastObjectProp properties{kDevices};
  size_t size;
  DRIVER(cuMulticastGetGranularity(&size, &properties, CU_MULTICAST_GRANULARITY_MINIMUM));
  CUmemGenericAllocationHandle object;
  properties.size = size + 1;
  CHECK_EQ(cuMulticastCreate(&object, &properties), CUDA_ERROR_INVALID_VALUE);
  properties.size = 2 * size;
  DRIVER(cuMulticastCreate(&object, &properties));
  for (unsigned device = 0; device < kDevices; ++device)
    DRIVER(cuMulticastAddDevice(object, device));
  CHECK_EQ(cuMulticastAddDevice(object, 0), CUDA_ERROR_INVALID_VALUE);

  // Each device's memory goes into the second half of the object.
  Data* copies[kDevices];
  for (int device = kDevices - 1; device >= 0; --device) {
    CU(cudaSetDevice(device));
    const CUmemAllocationProp where{
        CU_MEM_ALLOCATION_TYPE_PINNED, {}, {CU_MEM_LOCATION_TYPE_DEVICE, device}};
    CUmemGenericAllocationHandle memory;
    DRIVER(cuMemCreate(&memory, size, &where, 0));
    const CUdeviceptr own = map_handle(memory, size, device);
    CHECK_EQ(cuMulticastBindMem(object, 2 * size, memory, 0, size, 0), CUDA_ERROR_INVALID_VALUE);
    DRIVER(device == 1 ? cuMulticastBindAddr(object, size, own, size, 0)
                       : cuMulticastBindMem(object, size, memory, 0, size, 0));
    DRIVER(cuMemRelease(memory));
    fill<<<1, 32>>>(copies[device] = reinterpret_cast<Data*>(own), device);
    CU(cudaDeviceSynchronize());
  }
  const CUdeviceptr all = map_handle(object, 2 * size, 0);
  reduce<<<1, 32>>>(reinterpret_cast<Data*>(all + size));
  for (unsigned device = 0; device < kDevices; ++device) {
    Data data;
    CU(cudaMemcpy(&data, copies[device], sizeof data, cudaMemcpyDefault));
    CHECK_EQ(data.counter, 320 + device);
    for (unsigned t = 0; t < 32; ++t) CHECK_EQ(data.stored[t], t * t);
    DRIVER(cuMulticastUnbind(object, device, size, size));
  }
  DRIVER(cuMemUnmap(all, 2 * size));
  DRIVER(cuMemAddressFree(all, 2 * size));
  DRIVER(cuMemRelease(object));
  CHECK_EQ(cuMulticastAddDevice(object, 0), CUDA_ERROR_INVALID_VALUE);
  return report();
}
