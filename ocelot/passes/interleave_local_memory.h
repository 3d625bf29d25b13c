#pragma once

// Lays out the local memory of a warp as a GPU does: the same word of each lane, side by side.
// Lanes mostly use the same index into a local array, and such an access is then one vector access.
//
//     as PTX sees it     | thread 0: a b c | thread 1: a b c | ... | thread 32: a b c | ...
//     interleaved        | a of threads 0 to 31 | b of them | c of them | a of threads 32 to 63 |
//     ...
//
// Registers keep the addresses that PTX sees, and each access converts its own. Vectors are split
// into words. A word has the size of the widest element that is accessed, but 8 bytes only if all
// have.
//
// The kernel is left alone if an address on its stack is used for anything but arithmetic and local
// loads and stores, such as a generic access or `printf`.
//
// Needs: frames are laid out, and dead code is removed.

#include "ocelot/kernel/kernel.h"

namespace ocelot::passes {

void interleaveLocalMemory(kernel::Kernel& kernel);

}  // namespace ocelot::passes
