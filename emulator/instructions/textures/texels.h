#pragma once

// Reads texels for all lanes, promotes their channels to 32 bits, and filters them. There is a
// routine for each layout of texel, so that all of this happens in vector registers.

#include <algorithm>

#include "emulator/issue.h"
#include "emulator/texture.h"

namespace ocelot::emulator {

/// Values that pass from one step of a fetch to the next. No vector of them straddles a cache line.
template <class T>
struct alignas(32) AlignedLanes : Lanes<T> {};

/// Texel indices along one axis. A negative index is beyond the border.
using Indices = AlignedLanes<int32_t>;

/// The bits of one channel, which are those of a float or of an integer.
using Channel = AlignedLanes<uint32_t>;

/// One texel in each lane. Only as many channels as the format has are set.
using Texels = std::array<Channel, 4>;

inline float asFloat(uint32_t bits) { return std::bit_cast<float>(bits); }
inline uint32_t asBits(float value) { return std::bit_cast<uint32_t>(value); }

using Weights = AlignedLanes<float>;

/// The texels that each lane reads from one image: one, or corners of a box to be filtered.
struct Corners {
  static constexpr unsigned kMaxCount = 8;

  const std::byte* start;
  unsigned count;
  bool areWeighted;
  /// Whether each corner with an odd number lies just after the one before it, in every lane. Then
  /// the two are read together, and the odd one has no offsets.
  bool areInPairs;
  bool mayBeOutside;
  std::array<AlignedLanes<uint32_t>, kMaxCount> offsets;  ///< In bytes from `start`
  std::array<Weights, kMaxCount> weights;
  /// If `mayBeOutside`: negative where the corner is beyond the border. Its offset is then 0.
  std::array<Indices, kMaxCount> sides;
};

/// Whether every texel has a 32-bit offset, and there is a first one for lanes outside to load.
inline bool canBeReadInPlace(const Texture& texture, const Image& image) {
  return image.size[0] != 0 && texture.bytesSpannedBy(image) <= UINT32_MAX;
}

/// The largest texel that can be read in pairs, in bytes.
inline constexpr size_t kMaxPairedTexelSize = 8;

/// Gives the weighted sum of the corners, in their order, or else the one corner as it is. A texel
/// with zero weight has no effect, even if it is infinite or NaN.
void readTexels(const Texture& texture, const Corners& corners, Texels& texels);

}  // namespace ocelot::emulator
