#pragma once

// Splits each very long basic block into pieces of equal length. LLVM's time grows faster than the
// length of a function, and the translator can start a new function only at a basic block.
//
//     b0: 1,200 operations                  b0: 300 operations; jump b1
//         branch %p0, b1, exit       =>     ...
//     b1: ...                               b3: 300 operations; branch %p0, b4, exit
//                                           b4: ...
//
// A register tile is first cut after each long run of products, where few of its factors are live.
//
// Needs and keeps: the order of schedule-blocks.

#include "ocelot/kernel/kernel.h"

namespace ocelot::passes {

inline constexpr size_t kLongestBlock = 1000;

void splitLongBlocks(kernel::Kernel& kernel);

}  // namespace ocelot::passes
