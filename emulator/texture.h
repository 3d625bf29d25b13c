#pragma once

// What the runtime tells a kernel about a texture or surface object.

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "ocelot/kernel/texel_format.h"
#include "ocelot/kernel/texture_geometry.h"

namespace ocelot::emulator {

using kernel::TexelFormat;

/// One mipmap level: a 3D array of texels. Each layer, and each face of a cube map, is one z slice.
struct Image {
  std::byte* data = nullptr;
  std::array<uint32_t, 3> size{1, 1, 1};
  size_t rowPitch = 0;
  size_t slicePitch = 0;
};

/// How a texture is addressed and filtered; the fields follow `cudaTextureDesc`.
struct Sampler {
  enum class Addressing : uint8_t { Wrap, Clamp, Mirror, Border };

  std::array<Addressing, 3> addressing{};
  bool isLinear = false;
  bool isLinearBetweenLevels = false;
  bool hasNormalizedCoordinates = false;
  bool readsNormalized = false;  ///< Integers of 8 and 16 bits become floats in [0, 1] or [-1, 1]
  bool isSrgb = false;
  bool isSeamless = false;  ///< Filtering crosses the edges of a cube's faces
  std::array<float, 4> border{};
  float levelBias = 0;
  float lowestLevel = 0;
  float highestLevel = 0;
};

struct Texture {
  using Kind = kernel::ImageKind;

  Kind kind = Kind::Image;
  TexelFormat format;
  uint8_t dimensions = 1;  ///< Not counting layers; 2 for a cube
  bool isLayered = false;
  bool isCube = false;
  std::vector<Image> levels;  ///< At least one, the finest first
  Sampler sampler;

  size_t bytesSpannedBy(const Image& image) const {
    const auto [width, height, depth] = image.size;
    return format.bytes() * width + image.rowPitch * (height - 1) + image.slicePitch * (depth - 1);
  }
  bool readsFloats() const {
    return format.kind == TexelFormat::Kind::Float ||
           (sampler.readsNormalized && format.channelBytes < 4);
  }
};

}  // namespace ocelot::emulator
