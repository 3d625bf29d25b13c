#pragma once

// From coordinates to the indices of texels, along one axis. Any input gives a valid index, so
// these loops need not care which lanes are active.

#include <cmath>

#include "emulator/instructions/textures/texels.h"

namespace ocelot::emulator {

/// A position between two texels, or two mipmap levels. As on a GPU, the weight has 8 fractional
/// bits.
struct FilterPosition {
  int32_t first;
  float weightOfNext;

  static FilterPosition at(float position) {
    const float whole = std::floor(position);
    const auto steps = (int32_t((position - whole) * 512) + 1) >> 1;  // Rounds to nearest
    return {int32_t(whole) + (steps >> 8), float(steps & 255) / 256};
  }
};

class Axis {
 public:
  using Addressing = Sampler::Addressing;

  /// Only normalised coordinates can wrap or mirror; others are clamped instead.
  Axis(uint32_t size, Addressing addressing, bool isNormalized)
      : size_(int32_t(size)),
        addressing_(isNormalized || addressing == Addressing::Border ? addressing
                                                                     : Addressing::Clamp),
        scale_(isNormalized ? float(size) : 1) {}

  void findNearest(const float* coordinates, Indices& indices) const {
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      indices[lane] = int32_t(std::floor(positionOf(coordinates[lane])));
  }

  /// The first of the two texels whose centres lie around each coordinate.
  void findAround(const float* coordinates, Indices& first, Weights& weightsOfNext) const {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const FilterPosition place = FilterPosition::at(positionOf(coordinates[lane]) - 0.5F);
      first[lane] = place.first;
      weightsOfNext[lane] = place.weightOfNext;
    }
  }

  /// Brings the indices into range as the address mode says. In border mode, an index that is out
  /// of range ends up negative. Returns whether any does.
  bool applyAddressMode(Indices& indices) const {
    const int32_t size = size_;
    if (addressing_ == Addressing::Border) {
      int32_t signs = 0;
      for (int32_t& index : indices) signs |= index = index < size ? index : -1;
      return signs < 0;
    }
    if (repeats()) {
      const auto period = float(addressing_ == Addressing::Mirror ? 2 * size : size);
      for (int32_t& index : indices) {
        const float phase = float(index) - period * std::floor(float(index) / period);
        index = int32_t(phase < float(size) ? phase : period - 1 - phase);
      }
    }
    for (int32_t& index : indices) index = std::min(std::max(index, 0), size - 1);
    return false;
  }

 private:
  bool repeats() const {
    return addressing_ == Addressing::Wrap || addressing_ == Addressing::Mirror;
  }

  /// The coordinate in texels, clamped so that it converts to an integer.
  float positionOf(float coordinate) const {
    constexpr float kFar = 0x1p30F;
    // Dropping whole periods first is exact, and keeps the fraction through the scaling.
    if (repeats()) coordinate -= 2 * std::trunc(coordinate / 2);
    const float position = coordinate * scale_;
    // Non-negative floats are ordered like their bits, and integers are quicker to compare.
    const float bounded = asFloat(std::min(asBits(std::abs(position)), asBits(kFar)));
    return std::isnan(position) ? 0 : std::copysign(bounded, position);
  }

  int32_t size_;
  Addressing addressing_;
  float scale_;
};

}  // namespace ocelot::emulator
