#pragma once

#include <map>

#include "ocelot/kernel/geometry.h"
#include "ocelot/kernel/operation.h"

namespace ocelot::analysis {

/// The most thread blocks that a grid has along an axis, unless it counts as long. Up to there,
/// even eight times a thread's global index is a positive `int`.
constexpr uint32_t longestOrdinaryGrid(Dim3 block) {
  return uint32_t((uint64_t{1} << 28) / block.volume());
}

/// What a variant of a kernel may assume of its launches, besides the size of their thread blocks.
struct LaunchAssumptions {
  /// The values that some registers have in every thread. Each has only one writer.
  std::map<kernel::Register, uint64_t> values{};
  /// Whether the grid may exceed `longestOrdinaryGrid`, which it can only along x.
  bool hasLongGrid = false;

  auto operator<=>(const LaunchAssumptions&) const = default;
};

}  // namespace ocelot::analysis
