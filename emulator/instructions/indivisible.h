#pragma once

// Accesses that other host threads see whole or not at all.

#include "emulator/instructions/wide_integer.h"
#include "emulator/issue.h"

namespace ocelot::emulator {

/// Both return what was there before.
Uint128 compareAndSwap(Uint128* address, Uint128 expected, Uint128 desired);
Uint128 swapIn(Uint128* address, Uint128 desired);

/// Whether other threads may take part in this load or store, which must then be indivisible in
/// each lane. On x86 every access is, but aarch64 promises that only of its atomic ones.
bool needsIndivisibleAccess(const Operation& operation);

/// For such an operation: one relaxed atomic access in each lane.
Handler indivisibleAccessHandler(const Operation& operation);

}  // namespace ocelot::emulator
