#include <cstring>

#include "runtime/api/entry.h"

using namespace ocelot::api;

namespace {

/// The size of the part of a structure that CUDA 12 and 13 have in common. All that CUDA 13 adds is
/// reserved.
template <class T>
constexpr size_t kCommonSize = 0;
template <>
constexpr size_t kCommonSize<cudaResourceDesc> =
    offsetof(cudaResourceDesc, res) + sizeof(cudaResourceDesc{}.res.pitch2D);
template <>
constexpr size_t kCommonSize<cudaResourceViewDesc> = offsetof(cudaResourceViewDesc, reserved);

template <class T>
T readCommonPart(const T* from) {
  T copy{};
  require(from != nullptr);
  std::memcpy(&copy, from, kCommonSize<T>);
  return copy;
}

template <class T>
void writeCommonPart(T* to, const T& value) {
  require(to != nullptr);
  std::memcpy(to, &value, kCommonSize<T>);
}

}  // namespace

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* pTexObject,
                                    const cudaResourceDesc* pResDesc,
                                    const cudaTextureDesc* pTexDesc,
                                    const cudaResourceViewDesc* pResViewDesc) {
  return withContext([&](Context& context, Platform& platform) {
    require(pTexObject != nullptr);
    *pTexObject = platform.textures.addTexture(
        context, readCommonPart(pResDesc), in(pTexDesc),
        pResViewDesc != nullptr ? std::optional(readCommonPart(pResViewDesc)) : std::nullopt);
  });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* pSurfObject,
                                    const cudaResourceDesc* pResDesc) {
  return withContext([&](Context& context, Platform& platform) {
    require(pSurfObject != nullptr);
    *pSurfObject = platform.textures.addSurface(context, readCommonPart(pResDesc));
  });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texObject) {
  return withPlatform([&](Platform& platform) { platform.textures.remove(texObject, false); });
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surfObject) {
  return withPlatform([&](Platform& platform) { platform.textures.remove(surfObject, true); });
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* pResDesc,
                                             cudaTextureObject_t texObject) {
  return withPlatform([&](Platform& platform) {
    writeCommonPart(pResDesc, platform.textures.find(texObject, false).resource);
  });
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* pResDesc,
                                             cudaSurfaceObject_t surfObject) {
  return withPlatform([&](Platform& platform) {
    writeCommonPart(pResDesc, platform.textures.find(surfObject, true).resource);
  });
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* pTexDesc,
                                            cudaTextureObject_t texObject) {
  return withPlatform([&](Platform& platform) {
    out(pTexDesc) = platform.textures.find(texObject, false).sampling;
  });
}

cudaError_t cudaGetTextureObjectResourceViewDesc(cudaResourceViewDesc* pResViewDesc,
                                                 cudaTextureObject_t texObject) {
  return withPlatform([&](Platform& platform) {
    const auto view = platform.textures.find(texObject, false).view;
    if (!view) throw CudaError(cudaErrorInvalidValue);
    writeCommonPart(pResViewDesc, *view);
  });
}

cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t* maxWidthInElements,
                                                 const cudaChannelFormatDesc* fmtDesc, int device) {
  return withPlatform([&](Platform& platform) {
    platform.properties.requireDevice(device);
    texelFormatOf(in(fmtDesc));
    out(maxWidthInElements) = texture_limits::kBuffer;
  });
}
