#include "runtime/core/textures/texture_objects.h"

#include "instrument/gpu/standalone.h"
#include "runtime/core/textures/texture_description.h"
#include "runtime/devices/gpu/gpu.h"

namespace ocelot::runtime {
namespace {

std::optional<ArrayTraits> arrayBehind(const Arrays& arrays, const cudaResourceDesc& resource) {
  if (resource.resType == cudaResourceTypeMipmappedArray) return ArrayTraits{true};
  if (resource.resType != cudaResourceTypeArray) return std::nullopt;
  const unsigned flags = arrays.find(resource.res.array.array)->shape.flags;
  return ArrayTraits{false, flags & (cudaArraySurfaceLoadStore | cudaArrayTextureGather)};
}

}  // namespace

TextureObjects::TextureObjects(const Memory& memory, const Arrays& arrays)
    : memory_(memory), arrays_(arrays), slots_(kCapacity * sizeof(void*)) {
  static_assert(kCapacity == instrument::StandaloneModule::kTextureSlots);
  slots_.open(0, slots_.size());
}

uint64_t TextureObjects::addTexture(Context& context, const cudaResourceDesc& resource,
                                    const cudaTextureDesc& sampling,
                                    const std::optional<cudaResourceViewDesc>& view) {
  return add({&context, resource, sampling, view,
              describeTexture(memory_, arrays_, resource, sampling, view)});
}

uint64_t TextureObjects::addSurface(Context& context, const cudaResourceDesc& resource) {
  return add({.owner = &context,
              .resource = resource,
              .described = describeSurface(memory_, arrays_, resource)});
}

uint64_t TextureObjects::add(TextureObject object) {
  const std::scoped_lock lock(mutex_);
  recycle();
  const auto handle = handles_.allocate(1, 1);
  if (!handle) throw CudaError(cudaErrorMemoryAllocation);
  if (Gpu* gpu = memory_.gpu)
    gpu->textures.add(*handle, object.described, arrayBehind(arrays_, object.resource));
  const TextureObject& added = objects_.emplace(*handle, std::move(object)).first->second;
  slot(*handle).store(&added.described, std::memory_order_release);
  return *handle;
}

TextureObjects::Objects::iterator TextureObjects::locate(uint64_t handle, bool isSurface) {
  const auto found = objects_.find(handle);
  require(found != objects_.end() && found->second.isSurface() == isSurface);
  return found;
}

TextureObject TextureObjects::find(uint64_t handle, bool isSurface) {
  const std::scoped_lock lock(mutex_);
  return locate(handle, isSurface)->second;
}

void TextureObjects::remove(uint64_t handle, bool isSurface) {
  const std::scoped_lock lock(mutex_);
  if (!objects_.contains(handle)) return;
  const auto found = locate(handle, isSurface);
  std::vector<Marker> users = found->second.owner->streams.allPending();
  removed_.push_back({objects_.extract(found), std::move(users)});
  recycle();
}

void TextureObjects::removeAllOf(const Context& owner) {
  const std::scoped_lock lock(mutex_);
  for (auto next = objects_.begin(); next != objects_.end();)
    if (const auto each = next++; each->second.owner == &owner)
      removed_.push_back({objects_.extract(each), {}});
  recycle();
}

void TextureObjects::recycle() {
  while (!removed_.empty() && std::ranges::all_of(removed_.front().users, &Marker::isReached)) {
    const uint64_t handle = removed_.front().entry.key();
    slot(handle).store(nullptr, std::memory_order_release);
    if (Gpu* gpu = memory_.gpu) gpu->textures.remove(handle);
    handles_.release(handle, 1);
    removed_.pop_front();
  }
}

}  // namespace ocelot::runtime
