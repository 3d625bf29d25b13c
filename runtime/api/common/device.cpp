#include <dlfcn.h>
#include <fmt/core.h>

#include "ocelot/support/device_identity.h"
#include "runtime/api/entry.h"

using namespace ocelot::api;

namespace {

ocelot::PciAddress pciAddressOf(const Platform& platform, int device) {
  const cudaDeviceProp properties = platform.properties.of(device);
  return {unsigned(properties.pciDomainID), unsigned(properties.pciBusID),
          unsigned(properties.pciDeviceID)};
}

/// NVIDIA Warp loads PTX only if the driver is as new as the toolkit that built Warp. Otherwise it
/// makes machine code, with a static compiler whose PTX cannot be kept. So Warp is told that
/// version.
int driverVersionFor(const void* caller) {
  Dl_info place{};
  void* library =
      ::dladdr(caller, &place) != 0 ? ::dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  int version = CUDART_VERSION;
  if (library != nullptr) {
    if (void* toolkitVersion = ::dlsym(library, "wp_cuda_toolkit_version"))
      version = std::max(version, reinterpret_cast<int (*)()>(toolkitVersion)());
    ::dlclose(library);
  }
  ::dlerror();  // NOLINT(concurrency-mt-unsafe): the program must not find our failure there
  return version;
}

}  // namespace

cudaError_t cudaDriverGetVersion(int* driverVersion) {
  const void* caller = __builtin_return_address(0);
  return runApiCall([&] { out(driverVersion) = driverVersionFor(caller); });
}

cudaError_t cudaGetDeviceCount(int* count) {
  setIfWanted(count, 0);  // Many programs ignore cudaErrorNoDevice, and look only at the count
  return withPlatform([&](Platform& platform) { out(count) = platform.properties.deviceCount(); });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attr, int device) {
  return withPlatform(
      [&](Platform& platform) { out(value) = platform.properties.attributeOf(device, attr); });
}

cudaError_t cudaDeviceGetPCIBusId(char* pciBusId, int len, int device) {
  return withPlatform([&](Platform& platform) {
    require(pciBusId != nullptr && len > 0);
    const ocelot::PciAddress address = pciAddressOf(platform, device);
    const std::string text =
        fmt::format("{:04x}:{:02x}:{:02x}.0", address.domain, address.bus, address.device);
    pciBusId[text.copy(pciBusId, size_t(len) - 1)] = '\0';
  });
}

cudaError_t cudaDeviceGetByPCIBusId(int* device, const char* pciBusId) {
  return withPlatform([&](Platform& platform) {
    const auto wanted = ocelot::PciAddress::parse(&in(pciBusId));
    require(wanted.has_value());
    int found = 0;  // Asking past the last device throws
    while (pciAddressOf(platform, found) != wanted) ++found;
    out(device) = found;
  });
}

cudaError_t cudaDeviceCanAccessPeer(int* canAccessPeer, int device, int peerDevice) {
  return withPlatform([&](Platform& platform) {
    platform.properties.requireDevice(device);
    platform.properties.requireDevice(peerDevice);
    out(canAccessPeer) = device != peerDevice ? 1 : 0;
  });
}

cudaError_t cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr attr, int srcDevice,
                                      int dstDevice) {
  return withPlatform([&](Platform& platform) {
    platform.properties.requireDevice(srcDevice);
    platform.properties.requireDevice(dstDevice);
    require(srcDevice != dstDevice, cudaErrorInvalidDevice);
    require(attr >= cudaDevP2PAttrPerformanceRank &&
            attr <= cudaDevP2PAttrOnlyPartialNativeAtomicSupported);
    out(value) =
        attr >= cudaDevP2PAttrAccessSupported && attr <= cudaDevP2PAttrCudaArrayAccessSupported ? 1
                                                                                                : 0;
  });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return withContext([&](Context& context) {
    require((flags & ~unsigned{cudaDeviceMask}) == 0);
    context.flags = flags | cudaDeviceMapHost;
  });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return runApiCall([&] { out(flags) = currentContext().flags; });
}

cudaError_t cudaDeviceSynchronize() {
  return withContext([](Context& context, Platform& platform) {
    platform.captures.forbidUse(context);
    context.synchronize();
  });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return withContext([&](Context& context) { context.setLimit(limit, value); });
}

cudaError_t cudaDeviceGetLimit(size_t* pValue, cudaLimit limit) {
  return withContext([&](Context& context) { out(pValue) = context.limit(limit); });
}

// The manual makes these preferences do nothing on a device whose caches and banks are fixed.
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache cacheConfig) {
  return withContext([&](Context&) { require(cacheConfig <= cudaFuncCachePreferEqual); });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* pCacheConfig) {
  return withContext([&](Context&) { out(pCacheConfig) = cudaFuncCachePreferNone; });
}

cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig config) {
  return withContext([&](Context&) { require(config <= cudaSharedMemBankSizeEightByte); });
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* pConfig) {
  return withContext([&](Context&) { out(pConfig) = cudaSharedMemBankSizeFourByte; });
}

// A CPU's cache has no persisting lines to reset.
cudaError_t cudaCtxResetPersistingL2Cache() {
  return withContext([](Context&) {});
}

// The profiler control calls do nothing. Not every toolkit has the header that declares them.
extern "C" cudaError_t cudaProfilerStart() { return cudaSuccess; }
extern "C" cudaError_t cudaProfilerStop() { return cudaSuccess; }
