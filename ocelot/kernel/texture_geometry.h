#pragma once

#include "ocelot/ptx/mnemonic.h"

namespace ocelot::kernel {

enum class ImageKind : uint8_t {
  Image,    ///< An array, or pitched memory
  Buffer,   ///< Linear memory, which is indexed and never filtered
  Surface,  ///< A surface object, which has no sampler
};

/// The shape of texture or surface that an instruction addresses, such as `.a2d`.
struct TextureGeometry {
  unsigned dimensions = 1;  ///< Not counting layers; 2 for a cube
  bool isLayered = false;
  bool isCube = false;

  static TextureGeometry of(const ptx::Mnemonic& mnemonic) {
    using enum ptx::Modifier;
    for (const ptx::Modifier modifier : mnemonic.modifiers()) {
      switch (modifier) {
      case D2: return {2};
      case D3: return {3};
      case A1d: return {1, true};
      case A2d: return {2, true};
      case Cube: return {2, false, true};
      case Acube: return {2, true, true};
      default: break;
      }
    }
    return {};
  }

  /// A cube is addressed by a direction in space.
  unsigned coordinateCount() const { return isCube ? 3 : dimensions; }

  auto operator<=>(const TextureGeometry&) const = default;
};

/// The corners whose texels `tld4` returns: counter-clockwise from the lower left, with y pointing
/// down. Bit n of a corner's number chooses the far side along axis n.
inline constexpr std::array kGatheredCorners{0b10U, 0b11U, 0b01U, 0b00U};

/// The channel that a `tld4` names. Its `.r` is spelt like the direction of a shift.
inline unsigned gatheredChannelOf(const ptx::Mnemonic& mnemonic) {
  using enum ptx::Modifier;
  constexpr std::array kNames{Right, G, B, A};
  const auto isNamed = [&](ptx::Modifier name) { return mnemonic.has(name); };
  return unsigned(std::ranges::find_if(kNames, isNamed) - kNames.begin());
}

}  // namespace ocelot::kernel
