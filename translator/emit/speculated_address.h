#pragma once

// Speculates that a varying address is consecutive, or equal, along each row of the thread block.
//
// An address that comes from the thread's index by way of a clamp or a remainder has no pattern, as
// in `in[min(x + 1, width - 1)]`. Yet it is consecutive in every slice but those at the edge. So
// the access takes the address of each row's first lane, checks at run time that the others follow
// it, and can then use vector loads and stores.

#include "translator/emit/emitter.h"

namespace ocelot::translator {

struct SpeculatedAddress {
  LaneValue address;  ///< With a shape that has a LaneSpacing
  unsigned rowLength;
  llvm::Value* holds;  ///< Whether `address` equals the real address in all lanes
};

/// Empty if the address's shape rules out that it rises by `bytesPerLane`.
std::optional<SpeculatedAddress> speculateStep(Emitter& emitter, const LaneValue& address,
                                               unsigned bytesPerLane);

}  // namespace ocelot::translator
