#pragma once

// Converts the live registers of a warp between the two forms of compact_form.h.

#include "emulator/thread_block.h"
#include "translator/plan/region_plan.h"

namespace ocelot::translator {

class WarpRegisters {
 public:
  WarpRegisters(const RegionPlan& plan, emulator::ThreadBlock& block, unsigned warp)
      : plan_(plan), block_(block), index_(warp), warp_(block.warp(warp)) {}

  /// Where the register of the slice that starts at this lane lies.
  std::byte* storageOf(unsigned firstLane, Register reg) const;

  /// Makes the registers compact for the plan of `code`, unless they still are. Returns false,
  /// having changed no live value, if one lacks its shape.
  bool compactFor(const emulator::RegisterExpander& code);
  /// Notes that the registers are compact at the warp's paths, and expands what barriers need.
  void leaveCompact(const emulator::RegisterExpander& code);
  /// Undoes the latest call of either.
  void expandAll() const;

 private:
  bool isStillCompactFor(const emulator::RegisterExpander& code) const;
  /// Calls `visit(storage, shape, lanes)` for each slice of each register that is live at
  /// Warp::pathsWhenLeft and whose two forms differ, with the lanes in which it is live.
  template <class Visitor>
  void forEachShaped(Visitor visit) const;

  const RegionPlan& plan_;
  emulator::ThreadBlock& block_;
  unsigned index_;
  emulator::Warp& warp_;
};

}  // namespace ocelot::translator
