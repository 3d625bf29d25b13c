#include "runtime/devices/gpu/gpu_textures.h"

#include <set>

#include "instrument/gpu/standalone.h"

namespace ocelot::runtime {
namespace {

using emulator::Texture;
using State = ArrayMirror::State;

CUDA_RESOURCE_DESC linearResourceOf(const Texture& texture) {
  const emulator::Image& image = texture.levels[0];
  const CUarray_format format = driverFormatOf(texture.format);
  CUDA_RESOURCE_DESC resource{};
  if (texture.kind == Texture::Kind::Buffer) {
    resource.resType = CU_RESOURCE_TYPE_LINEAR;
    resource.res.linear = {onDevice(image.data), format, texture.format.channels, image.rowPitch};
  } else {
    resource.resType = CU_RESOURCE_TYPE_PITCH2D;
    resource.res.pitch2D = {onDevice(image.data), format,        texture.format.channels,
                            image.size[0],        image.size[1], image.rowPitch};
  }
  return resource;
}

CUDA_TEXTURE_DESC samplingOf(const Texture& texture) {
  const emulator::Sampler& sampler = texture.sampler;
  const auto filter = [](bool isLinear) {
    return isLinear ? CU_TR_FILTER_MODE_LINEAR : CU_TR_FILTER_MODE_POINT;
  };
  const auto flag = [](bool isSet, unsigned bit) { return isSet ? bit : 0; };
  CUDA_TEXTURE_DESC sampling{};
  for (unsigned axis = 0; axis < 3; ++axis)
    sampling.addressMode[axis] = CUaddress_mode(sampler.addressing[axis]);
  sampling.filterMode = filter(sampler.isLinear);
  sampling.mipmapFilterMode = filter(sampler.isLinearBetweenLevels);
  sampling.flags = flag(!sampler.readsNormalized, CU_TRSF_READ_AS_INTEGER) |
                   flag(sampler.hasNormalizedCoordinates, CU_TRSF_NORMALIZED_COORDINATES) |
                   flag(sampler.isSrgb, CU_TRSF_SRGB) |
                   flag(sampler.isSeamless && texture.isCube, CU_TRSF_SEAMLESS_CUBEMAP);
  sampling.mipmapLevelBias = sampler.levelBias;
  sampling.minMipmapLevelClamp = sampler.lowestLevel;
  sampling.maxMipmapLevelClamp = sampler.highestLevel;
  std::ranges::copy(sampler.border, std::begin(sampling.borderColor));
  return sampling;
}

}  // namespace

CUdeviceptr GpuTextures::table() {
  if (table_ == 0)
    driver_.cuMemAlloc(&table_, instrument::Standalone::kTextureSlots * sizeof(uint64_t));
  return table_;
}

// Surfaces on one array must share a mirror, or collecting one would undo the other's writes.
std::shared_ptr<ArrayMirror> GpuTextures::mirrorFor(const Texture& texture, ArrayTraits traits) {
  for (const auto& [handle, twin] : twins_)
    if (twin.mirror && twin.mirror->serves(texture, traits)) return twin.mirror;
  return std::make_shared<ArrayMirror>(driver_, texture, traits);
}

void GpuTextures::add(uint64_t handle, const Texture& texture, std::optional<ArrayTraits> array) {
  const std::scoped_lock lock(mutex_);
  const bool isSurface = texture.kind == Texture::Kind::Surface;
  if (array && isSurface) array->flags |= CUDA_ARRAY3D_SURFACE_LDST;
  const auto mirror = array ? mirrorFor(texture, *array) : nullptr;
  const CUDA_RESOURCE_DESC resource = mirror ? mirror->resource() : linearResourceOf(texture);
  const CUDA_TEXTURE_DESC sampling = samplingOf(texture);
  CUtexObject theirs = 0;
  if (isSurface) {
    driver_.cuSurfObjectCreate(&theirs, &resource);
  } else {
    driver_.cuTexObjectCreate(&theirs, &resource, &sampling, nullptr);
  }
  twins_[handle] = {theirs, isSurface, mirror};
  const Driver::Stream stream(driver_);
  driver_.cuMemcpyAsync(table() + handle * sizeof theirs, onDevice(&theirs), sizeof theirs,
                        stream.handle());
  stream.wait();
}

void GpuTextures::remove(uint64_t handle) {
  const std::scoped_lock lock(mutex_);
  if (const auto entry = twins_.extract(handle))
    (entry.mapped().isSurface ? driver_.cuSurfObjectDestroy : driver_.cuTexObjectDestroy)
        .attempt(entry.mapped().handle);
}

CUdeviceptr GpuTextures::prepare() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [handle, twin] : twins_) {
    if (!twin.mirror || twin.mirror->state != State::Stale) continue;
    twin.mirror->upload();
    twin.mirror->state = State::Current;
  }
  return table();
}

void GpuTextures::collectSurfaces() {
  const std::scoped_lock lock(mutex_);
  std::set<ArrayMirror*> written;
  for (const auto& [handle, twin] : twins_)
    if (twin.isSurface && twin.mirror->state == State::Current) written.insert(twin.mirror.get());
  for (ArrayMirror* mirror : written) {
    mirror->download();
    demote(mirror->finestLevel(), State::Stale);
    mirror->state = State::Current;
  }
}

bool GpuTextures::demote(std::span<const std::byte> memory, State state) {
  bool isMirrored = false;
  for (const auto& [handle, twin] : twins_) {
    if (!twin.mirror || twin.mirror->state == State::Orphaned || !twin.mirror->overlaps(memory))
      continue;
    twin.mirror->state = state;
    isMirrored = true;
  }
  return isMirrored;
}

void GpuTextures::update(std::span<const std::byte> memory, const std::function<void()>& write) {
  std::unique_lock lock(mutex_);
  if (demote(memory, State::Stale)) return write();
  lock.unlock();
  write();
  lock.lock();
  demote(memory, State::Stale);  // An object may have been made and used meanwhile
}

void GpuTextures::invalidate() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [handle, twin] : twins_)
    if (twin.mirror && twin.mirror->state == State::Current) twin.mirror->state = State::Stale;
}

void GpuTextures::forget(std::span<const std::byte> memory) {
  const std::scoped_lock lock(mutex_);
  demote(memory, State::Orphaned);
}

}  // namespace ocelot::runtime
