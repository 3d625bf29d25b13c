// The driver API, alone and mixed with the runtime.
// nvcc: -lcuda
// nvcc: -lcuda --default-stream per-thread
// nvcc12: -lcuda
// ocelot: --devices 2
#include <cstring>
#include <thread>

#include "driver_calls.h"

constexpr const char* kCaller = R"(
.version 8.0
.target sm_75
.address_size 64
.extern .func (.param .b32 result) scaled(.param .b32 value);
.visible .entry apply(.param .u8 value, .param .u64 out) {
  .reg .b32 %r<2>;
  .reg .b64 %out;
  ld.param.u8 %r0, [value];
  ld.param.u64 %out, [out];
  { .param .b32 a; .param .b32 b;
    st.param.b32 [a], %r0;
    call (b), scaled, (a);
    ld.param.b32 %r1, [b]; }
  st.global.u32 [%out], %r1;
})";
constexpr const char* kCallee = R"(
.version 8.0
.target sm_75
.address_size 64
.visible .global .u32 factor = 3;
.visible .func (.param .b32 result) scaled(.param .b32 value) {
  .reg .b32 %r<2>;
  ld.param.b32 %r0, [value];
  ld.global.u32 %r1, [factor];
  mul.lo.u32 %r0, %r0, %r1;
  st.param.b32 [result], %r0;
})";

__global__ void increment(int* value) { ++*value; }

CUcontext createContext(CUdevice device) {
  CUcontext context;
#if CUDA_VERSION >= 13000
  DRIVER(cuCtxCreate(&context, nullptr, 0, device));
#else
  DRIVER(cuCtxCreate(&context, 0, device));
#endif
  return context;
}

int valueAt(CUdeviceptr address) {
  int value;
  DRIVER(cuMemcpyDtoH(&value, address, sizeof value));
  return value;
}

std::string linkedImage() {
  CUlinkState state;
  DRIVER(cuLinkCreate(0, nullptr, nullptr, &state));
  for (const char* text : {kCaller, kCallee})
    DRIVER(cuLinkAddData(state, CU_JIT_INPUT_PTX, const_cast<char*>(text), std::strlen(text),
                         "part", 0, nullptr, nullptr));
  void* image;
  size_t size;
  DRIVER(cuLinkComplete(state, &image, &size));
  std::string kept(static_cast<char*>(image), size);
  DRIVER(cuLinkDestroy(state));
  return kept;
}

void checkContexts() {
  int count;
  CUdeviceptr memory;
  CUcontext current;
  const char* name;
  CHECK_EQ(cuDeviceGetCount(&count), CUDA_ERROR_NOT_INITIALIZED);
  DRIVER(cuInit(0));
  CHECK_EQ(cuMemAlloc(&memory, 4), CUDA_ERROR_INVALID_CONTEXT);
  DRIVER(cuGetErrorName(CUDA_ERROR_INVALID_CONTEXT, &name));
  CHECK(std::strcmp(name, "CUDA_ERROR_INVALID_CONTEXT") == 0);

  CUcontext lower = createContext(0), upper = createContext(1);
  CUdevice device;
  DRIVER(cuCtxGetDevice(&device));
  CHECK_EQ(device, 1);
  DRIVER(cuMemAlloc(&memory, 4));
  DRIVER(cuPointerGetAttribute(&current, CU_POINTER_ATTRIBUTE_CONTEXT, memory + 3));
  CHECK(current == upper);
  DRIVER(cuCtxPopCurrent(&current));
  DRIVER(cuCtxEnablePeerAccess(upper, 0));
  std::thread([&] {
    DRIVER(cuCtxPushCurrent(upper));
    DRIVER(cuMemsetD32(memory, 77, 1));
    CHECK_EQ(valueAt(memory), 77);
  }).join();
  DRIVER(cuCtxDestroy(upper));
  CHECK_EQ(cuMemFree(memory), CUDA_ERROR_INVALID_VALUE);
  CHECK_EQ(cuCtxPushCurrent(upper), CUDA_ERROR_INVALID_CONTEXT);
  std::thread([&] { DRIVER(cuCtxDestroy(lower)); }).join();
  CHECK_EQ(cuCtxSynchronize(), CUDA_ERROR_CONTEXT_IS_DESTROYED);
  DRIVER(cuCtxSetCurrent(nullptr));

  unsigned flags;
  int isActive;
  DRIVER(cuDevicePrimaryCtxRetain(&current, 1));
  DRIVER(cuDevicePrimaryCtxGetState(1, &flags, &isActive));
  CHECK_EQ(isActive, 1);
  CHECK_EQ(flags, 0u);
  DRIVER(cuDevicePrimaryCtxRelease(1));
  DRIVER(cuDevicePrimaryCtxGetState(1, &flags, &isActive));
  CHECK_EQ(isActive, 0);
  CHECK_EQ(cuDevicePrimaryCtxRelease(1), CUDA_ERROR_INVALID_CONTEXT);
}

