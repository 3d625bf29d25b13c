#pragma once

// Finds the vector loads or stores that cover an access whose lanes are at known distances.
//
// It tries long runs of lanes before short ones, and spans without gaps before spans with them. For
// 32 lanes of floats, where `i` counts up over the lanes:
//
//     a[i]                  one span of 32 elements, with the positions 0, 1, 2, ...
//     a[-i]                 one span of 32 elements, with the positions 31, 30, 29, ...
//     a[y * pitch + x]      two spans of 16 elements, in a thread block that is 16 wide
//     a[2 * i]              for a load, one span of 63 elements; for a store, none
//     a[32 * i]             none

#include <optional>
#include <vector>

#include "ocelot/analysis/pattern.h"
#include "ocelot/support/bits.h"

namespace ocelot::translator {

/// A packet of this many bytes fills a vector register of any CPU, so it is accessed on its own
/// about as quickly as it is picked from a span.
inline constexpr unsigned kWidePacketSize = 16;

/// A contiguous range of memory that one vector access covers for a run of consecutive lanes.
struct VectorSpan {
  unsigned firstLane = 0;
  int64_t start = 0;           ///< In bytes, from the address of the first lane of the group
  unsigned length = 0;         ///< In elements
  std::vector<int> positions;  ///< The index in the span of each lane's first element

  LaneMask lanes() const { return LaneMask(lowBits(unsigned(positions.size())) << firstLane); }
};

/// The distance in bytes of each lane's address from that of the first lane of its group.
struct LaneSpacing {
  unsigned lanes = 0;
  unsigned groupSize = 0;
  analysis::Pattern::Offsets deltas{};
};

/// Covers an access of `count` elements in each lane with a few spans, if that can be done. A
/// load's spans may have gaps and repeats; a store must write each element of a span exactly once.
/// `possible` has the lanes that can be active, and is not empty. If they are a few neighbours, the
/// spans are short.
std::optional<std::vector<VectorSpan>> findVectorSpans(const LaneSpacing& spacing,
                                                       unsigned elementSize, unsigned count,
                                                       bool isStore, LaneMask possible);

}  // namespace ocelot::translator
