#include <fmt/core.h>

#include "ocelot/support/error.h"
#include "runtime/api/common/requests.h"
#include "runtime/api/driver/driver.h"

namespace ocelot::api {
namespace {

struct Format {
  CUarray_format format;
  cudaChannelFormatKind kind;
  int bits;
};

constexpr auto kFormats = std::to_array<Format>({
    {CU_AD_FORMAT_UNSIGNED_INT8, cudaChannelFormatKindUnsigned, 8},
    {CU_AD_FORMAT_UNSIGNED_INT16, cudaChannelFormatKindUnsigned, 16},
    {CU_AD_FORMAT_UNSIGNED_INT32, cudaChannelFormatKindUnsigned, 32},
    {CU_AD_FORMAT_SIGNED_INT8, cudaChannelFormatKindSigned, 8},
    {CU_AD_FORMAT_SIGNED_INT16, cudaChannelFormatKindSigned, 16},
    {CU_AD_FORMAT_SIGNED_INT32, cudaChannelFormatKindSigned, 32},
    {CU_AD_FORMAT_HALF, cudaChannelFormatKindFloat, 16},
    {CU_AD_FORMAT_FLOAT, cudaChannelFormatKindFloat, 32},
});

/// One side of a copy names its memory in one of three fields.
void* pointerOf(CUmemorytype type, const void* host, CUdeviceptr device) {
  require(type >= CU_MEMORYTYPE_HOST && type <= CU_MEMORYTYPE_UNIFIED);
  if (type == CU_MEMORYTYPE_ARRAY) return nullptr;
  return type == CU_MEMORYTYPE_HOST ? const_cast<void*>(host) : pointerAt(device);
}

cudaArray_t arrayIf(CUmemorytype type, CUarray array) {
  return type == CU_MEMORYTYPE_ARRAY ? arrayOf(array) : nullptr;
}

/// Converts the fields that `CUDA_MEMCPY2D` and `CUDA_MEMCPY3D` have in common.
template <class Description>
cudaMemcpy3DParms planarRequest(const Platform& platform, const Description& copy) {
  cudaMemcpy3DParms request =
      rowsRequest(pointerOf(copy.dstMemoryType, copy.dstHost, copy.dstDevice), copy.dstPitch,
                  pointerOf(copy.srcMemoryType, copy.srcHost, copy.srcDevice), copy.srcPitch,
                  {copy.WidthInBytes, copy.Height}, cudaMemcpyDefault);
  request.srcArray = arrayIf(copy.srcMemoryType, copy.srcArray);
  request.dstArray = arrayIf(copy.dstMemoryType, copy.dstArray);
  request.srcPos = {copy.srcXInBytes, copy.srcY, 0};
  request.dstPos = {copy.dstXInBytes, copy.dstY, 0};
  // The manual wants the offset to lie within the pitch, but programs such as Dr.Jit pass any.
  for (const auto& [rows, place] :
       {std::pair(&request.srcPtr, &request.srcPos), {&request.dstPtr, &request.dstPos}})
    if (rows->ptr != nullptr)
      rows->ptr = static_cast<std::byte*>(rows->ptr) + std::exchange(place->x, 0);
  return inTexels(platform, request);
}

}  // namespace

cudaChannelFormatDesc channelsOf(CUarray_format format, unsigned count) {
  const auto* found = std::ranges::find(kFormats, format, &Format::format);
  require(count == 1 || count == 2 || count == 4);
  if (found == kFormats.end())
    throw UnsupportedError(fmt::format("array format {:#x} is not implemented", int{format}));
  const int bits = found->bits;
  return {bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 2 ? bits : 0, found->kind};
}

CUarray_format formatOf(const cudaChannelFormatDesc& channels) {
  for (const auto& [format, kind, bits] : kFormats)
    if (kind == channels.f && bits == channels.x) return format;
  throw UnsupportedError("the driver API's normalised array formats are not implemented");
}

cudaMemcpy3DParms requestOf(const Platform& platform, const CUDA_MEMCPY2D& copy) {
  return planarRequest(platform, copy);
}

cudaMemcpy3DParms requestOf(const Platform& platform, const CUDA_MEMCPY3D& copy) {
  require(copy.srcLOD == 0 && copy.dstLOD == 0);
  cudaMemcpy3DParms request = planarRequest(platform, copy);
  request.srcPos.z = copy.srcZ;
  request.dstPos.z = copy.dstZ;
  request.srcPtr.ysize = copy.srcHeight;
  request.dstPtr.ysize = copy.dstHeight;
  request.extent.depth = copy.Depth;
  return request;
}

CUDA_MEMCPY3D descriptionOf(const Platform& platform, const Copy& copy) {
  const auto typeOf = [&](cudaArray_t array, const void* pointer) {
    if (array != nullptr) return CU_MEMORYTYPE_ARRAY;
    const std::optional<Allocation> allocation = platform.memory.find(pointer);
    return !allocation || allocation->isOnHost() ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
  };
  auto [fromArray, fromPosition, from, toArray, toPosition, to, extent, kind] = copy.request;
  const size_t texel = copy.extent.width / std::max<size_t>(extent.width, 1);
  return {.srcXInBytes = fromPosition.x * (fromArray != nullptr ? texel : 1),
          .srcY = fromPosition.y,
          .srcZ = fromPosition.z,
          .srcLOD = 0,
          .srcMemoryType = typeOf(fromArray, from.ptr),
          .srcHost = from.ptr,
          .srcDevice = addressOf(from.ptr),
          .srcArray = reinterpret_cast<CUarray>(fromArray),
          .reserved0 = nullptr,
          .srcPitch = from.pitch,
          .srcHeight = from.ysize,
          .dstXInBytes = toPosition.x * (toArray != nullptr ? texel : 1),
          .dstY = toPosition.y,
          .dstZ = toPosition.z,
          .dstLOD = 0,
          .dstMemoryType = typeOf(toArray, to.ptr),
          .dstHost = to.ptr,
          .dstDevice = addressOf(to.ptr),
          .dstArray = reinterpret_cast<CUarray>(toArray),
          .reserved1 = nullptr,
          .dstPitch = to.pitch,
          .dstHeight = to.ysize,
          .WidthInBytes = copy.extent.width,
          .Height = extent.height,
          .Depth = extent.depth};
}

}  // namespace ocelot::api
