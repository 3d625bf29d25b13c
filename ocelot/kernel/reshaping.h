#pragma once

#include "ocelot/kernel/geometry.h"

namespace ocelot::kernel {

/// A launch is reshaped only if it has fewer threads than this along each axis.
inline constexpr uint32_t kMaxReshapedExtent = 1 << 28;

/// How the threads of a launch are dealt out to other thread blocks than the program asked for
/// (passes/reshape_blocks.h). A thread's position is `blockIdx * blockDim + threadIdx`.
struct Reshaping {
  Dim3 originalBlock;
  bool swapsXAndY = false;

  /// Converts a position or an extent from the original axes to the new ones, or back.
  Dim3 convert(Dim3 point) const { return swapsXAndY ? Dim3{point.y, point.x, point.z} : point; }
  /// The least grid of thread blocks of the size `block` that has all of the original's threads.
  Dim3 gridFor(Dim3 originalGrid, Dim3 block) const {
    const Dim3 last = convert(originalGrid * originalBlock) - Dim3{1, 1, 1};
    return last / block + Dim3{1, 1, 1};
  }

  bool operator==(const Reshaping&) const = default;
};

}  // namespace ocelot::kernel
