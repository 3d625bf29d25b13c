#pragma once

// The passes that finish a lowered kernel, in the order in which they run. Each is in the file of
// its name.

#include "ocelot/kernel/kernel.h"

namespace ocelot::lowering {

/// Keeps a stack slot in registers if it is only ever loaded and stored, always in the same pieces.
void promoteSlots(kernel::Kernel& kernel, std::span<const uint32_t> slotSizes);

/// Removes unreachable and empty blocks and joins straight runs. Block 0 stays the entry.
void simplifyControlFlow(kernel::Kernel& kernel);

/// Starts each register that may be read before it is written at zero, so both engines agree on it.
/// No register is then live at the entry.
void zeroUndefinedRegisters(kernel::Kernel& kernel);

/// Gives each web of definitions and uses a register of its own. The result is SSA form with the
/// operands of each phi coalesced.
void splitRegisters(kernel::Kernel& kernel);

/// Replaces copies of values that never change with the originals, and lets an operation write
/// straight to where its result is then moved. No register may be live at the entry.
void propagateCopies(kernel::Kernel& kernel);

/// A step of propagateCopies. Removes pure operations, and the results of atomics, that nothing
/// needs.
void removeDeadCode(kernel::Kernel& kernel);

/// Puts the blocks in the order that kernel::Kernel describes.
void scheduleBlocks(kernel::Kernel& kernel);

/// Passes values that leave a loop through copies. Lanes that wait after the loop then hold the
/// copy, so the original can stay uniform, and needs no blend, for the lanes that go on.
void isolateLoopResults(kernel::Kernel& kernel);

}  // namespace ocelot::lowering
