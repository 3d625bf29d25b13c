#pragma once

// A texture fetch or a surface's address as ordinary operations, for one kind of object. The
// formulas hold only in the interior of the image, where no address mode applies, and there they
// give the bits that the emulator's routines do (emulator/instructions/textures/), but for the
// payload of a filtered NaN.

#include "ocelot/kernel/texel_format.h"
#include "ocelot/kernel/texture_geometry.h"
#include "ocelot/passes/expression.h"

namespace ocelot::passes {

/// What the code for an object depends on. Objects of other sizes and addresses can share it.
struct SamplerKind {
  kernel::ImageKind object = kernel::ImageKind::Image;
  kernel::TextureGeometry geometry{};
  kernel::TexelFormat format{};
  bool readsFloats = false;
  bool isLinear = false;
  bool hasNormalizedCoordinates = false;
  bool hasOneLevel = true;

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
                        const SamplerKind& kind);

struct InlineSampler {
  std::vector<kernel::Operation> test;
  kernel::Value isInterior;  ///< The result of `test` in each lane
  /// Follows `test`, and writes the operation's results if `isInterior` holds.
  std::vector<kernel::Operation> interior;
};

/// `viewOffset` is the place of the object's ImageView among the parameters.
InlineSampler buildSampler(kernel::Kernel& kernel, const kernel::Operation& operation,
                           const SamplerKind& kind, uint32_t viewOffset);

}  // namespace ocelot::passes
