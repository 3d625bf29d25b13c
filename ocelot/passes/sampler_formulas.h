#pragma once

// A texture fetch or a surface's address as ordinary operations, for one kind of object. Where the
// formulas hold, they give the bits that the emulator's routines do
// (emulator/instructions/textures/), but for the payload of a filtered NaN.

#include "ocelot/kernel/texel_format.h"
#include "ocelot/kernel/texture_geometry.h"
#include "ocelot/passes/expression.h"

namespace ocelot::passes {

/// What a filter reads beyond the ends of an axis. There are no formulas for `Other`.
enum class Outside : uint8_t { Other, NearestTexel, Zeros };

/// The coordinates for which formulas hold. In the interior, no address mode applies.
enum class Coverage : uint8_t { Interior, Everywhere };

/// What the code for an object depends on. Objects of other sizes and addresses can share it.
struct SamplerKind {
  kernel::ImageKind object = kernel::ImageKind::Image;
  kernel::TextureGeometry geometry{};
  kernel::TexelFormat format{};
  bool readsFloats = false;
  bool isLinear = false;
  bool hasNormalizedCoordinates = false;
  bool hasOneLevel = true;
  std::array<Outside, 3> outside{};  ///< For each axis

  auto operator<=>(const SamplerKind&) const = default;
};

/// The rest, which the code loads from the kernel's parameters. Widths and pitches count texels, or
/// bytes for a surface, and no index reaches 2^31. An image's sizes are at most `kLongestAxis`.
struct ImageView {
  static constexpr uint32_t kLongestAxis = 1 << 21;

  uint64_t handle;
  uint64_t data;
  std::array<uint32_t, 3> size;   ///< The third counts layers, if there are any
  std::array<uint32_t, 2> pitch;  ///< Of rows and of slices
};

/// Whether `operation` can have formulas if its handle names an object of this kind.
bool hasSamplerFormulas(const kernel::Kernel& kernel, const kernel::Operation& operation,
                        const SamplerKind& kind, Coverage coverage);

struct InlineSampler {
  std::vector<kernel::Operation> test;
  kernel::Value isCovered;  ///< The result of `test` in each lane
  /// Follows `test`, and writes the operation's results if `isCovered` holds.
  std::vector<kernel::Operation> body;
};

/// `viewOffset` is the place of the object's ImageView among the parameters.
InlineSampler buildSampler(kernel::Kernel& kernel, const kernel::Operation& operation,
                           const SamplerKind& kind, Coverage coverage, uint32_t viewOffset);

}  // namespace ocelot::passes
