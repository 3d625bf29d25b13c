#include "runtime/devices/bound_textures.h"

#include <cstring>

#include "emulator/texture.h"

namespace ocelot::runtime {
namespace {

using emulator::Texture;
using passes::ImageView;
using passes::SamplerKind;

/// Only a filter has formulas that depend on it.
passes::Outside outsideAlong(unsigned axis, const emulator::Sampler& sampler) {
  using enum emulator::Sampler::Addressing;
  using enum passes::Outside;
  if (!sampler.isLinear) return Other;
  if (sampler.addressing[axis] == Border)
    return std::bit_cast<std::array<uint32_t, 4>>(sampler.border) == std::array<uint32_t, 4>{}
               ? Zeros
               : Other;
  // Only normalised coordinates wrap or mirror.
  return sampler.addressing[axis] == Clamp || !sampler.hasNormalizedCoordinates ? NearestTexel
                                                                                : Other;
}

SamplerKind kindOf(const Texture& texture) {
  const bool isSurface = texture.kind == Texture::Kind::Surface;
  return {.object = texture.kind,
          // To a surface's instructions, the faces of a cube are layers.
          .geometry = {texture.dimensions, texture.isLayered || (isSurface && texture.isCube),
                       texture.isCube && !isSurface},
          .format = texture.format,
          .readsFloats = texture.readsFloats(),
          .isLinear = texture.sampler.isLinear,
          .hasNormalizedCoordinates = texture.sampler.hasNormalizedCoordinates,
          .hasOneLevel = texture.levels.size() == 1,
          .outside = {outsideAlong(0, texture.sampler), outsideAlong(1, texture.sampler),
                      outsideAlong(2, texture.sampler)}};
}

/// Empty if the image does not meet the conditions of ImageView.
std::optional<ImageView> viewOf(uint64_t handle, const Texture& texture) {
  const emulator::Image& image = texture.levels[0];
  const size_t unit = texture.kind == Texture::Kind::Surface ? 1 : texture.format.bytes();
  const auto [width, height, depth] = image.size;
  const size_t rowSize = width * texture.format.bytes();
  if (texture.bytesSpannedBy(image) / unit > INT32_MAX ||
      (image.rowPitch | image.slicePitch) % unit != 0 ||
      (texture.kind == Texture::Kind::Image &&
       std::ranges::max(image.size) > ImageView::kLongestAxis))
    return std::nullopt;
  return ImageView{handle,
                   reinterpret_cast<uintptr_t>(image.data),
                   {uint32_t(rowSize / unit), height, depth},
                   {uint32_t(image.rowPitch / unit), uint32_t(image.slicePitch / unit)}};
}

}  // namespace

BoundTextures::BoundTextures(const std::set<analysis::FixedPlace>& handles,
                             const emulator::Launch& launch, uint32_t parameterSize) {
  for (const analysis::FixedPlace& place : handles) {
    const std::byte* base = place.base == kernel::Input::DataBase ? launch.data : launch.parameters;
    uint64_t handle = 0;
    std::memcpy(&handle, base + place.offset, sizeof handle);
    const Texture* texture = launch.host->texture(handle);
    if (texture == nullptr || texture->sampler.isSrgb) continue;
    const std::optional<ImageView> view = viewOf(handle, *texture);
    if (!view) continue;
    if (kinds.empty() && parameterSize != 0) store(0, launch.parameters, parameterSize);
    store(passes::offsetOfView(parameterSize, kinds.size()), &*view, sizeof *view);
    kinds.emplace(place, kindOf(*texture));
  }
}

void BoundTextures::store(size_t offset, const void* bytes, size_t size) {
  chunks_.resize(alignUp(offset + size, sizeof(Chunk)) / sizeof(Chunk));
  std::memcpy(reinterpret_cast<std::byte*>(chunks_.data()) + offset, bytes, size);
}

}  // namespace ocelot::runtime
