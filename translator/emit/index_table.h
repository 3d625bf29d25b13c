#pragma once

// Emits a value that depends only on the thread's index (ocelot/analysis/index_values.h) without
// computing it. In a thread block of 192 threads, `threadIdx.x / 96` is a load from the constant
// table {0, 0, 0, 1, 1, 1}, at the slice's number. A value that rises evenly needs no table.

#include "translator/emit/emitter.h"

namespace ocelot::translator {

/// `values` has one for each thread, and follows `pattern`, which is not varying.
LaneValue emitIndexTable(Emitter& emitter, const Pattern& pattern,
                         std::span<const uint64_t> values);

}  // namespace ocelot::translator
