#pragma once

#include "emulator/instructions/handlers.h"

namespace ocelot::emulator {

/// For an `mma` or `wmma.mma` whose fragments have the right sizes.
DetailedHandler warpProductHandler(const Operation& operation, bool isExact);
/// For `count` of them that passes/batch_products.h has put in a row.
DetailedHandler warpBatchHandler(const Operation& operation, size_t count, size_t chainLength);

}  // namespace ocelot::emulator