void checkModules() {
  CUmodule module;
  CUfunction function;
  CUdeviceptr out, factor;
  size_t size;
  DRIVER(cuModuleLoadData(&module, linkedImage().data()));
  CHECK_EQ(cuModuleGetFunction(&function, module, "absent"), CUDA_ERROR_NOT_FOUND);
  DRIVER(cuModuleGetFunction(&function, module, "apply"));
  DRIVER(cuMemAlloc(&out, 4));
  char value = 5;
  void* arguments[] = {&value, &out};
  DRIVER(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
  CHECK_EQ(valueAt(out), 15);
  CHECK_EQ(cuLaunchKernel(function, 1, 1, 1, 1025, 1, 1, 0, nullptr, arguments, nullptr),
           CUDA_ERROR_INVALID_VALUE);

  DRIVER(cuModuleGetGlobal(&factor, &size, module, "factor"));
  DRIVER(cuMemsetD32(factor, 10, size / 4));
  struct {
    char value;
    CUdeviceptr out;
  } packed{6, out};
  size = sizeof packed;
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                   CU_LAUNCH_PARAM_END};
  DRIVER(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
  CHECK_EQ(valueAt(out), 60);

  CUgraph graph;
  CUgraphNode node;
  CUgraphExec executable;
  const CUDA_KERNEL_NODE_PARAMS params{function, 1, 1, 1, 1, 1, 1, 0, arguments};
  DRIVER(cuGraphCreate(&graph, 0));
  DRIVER(cuGraphAddKernelNode(&node, graph, nullptr, 0, &params));
  DRIVER(cuGraphInstantiate(&executable, graph, 0));
  DRIVER(cuGraphLaunch(executable, nullptr));
  CHECK_EQ(valueAt(out), 50);

  int grid, block;
  DRIVER(cuOccupancyMaxPotentialBlockSize(&grid, &block, function, nullptr, 0, 700));
  CHECK_EQ(block, 512);
  DRIVER(cuModuleUnload(module));
  CHECK_EQ(cuFuncGetAttribute(&block, CU_FUNC_ATTRIBUTE_NUM_REGS, function),
           CUDA_ERROR_INVALID_HANDLE);
  CHECK_EQ(cuModuleLoad(&module, "absent.ptx"), CUDA_ERROR_FILE_NOT_FOUND);

  // A library is loaded once, and has its variables in each context.
  CUlibrary library;
  DRIVER(cuLibraryLoadData(&library, kCallee, nullptr, nullptr, 0, nullptr, nullptr, 0));
  DRIVER(cuLibraryGetGlobal(&factor, nullptr, library, "factor"));
  DRIVER(cuMemsetD32(factor, 10, 1));
  CUcontext other = createContext(0);
  DRIVER(cuLibraryGetGlobal(&factor, nullptr, library, "factor"));
  CHECK_EQ(valueAt(factor), 3);
  DRIVER(cuCtxDestroy(other));
}

void checkArrays() {
  const std::vector<float> host{1, 2, 3, 4, 5, 6};
  CUarray array;
  const CUDA_ARRAY_DESCRIPTOR shape{3, 2, CU_AD_FORMAT_FLOAT, 1};
  DRIVER(cuArrayCreate(&array, &shape));
  CUDA_MEMCPY2D copy{};  // NOLINT(bugprone-invalid-enum-default-initialization)
  copy.srcMemoryType = CU_MEMORYTYPE_HOST;
  copy.srcHost = host.data();
  copy.srcPitch = 12;
  copy.srcY = 1;
  copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
  copy.dstArray = array;
  copy.dstXInBytes = 4;
  copy.WidthInBytes = 8;
  copy.Height = 1;
  DRIVER(cuMemcpy2D(&copy));
  float last;
  DRIVER(cuMemcpyAtoH(&last, array, 8, 4));
  CHECK_EQ(last, 5.0f);
  // An offset may exceed the pitch.
  copy.srcXInBytes = 16;
  copy.srcY = 0;
  DRIVER(cuMemcpy2D(&copy));
  DRIVER(cuMemcpyAtoH(&last, array, 8, 4));
  CHECK_EQ(last, 6.0f);
  DRIVER(cuArrayDestroy(array));
}

// One piece of storage is mapped twice, side by side.
void checkVirtualMemory() {
  int isOffered = 0;
  DRIVER(
      cuDeviceGetAttribute(&isOffered, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, 0));
  CHECK(isOffered != 0 || std::getenv("OCELOT_BACKEND") == std::string("gpu"));
  if (isOffered == 0) return;
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  size_t size;
  CUmemGenericAllocationHandle storage;
  CUdeviceptr start;
  DRIVER(cuMemGetAllocationGranularity(&size, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  CHECK_EQ(cuMemCreate(&storage, size + 1, &properties, 0), CUDA_ERROR_INVALID_VALUE);
  DRIVER(cuMemCreate(&storage, size, &properties, 0));
  DRIVER(cuMemAddressReserve(&start, 2 * size, 0, 0, 0));
  DRIVER(cuMemMap(start, size, 0, storage, 0));
  CHECK_EQ(cuMemMap(start, size, 0, storage, 0), CUDA_ERROR_INVALID_VALUE);
  DRIVER(cuMemMap(start + size, size, 0, storage, 0));
  DRIVER(cuMemRelease(storage));
  CHECK_EQ(cuMemsetD8(start, 0, 1), CUDA_ERROR_INVALID_VALUE);
  CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  DRIVER(cuMemSetAccess(start, 2 * size, &access, 1));
  DRIVER(cuMemsetD16(start + size - 2, 9, 3));
  increment<<<1, 1>>>(reinterpret_cast<int*>(start));
  CHECK_EQ(valueAt(start + size), 0x0009000a);
  access.flags = CU_MEM_ACCESS_FLAGS_PROT_READ;
  DRIVER(cuMemSetAccess(start, size, &access, 1));
  CHECK_EQ(cuMemsetD8(start, 0, 1), CUDA_ERROR_INVALID_VALUE);
  CHECK_EQ(cuMemAddressFree(start, 2 * size), CUDA_ERROR_INVALID_VALUE);
  DRIVER(cuMemUnmap(start, 2 * size));
  DRIVER(cuMemAddressFree(start, 2 * size));
}

void checkMixing() {
  const Buffer<int> value(1);
  CUcontext current, primary;
  DRIVER(cuCtxGetCurrent(&current));
  DRIVER(cuDevicePrimaryCtxRetain(&primary, 0));
  CHECK(current == primary);
  DRIVER(cuDevicePrimaryCtxRelease(0));

  CUstream stream;
  CUfunction function;
  DRIVER(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  CU(cudaGetFuncBySymbol(&function, reinterpret_cast<void*>(increment)));
  int* pointer = value;
  void* arguments[] = {&pointer};
  DRIVER(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, arguments, nullptr));
  increment<<<1, 1, 0, stream>>>(value);
  CHECK_EQ(value.read()[0], 2);
  CU(cudaStreamDestroy(stream));
  CHECK_EQ(cuStreamQuery(stream), CUDA_ERROR_INVALID_HANDLE);
  CU(cudaGetLastError());
}

void checkLookUp() {
  void* found;
  CUdriverProcAddressQueryResult status;
  DRIVER(cuGetProcAddress("cuMemAlloc", &found, CUDA_VERSION, 0, &status));
  CHECK(found == reinterpret_cast<void*>(cuMemAlloc));
  DRIVER(cuGetProcAddress("cuMemAlloc", &found, 3000, 0, &status));
  CHECK(found != nullptr && found != reinterpret_cast<void*>(cuMemAlloc));
  CU(cudaGetDriverEntryPoint("cuMemcpyHtoD", &found, cudaEnableDefault));
  CHECK(found == reinterpret_cast<void*>(cuMemcpyHtoD));
  DRIVER(cuGetProcAddress("cuMemAllocAsync", &found, 11000, 0, &status));
  CHECK(found == nullptr && status == CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT);
  DRIVER(cuGetProcAddress("cuProfilerStart", &found, 4000, 0, &status));
  CHECK(found != nullptr && status == CU_GET_PROC_ADDRESS_SUCCESS);
  DRIVER(cuGetProcAddress("cuGraphicsGLRegisterBuffer", &found, 3000, 0, &status));
  CHECK(found != nullptr);
  DRIVER(cuGetProcAddress("cuAbsent", &found, CUDA_VERSION, 0, &status));
  CHECK(found == nullptr && status == CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
}

// The runtime looks a function up for its own release. CUDA 12.2 changed this one's parameters.
void checkRuntimeVersion() {
  int version;
  CU(cudaRuntimeGetVersion(&version));
#ifdef __aarch64__
  CHECK_EQ(version / 1000, CUDART_VERSION / 1000);  // The runtime there is newer than the headers
#else
  CHECK_EQ(version, CUDART_VERSION);
#endif
#if CUDART_VERSION < 13000
  void *found, *due;
  CU(cudaGetDriverEntryPoint("cuMemPrefetchAsync", &found, cudaEnableLegacyStream));
  DRIVER(cuGetProcAddress("cuMemPrefetchAsync", &due, version, 0, nullptr));
  CHECK(found == due);
#endif
}

// What a texture was made from can be read back.
void checkTextureDescriptions() {
  const Buffer<float2> texels(64);
  CUDA_RESOURCE_DESC resource{CU_RESOURCE_TYPE_LINEAR}, foundResource;
  resource.res.linear = {addressOf(texels.ptr), CU_AD_FORMAT_FLOAT, 2, 64 * sizeof(float2)};
  CUDA_TEXTURE_DESC sampling{}, foundSampling;
  sampling.flags = CU_TRSF_READ_AS_INTEGER;
  sampling.addressMode[0] = CU_TR_ADDRESS_MODE_BORDER;
  CUtexObject texture;
  DRIVER(cuTexObjectCreate(&texture, &resource, &sampling, nullptr));
  DRIVER(cuTexObjectGetResourceDesc(&foundResource, texture));
  DRIVER(cuTexObjectGetTextureDesc(&foundSampling, texture));
  CHECK_EQ(foundResource.res.linear.devPtr, addressOf(texels.ptr));
  CHECK_EQ(foundResource.res.linear.numChannels, 2u);
  CHECK_EQ(foundSampling.flags, sampling.flags);
  CHECK_EQ(foundSampling.addressMode[0], sampling.addressMode[0]);
}

// Copies the last two rows of one slice, each of two values.
void checkPeerCopy() {
  const Buffer<int> from({1, 2, 3, 4, 5, 6}), to(4);
  CUDA_MEMCPY3D_PEER copy{};  // NOLINT(bugprone-invalid-enum-default-initialization): set below
  DRIVER(cuCtxGetCurrent(&copy.srcContext));
  copy.dstContext = copy.srcContext;
  copy.srcMemoryType = copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
  copy.srcDevice = addressOf(from.ptr);
  copy.dstDevice = addressOf(to.ptr);
  copy.srcY = copy.Depth = 1;
  copy.WidthInBytes = copy.srcPitch = copy.dstPitch = 2 * sizeof(int);
  copy.Height = 2;
  DRIVER(cuMemcpy3DPeer(&copy));
  CHECK_EQ(to.read(), std::vector<int>({3, 4, 5, 6}));
}

// The list decides the device of a thread that has not chosen one.
void checkValidDevices() {
  std::thread([] {
    int list[] = {1, 2}, device;
    CHECK_EQ(cudaSetValidDevices(list, 2), cudaErrorInvalidDevice);
    CU(cudaSetValidDevices(list, 1));
    CU(cudaGetDevice(&device));
    CHECK_EQ(device, 1);
  }).join();
}

int main() {
  checkContexts();
  checkMixing();
  checkModules();
  checkArrays();
  checkVirtualMemory();
  checkLookUp();
  checkRuntimeVersion();
  checkTextureDescriptions();
  checkPeerCopy();
  checkValidDevices();
  return pass();
}
