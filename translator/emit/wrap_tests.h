#pragma once

// Makes all of a basic block's tests for a wrapping index (lane_spacing.h) at its start.
//
// A test at each access would cut the basic block into many small ones for LLVM, which then keeps
// every loaded vector on the stack until the last. Most addresses need only a few scalar
// operations, so those are emitted a second time, ahead of the rest:
//
//     %rd1 = p + 4 * %r0                     if (neither %r0 nor %r0 + n wraps)
//     %r2 = ld [%rd1]                 =>       both loads, with no further test
//     %rd3 = p + 4 * (%r0 + n)               else
//     %r4 = ld [%rd3]                          both loads, as gathers

#include <set>

#include "translator/emit/slice_registers.h"

namespace ocelot::translator {

class WrapTests {
 public:
  WrapTests(const RegionPlan& plan, const kernel::BasicBlock& block);

  /// The address registers whose tests are made early. It is empty if that would gain nothing.
  const std::set<Register>& addresses() const { return addresses_; }
  /// Emits the test that none of them wraps, from the registers at the basic block's start.
  llvm::Value* emit(Emitter& e, SliceRegisters& registers) const;

 private:
  std::set<Register> addresses_;
  std::vector<const Operation*> needed_;  ///< What computes them, in order
};

}  // namespace ocelot::translator
