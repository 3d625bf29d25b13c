#pragma once

// What remove-redundant-flushes and flush-in-hardware have in common.

#include <functional>

#include "ocelot/kernel/kernel.h"

namespace ocelot::passes {

/// Turns the chosen flushes of f32 values into copies. Later operations of the same basic block
/// read a copy's source instead, which propagate-copies would not do for a sum in a loop.
void dropFlushes(kernel::Kernel& kernel,
                 const std::function<bool(const kernel::Operation&)>& isUnneeded);

}  // namespace ocelot::passes
