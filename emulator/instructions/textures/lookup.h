#pragma once

#include "emulator/descriptor_use.h"
#include "emulator/instructions/textures/axis.h"
#include "emulator/instructions/textures/cube.h"
#include "emulator/instructions/textures/objects.h"

namespace ocelot::emulator {

/// The coordinates of a `tex` or `tld4` in one texture, for each lane and for any mipmap level.
/// Layers and the faces of cube maps are resolved to z slices here, which leaves a plain image to
/// be sampled.
class Lookup {
 public:
  /// Throws a KernelFault if the instruction's geometry does not match the texture.
  Lookup(const Issue& issue, const Texture& texture, LaneMask lanes)
      : issue_(issue),
        texture_(texture),
        lanes_(lanes),
        isIndexed_(issue.operation().type(1) == Type::S32) {
    const auto geometry = TextureGeometry::of(issue.operation().mnemonic);
    checkGeometry(geometry, *SetBits(lanes));
    // Programs often read a 2D image of one row as 1D, or a 1D image as 2D.
    dimensions_ = std::min<unsigned>(geometry.dimensions, texture.dimensions);
    const auto* layers = issue.source<uint32_t>(OperandName::Layer);
    const uint32_t lastLayer = layerCount(texture) - 1;
    for (unsigned each = 0; each < kWarpSize; ++each)
      slices_[each] = int32_t(std::min(layers[each], lastLayer));
    if (texture.isCube) projectOntoFaces();
  }

  const Texture& texture() const { return texture_; }
  /// The lanes whose results are wanted.
  LaneMask activeLanes() const { return lanes_; }
  unsigned dimensions() const { return dimensions_; }
  /// Whether the coordinates are integers, which are neither normalised nor filtered.
  bool isIndexed() const { return isIndexed_; }
  bool isNormalized() const {
    return texture_.isCube || (texture_.sampler.hasNormalizedCoordinates && !isIndexed_);
  }
  bool canFilter() const { return !isIndexed_ && texture_.readsFloats(); }

  const Indices& slices() const { return slices_; }
  const int32_t* indices(unsigned axis) const {
    return issue_.source<int32_t>(OperandName::Coordinate, axis);
  }
  const float* coordinates(unsigned axis) const {
    return texture_.isCube ? onFaces_[axis].data()
                           : issue_.source<float>(OperandName::Coordinate, axis);
  }
  bool hasOffsets() const {
    return std::ranges::any_of(
        issue_.operation().sourcesNamed(OperandName::TexelOffset),
        [](const kernel::Value& offset) { return !offset.isConstant || offset.payload != 0; });
  }
  const uint32_t* offsets(unsigned axis) const {
    return issue_.source<uint32_t>(OperandName::TexelOffset, axis);
  }

  /// How the coordinates of a `tex.grad` change from one pixel to the next, in x (0) or y (1).
  void findGradient(unsigned which, std::array<Lanes<float>, 3>& gradient) const {
    const Directions changes = directionsIn(OperandName::LevelOfDetail, 3 * which);
    if (!texture_.isCube) {
      for (unsigned axis = 0; axis < dimensions_; ++axis)
        std::copy_n(changes.components[axis], kWarpSize, gradient[axis].begin());
      return;
    }
    const Directions directions = directionsIn(OperandName::Coordinate);
    OCELOT_INDEPENDENT_LANES
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const int32_t face = faceOf(directions[lane]);
      const auto [s, t] =
          projectChange(toFaceFrame(face, directions[lane]), toFaceFrame(face, changes[lane]));
      gradient[0][lane] = s;
      gradient[1][lane] = t;
    }
  }

  void read(const Corners& corners, Texels& texels) const {
    if (DescriptorUse* use = DescriptorUse::wantedBy(issue_)) record(corners, *use);
    readTexels(texture_, corners, texels);
  }

 private:
  [[gnu::noinline]] void record(const Corners& corners, DescriptorUse& use) const {
    const unsigned together = corners.areInPairs ? 2 : 1;
    for (unsigned corner = 0; corner < corners.count; corner += together)
      for (const unsigned lane : SetBits(lanes_))
        if (!corners.mayBeOutside || corners.sides[corner][lane] >= 0)
          use.add(corners.start + corners.offsets[corner][lane],
                  together * texture_.format.bytes());
  }

  void checkGeometry(const TextureGeometry& geometry, unsigned lane) const {
    if (texture_.kind == Texture::Kind::Buffer && (!isIndexed_ || geometry.dimensions != 1))
      failOnGeometry(issue_, lane, "linear memory and needs `tex1Dfetch`");
    if (geometry.isCube != texture_.isCube)
      failOnGeometry(issue_, lane, texture_.isCube ? "a cube map" : "not a cube map");
    if (geometry.isLayered != texture_.isLayered)
      failOnGeometry(issue_, lane, texture_.isLayered ? "layered" : "not layered");
  }

  struct Directions {
    std::array<const float*, 3> components;

    Direction operator[](unsigned lane) const {
      return {components[0][lane], components[1][lane], components[2][lane]};
    }
  };

  Directions directionsIn(OperandName name, size_t first = 0) const {
    const auto along = [&](size_t axis) { return issue_.source<float>(name, first + axis); };
    return {{along(0), along(1), along(2)}};
  }

  void projectOntoFaces() {
    const Directions directions = directionsIn(OperandName::Coordinate);
    OCELOT_INDEPENDENT_LANES
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const Direction direction = directions[lane];
      const int32_t face = faceOf(direction);
      const auto [s, t] = project(toFaceFrame(face, direction));
      onFaces_[0][lane] = s;
      onFaces_[1][lane] = t;
      slices_[lane] = slices_[lane] * int32_t{kCubeFaces} + face;
    }
  }

  const Issue& issue_;
  const Texture& texture_;
  LaneMask lanes_;
  bool isIndexed_;
  unsigned dimensions_;
  Indices slices_;
  std::array<Lanes<float>, 2> onFaces_;
};

}  // namespace ocelot::emulator
