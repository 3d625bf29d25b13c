#pragma once

// What a warp's memory access would cost on a GPU: the meaning of `tool.footprint` and
// `tool.conflicts`. Each address counts as rounded down to a multiple of `bytes`, the size of one
// lane's access, which is a power of two.

#include "emulator/issue.h"
#include "ocelot/support/device_limits.h"

namespace ocelot::emulator {

inline constexpr unsigned kSegmentSize = 64;

/// Four counts of 8 bits each, from the lowest up: 32-byte sectors, distinct addresses, 64-byte
/// segments summed over both half-warps, and half-warps with an active lane. An aligned warp that
/// reads consecutive floats has 4, 32, 2 and 2.
uint64_t footprintOf(const uint64_t* addresses, LaneMask lanes, unsigned bytes);
inline constexpr unsigned kHalfWarpsShift = 24;

/// The bank conflicts of an access to shared memory: its wavefronts beyond the fewest possible. A
/// warp that reads every second float has 1.
uint32_t bankConflictsOf(const uint32_t* addresses, LaneMask lanes, unsigned bytes, bool isLoad);

/// Those two functions, as compiled for one instruction set.
struct AccessCostRoutines {
  decltype(&footprintOf) footprint;
  decltype(&bankConflictsOf) bankConflicts;
};

/// The versions that this CPU can run. The two functions use the last.
std::vector<AccessCostRoutines> supportedAccessCostRoutines();

}  // namespace ocelot::emulator
