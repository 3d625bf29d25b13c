#pragma once

#include "emulator/instructions/textures/lookup.h"

namespace ocelot::emulator {

/// The texels of one level that a lookup touches: for each lane the nearest, or the corners of a
/// box around the coordinates. Bit n of a corner's number chooses the far side along axis n.
class Footprint {
 public:
  enum class Extent : uint8_t { Nearest, Box };

  Footprint(const Lookup& lookup, const Image& image, Extent extent)
      : lookup_(lookup),
        image_(image),
        crossesEdges_(extent == Extent::Box && lookup.texture().isCube &&
                      lookup.texture().sampler.isSeamless && lookup.texture().sampler.isLinear),
        isCopied_(!canBeReadInPlace(lookup.texture(), image)) {
    for (unsigned axis = 0; axis < lookup.dimensions(); ++axis) findIndicesAlong(axis, extent);
  }

  /// Reads one corner in every lane. With `Extent::Nearest` there is only corner 0.
  void read(unsigned corner, Texels& texels) {
    begin(false, false);
    locate(corner);
    lookup_.read(corners_, texels);
  }

  /// Filters the box linearly. The products of weights are exact. At texel centres, the far sides
  /// have no weight in any lane, and are not read.
  void filter(Texels& texels) {
    std::array<Weights, 3> nearWeights;
    unsigned weightedAxes = 0;
    for (unsigned axis = 0; axis < lookup_.dimensions(); ++axis) {
      uint32_t anyWeight = 0;
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        nearWeights[axis][lane] = 1 - farWeights_[axis][lane];
        anyWeight |= asBits(farWeights_[axis][lane]);
      }
      weightedAxes |= (anyWeight != 0 ? 1U : 0U) << axis;
    }
    begin(true, (weightedAxes & 1) != 0 && areColumnsAdjacent());
    for (unsigned corner = 0; corner <= weightedAxes; ++corner) {
      if ((corner & ~weightedAxes) != 0) continue;
      std::array factors{&kOnes, &kOnes, &kOnes};
      for (const unsigned axis : SetBits(weightedAxes))
        factors[axis] = (corner >> axis & 1) != 0 ? &farWeights_[axis] : &nearWeights[axis];
      Weights& weights = corners_.weights[corners_.count];
      OCELOT_INDEPENDENT_LANES
      for (unsigned lane = 0; lane < kWarpSize; ++lane)
        weights[lane] = (*factors[0])[lane] * (*factors[1])[lane] * (*factors[2])[lane];
      locate(corner);
    }
    lookup_.read(corners_, texels);
  }

 private:
  static constexpr size_t kMaxTexelSize = 16;
  static constexpr Indices kZeros{};
  static constexpr Weights kOnes = [] {
    Weights ones{};
    ones.fill(1);
    return ones;
  }();

  void begin(bool areWeighted, bool areInPairs) {
    corners_.start = isCopied_ ? copies_.data() : image_.data;
    corners_.count = 0;
    corners_.areWeighted = areWeighted;
    corners_.areInPairs = areInPairs;
    corners_.mayBeOutside = isAnyOutside_;
  }

  bool areColumnsAdjacent() const {
    uint32_t differences = 0;
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      differences |= (uint32_t(sides_[0][0][lane]) + 1) ^ uint32_t(sides_[0][1][lane]);
    return !crossesEdges_ && !isAnyOutside_ && !isCopied_ && differences == 0 &&
           lookup_.texture().format.bytes() <= kMaxPairedTexelSize;
  }

