#pragma once

// The inline form of `red`, which adds to the worker's private sums for the lines that are already
// among them (emulator/instructions/combined_updates.h).
//
//     address         how its lines are looked up      how the sums are updated
//     uniform         one tag                          by a reduction in a register
//     consecutive     a tag for each line              as a vector
//     any other       by their range, or a gather      lane by lane
//
// The emulator's routine takes the lanes that remain, and gives their lines a place.

#include "translator/emit/emitter.h"

namespace ocelot::translator {

/// Returns the mask of the lanes that remain.
llvm::Value* emitCombinedUpdate(Emitter& e, const Operation& operation,
                                const Sources<LaneValue>& sources);

}  // namespace ocelot::translator
