#pragma once

// The binary interface of a region's function, which generated code and its caller in handover/
// agree on. handover/compiled_kernel.h describes how it is used.

#include "emulator/issue.h"
#include "ocelot/analysis/pattern.h"

namespace ocelot::translator {

/// The most slices that a thread block can have, unless they are single threads.
inline constexpr unsigned kMaxSlices = kMaxBlockThreads / analysis::Pattern::kShortestGroup;

/// Where a slice left a region: a BlockId, perhaps with kParked, or one of the two values after it.
using Stop = uint32_t;
/// Only the emulator can continue the slice: it has polled for long enough, or some of its lanes
/// wait at other basic blocks.
inline constexpr Stop kParked = 1U << 30;
/// Returned by a region if all threads of its slices have exited.
inline constexpr Stop kFinished = ~Stop{0};
/// Returned by a region if its slices have different stops, or if `execute` reported a fault.
inline constexpr Stop kStopsDiffer = kFinished - 1;

/// The last address of each access in each slice, indexed by slice and then by access, from which
/// prefetches are computed. Both indices wrap around, and a collision only wastes a prefetch.
inline constexpr unsigned kHistorySize = 32;
using AccessHistory = std::array<std::array<uint64_t, kHistorySize>, kHistorySize>;

/// All that a region reads and writes besides device memory. Lane masks count from the slice's
/// first lane, not the warp's.
struct RegionState {
  const emulator::Inputs* inputs;  ///< Special registers and base addresses
  std::byte* registers;            ///< The register files of the thread block's warps
  std::byte* scratch;              ///< A register file for the operands of `execute`
  /// Has the emulator execute one instruction on a register file. Here `active` is a mask of the
  /// warp's lanes. Returns false if the instruction faulted.
  bool (*execute)(RegionState* state, uint32_t instruction, uint32_t warp, LaneMask active,
                  std::byte* file);
  /// A row of RegionPlan::maxFrontierSize() masks for each slice. For a parked slice, it has the
  /// lanes that wait at each basic block in the frontier of its stop.
  LaneMask* waiting;
  AccessHistory* history;
  uint64_t stepsAhead;  ///< See emulator::CacheHints
  /// A store whose address has any of these bits does not stream. Either all, or those of a line.
  uint64_t plainStoreBits;
  /// For each slice, the lanes at the region's entry before a call, and those at its stop after it.
  /// 0 once all its threads have exited.
  std::array<LaneMask, kMaxSlices> lanes;
  /// Set by a call, for each slice that still has lanes.
  std::array<Stop, kMaxSlices> stops;
};

/// Runs each slice that has lanes, from `firstSlice` up to `endSlice`, from the region's entry to a
/// stop. Returns the stop that they share, not counting slices that have exited.
using RegionFunction = Stop (*)(RegionState* state, uint32_t firstSlice, uint32_t endSlice);

/// For a register whose shape has an index term: the byte offset, in the slice's storage, of the
/// main term's value for a group. handover/compact_form.h shows the layout.
constexpr unsigned indexedMainOffset(unsigned lanes, unsigned group) {
  return 4 * lanes + 8 * group;
}

}  // namespace ocelot::translator