  /// Appends a corner to `corners_`.
  void locate(unsigned corner) {
    const unsigned position = corners_.count++;
    if (corners_.areInPairs && position % 2 != 0) return;
    std::array indices{&kZeros, &kZeros, &lookup_.slices()};
    for (unsigned axis = 0; axis < lookup_.dimensions(); ++axis)
      indices[axis] = &sides_[axis][corner >> axis & 1];
    std::array<Indices, 3> folded;
    if (crossesEdges_) {
      fold(*indices[0], *indices[1], folded);
      for (unsigned axis = 0; axis < 3; ++axis) indices[axis] = &folded[axis];
    }
    const Indices& x = *indices[0];
    const Indices& y = *indices[1];
    const Indices& z = *indices[2];
    const auto bytes = uint32_t(lookup_.texture().format.bytes());
    const auto rowPitch = uint32_t(image_.rowPitch);
    const auto slicePitch = uint32_t(image_.slicePitch);
    OCELOT_INDEPENDENT_LANES
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const int32_t side = x[lane] | y[lane] | z[lane];
      const uint32_t offset =
          uint32_t(x[lane]) * bytes + uint32_t(y[lane]) * rowPitch + uint32_t(z[lane]) * slicePitch;
      corners_.sides[position][lane] = side;
      corners_.offsets[position][lane] = side < 0 ? 0 : offset;
    }
    if (isCopied_) copyTexels(position, x, y, z);
  }

  [[gnu::noinline]] void copyTexels(unsigned position, const Indices& x, const Indices& y,
                                    const Indices& z) {
    const size_t bytes = lookup_.texture().format.bytes();
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const auto offset = uint32_t((position * kWarpSize + lane) * kMaxTexelSize);
      corners_.offsets[position][lane] = offset;
      std::memset(&copies_[offset], 0, kMaxTexelSize);
      if (corners_.sides[position][lane] < 0) continue;
      std::memcpy(&copies_[offset],
                  image_.data + size_t(x[lane]) * bytes + size_t(y[lane]) * image_.rowPitch +
                      size_t(z[lane]) * image_.slicePitch,
                  bytes);
    }
  }

  Sampler::Addressing addressingAlong(unsigned axis) const {
    const Texture& texture = lookup_.texture();
    if (texture.kind == Texture::Kind::Buffer) return Sampler::Addressing::Border;
    if (texture.isCube && texture.sampler.isSeamless) return Sampler::Addressing::Clamp;
    return texture.sampler.addressing[axis];
  }

  void findIndicesAlong(unsigned axis, Extent extent) {
    const Axis line(image_.size[axis], addressingAlong(axis), lookup_.isNormalized());
    auto& [near, far] = sides_[axis];
    const int32_t* unshifted = near.data();
    if (lookup_.isIndexed()) {
      unshifted = lookup_.indices(axis);
    } else if (extent == Extent::Nearest) {
      line.findNearest(lookup_.coordinates(axis), near);
    } else {
      line.findAround(lookup_.coordinates(axis), near, farWeights_[axis]);
    }
    const uint32_t* offsets = lookup_.offsets(axis);
    OCELOT_INDEPENDENT_LANES
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      near[lane] = int32_t(uint32_t(unshifted[lane]) + offsets[lane]);
    if (extent == Extent::Box) {
      for (unsigned lane = 0; lane < kWarpSize; ++lane)
        far[lane] = int32_t(uint32_t(near[lane]) + 1);
      if (crossesEdges_) return;
      isAnyOutside_ |= line.applyAddressMode(far);
    }
    isAnyOutside_ |= line.applyAddressMode(near);
  }

  void fold(const Indices& x, const Indices& y, std::array<Indices, 3>& folded) const {
    const uint32_t size = image_.size[0];
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const int32_t slice = lookup_.slices()[lane];
      const int32_t face = slice % int32_t{kCubeFaces};
      const CubeTexel texel = foldOntoCube({x[lane], y[lane], face}, size);
      folded[0][lane] = texel.x;
      folded[1][lane] = texel.y;
      folded[2][lane] = slice - face + texel.face;
    }
  }

  const Lookup& lookup_;
  const Image& image_;
  bool crossesEdges_;
  bool isCopied_;  ///< Whether texels are read from `copies_`, and not from the image
  bool isAnyOutside_ = false;
  std::array<std::array<Indices, 2>, 3> sides_;
  std::array<Weights, 3> farWeights_;
  Corners corners_;
  std::array<std::byte, kMaxTexelSize * kWarpSize * Corners::kMaxCount> copies_;
};

}  // namespace ocelot::emulator
