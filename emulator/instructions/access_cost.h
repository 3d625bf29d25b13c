#pragma once

// What a warp's access would cost a GPU: the meaning of `tool.footprint` and `tool.conflicts`. Each
// address counts as rounded down to a multiple of `bytes`, which is a power of two. The functions
// are in tool.cpp, so that its handlers can inline them for each kind of CPU.

#include "emulator/issue.h"

namespace ocelot::emulator {

inline constexpr unsigned kSegmentSize = 64;

/// From the lowest 8 bits up: the 32-byte sectors, the distinct addresses, the 64-byte segments of
/// each half-warp, and the half-warps with a lane.
uint64_t footprintOf(const uint64_t* addresses, LaneMask lanes, unsigned bytes);
inline constexpr unsigned kHalfWarpsShift = 24;

/// The wavefronts of a shared access beyond the fewest possible.
uint32_t bankConflictsOf(const uint32_t* addresses, LaneMask lanes, unsigned bytes, bool isLoad);

}  // namespace ocelot::emulator
