#pragma once

// Divergence analysis finds how each register varies over the lanes of a vector (its Shape), and
// which branches may send lanes different ways. Each answer depends on the other, so the analysis
// starts by assuming that nothing diverges and iterates to a fixed point.
//
//     b0: %r0 = <special>.u32 ThreadX       base + lane
//         %r1 = <special>.u32 BlockX        uniform
//         %p2 = setp.lt.u32 %r0, 5          varying
//         branch %p2, b1, b2                so this branch is divergent
//     b1: %r3 = add.u32 %r1, 1              uniform, since no lane that waits at b2 needs %r3
//         %r4 = mov.u32 7                   varying, since lanes that wait at b2 need the old %r4
//     b2: use %r4
//
// A shape describes only the lanes in which its register is live, so a register that is written
// while waiting lanes still need its old value is varying. This one rule covers both values that
// merge after a branch and values that leave a loop in different iterations.

#include "ocelot/analysis/frontiers.h"
#include "ocelot/analysis/index_values.h"
#include "ocelot/analysis/liveness.h"
#include "ocelot/analysis/loops.h"

namespace ocelot::analysis {

class Divergence {
 public:
  /// The kernel's blocks must be scheduled. The kernel and `liveness` must outlive this object.
  Divergence(const kernel::Kernel& kernel, const Liveness& liveness, Specialization specialization);

  const Shape& shapeOf(Register reg) const { return shapes_[reg]; }
  /// The shape of what an operation computes, which may say more than that of its register.
  Shape shapeOf(const kernel::Operation& operation, size_t result) const;
  const IndexValues& indexValues() const { return indexValues_; }

  bool isDivergent(BlockId block) const { return isDivergent_[block]; }
  /// The thread frontier: where other lanes may wait while the block runs.
  const BlockSet& waitingAt(BlockId block) const { return frontiers_.at(block); }
  /// Whether lanes in the thread frontier of `block` still need the register's value.
  bool isHeldByWaitingLanes(Register reg, BlockId block) const;
  /// Whether every lane of the vector is a thread that has not exited when the block runs.
  bool hasAllLanes(BlockId block) const { return block < firstWithMissingLanes_; }

 private:
  bool propagateShapes();
  bool markDivergentBranches();
  BlockId findFirstWithMissingLanes() const;

  const kernel::Kernel& kernel_;
  const Liveness& liveness_;
  Specialization specialization_;
  IndexValues indexValues_;
  std::vector<Shape> shapes_;
  std::vector<bool> hasShape_;
  std::vector<bool> isDivergent_;
  Frontiers frontiers_;
  BlockId firstWithMissingLanes_ = 0;
};

}  // namespace ocelot::analysis
