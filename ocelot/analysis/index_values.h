#pragma once

// Works out the integers that follow from a thread's place in the launch, for one size of thread
// block. A register that depends on nothing but the thread's index is computed for every thread.
// Any other gets an interval. Both find patterns that the rules of shape.h cannot:
//
//     %r0 = <special>.u32 ThreadX           0, 1, 2, ... 191
//     %r1 = mul.hi.u32 %r0, 0x2aaaaaab      a division by 96, which gives 0 in threads 0 to 95
//     %r2 = shr.u32 %r1, 4                  and 1 in the others, so it is uniform in each warp
//     %r3 = <special>.u32 BlockX            below 2^28 / 192 (launch_assumptions.h)
//     %r4 = mul.lo.s32 %r3, 192
//     %r5 = shr.s32 %r4, 31                 0, so a signed division needs no correction
//
// Only registers with one writer are considered. The vectors in which no thread can reach that
// writer, because of branches on such values, have no say in the pattern. A value is also
// uniform if it differs only in threads that cannot get there, as the number of iterations does in
// a warp that lies partly past the end of a row.

#include <set>

#include "ocelot/analysis/intervals.h"
#include "ocelot/analysis/shape.h"

namespace ocelot::analysis {

class IndexValues {
 public:
  /// The kernel's blocks must be scheduled.
  IndexValues(const kernel::Kernel& kernel, const Specialization& specialization);

  /// The pattern of what is written to the register, or null if none that is not varying is known.
  const Pattern* patternOf(kernel::Register reg) const;
  /// The value in each thread of the thread block, continued to a whole number of vectors. Empty
  /// unless the register depends on the thread's index alone.
  std::span<const uint64_t> valuesOf(kernel::Register reg) const { return values_[reg]; }

  /// Whether `valuesOf` may differ from what the writer would compute, in threads that never run
  /// it. That is so if the register or one that it is computed from is uniform only without them.
  bool ignoresAbsentThreads(kernel::Register reg) const { return filled_.contains(reg); }

 private:
  Interval boundsOf(const kernel::Value& value) const;
  void evaluateInput(const kernel::Operation& read, const Specialization& specialization);
  void evaluateOperation(const kernel::Operation& operation);
  void findPatterns(const kernel::Kernel& kernel, const Specialization& specialization);

  unsigned threadCount_;
  std::vector<Interval> bounds_;
  std::vector<std::vector<uint64_t>> values_;
  std::map<kernel::Register, Pattern> patterns_;
  std::set<kernel::Register> filled_;
};

}  // namespace ocelot::analysis
