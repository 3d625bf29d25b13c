#pragma once

// Tells passes how many of a kernel's accesses would be gathers or scatters, so that they can try a
// transformation and keep it only if it helps.

#include "ocelot/analysis/divergence.h"

namespace ocelot::analysis {

/// Whether the lanes of an address are neither close together nor at known distances.
inline bool isIrregular(const Shape& address) {
  return address.isVarying() || (address.hasIndex() && address.index.isVarying());
}

/// How often cost models take a basic block to run: eight times for each loop around it.
double assumedExecutionsOf(const Loops& loops, BlockId block);

/// The shapes of a kernel's registers over whole warps. The kernel must have a `blockDim`, and must
/// not change while this lives.
class WarpShapes {
 public:
  explicit WarpShapes(const kernel::Kernel& kernel);

  const Loops& loops() const { return loops_; }
  Shape of(const kernel::Value& value) const;
  /// The loads and stores in the basic block whose addresses are irregular.
  unsigned irregularAccessesIn(BlockId block) const;
  /// The same for all basic blocks but those from `first` up to `end`.
  unsigned irregularAccessesOutside(BlockId first, BlockId end) const;

 private:
  const kernel::Kernel& kernel_;
  Loops loops_;
  Liveness liveness_;
  Divergence divergence_;
};

}  // namespace ocelot::analysis
