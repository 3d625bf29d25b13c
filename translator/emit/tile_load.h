#pragma once

// The inline forms of `ldmatrix` and `wmma.load`, for the fragments whose registers each hold a
// tile of eight lines of 16 bytes (emulator/instructions/matrix/fragment.h). A register is then
// eight loads, at offsets that are usually constants, and a shuffle if the tile is transposed.

#include "translator/emit/emitter.h"

namespace ocelot::translator {

bool isInlineTileLoad(const Emitter& e, const Operation& operation);

/// Writes the results to the register file. All lanes must be active.
void emitTileLoad(Emitter& e, const Operation& operation, const Sources<LaneValue>& sources,
                  llvm::Value* file);

}  // namespace ocelot::translator
