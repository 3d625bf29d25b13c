#pragma once

// Makes a race that GPUs forgive harmless here too. Shipped code often reads shared memory after a
// barrier, and writes it again for the next round with no second barrier. On a GPU, a slow
// operation between the read and the write gives the other warps time to read. Here one warp would
// run all the way to the next barrier before another starts, and so overwrite what they have yet to
// read.
//
// The pass finds a store to shared memory that follows a load from it and then a slow operation,
// with no barrier between. It puts a KeepInStep mark after the load. A warp ends its turn there, so
// every other warp runs as far before any goes on.
//
//     b1: bar                                   b1: bar
//     b2: %r0 = ld shared [0]                   b2: %r0 = ld shared [0]
//         %r1 = ld global [%rd2]        =>      b3: <mark> KeepInStep
//         st shared [0], %r1                    b4: %r1 = ld global [%rd2]
//     b3: jump b1                                   st shared [0], %r1
//                                               b5: jump b1
//
// A histogram that is cleared and then counted into, with no barrier between, is the same race. So
// the pass also marks a store to shared memory that a slow operation and then an atomic follow.
//
// A third race needs no barrier at all: all threads load a word of global memory, and one of them
// later overwrites it (analysis/broadcast_races.h). There the mark precedes the branch that
// singles out that thread.
//
// Unlike a barrier, a mark makes no warp wait, so it is safe anywhere. It is put where all warps
// pass on their way to the next barrier, outside inner loops, and each barrier gets at most one
// for each of the first two races.
// The checker does not run the pass, and reports the race.
//
// Needs and guarantees: kernel::findScheduleViolation finds nothing.

#include "ocelot/kernel/kernel.h"

namespace ocelot::passes {

void keepWarpsInStep(kernel::Kernel& kernel);

}  // namespace ocelot::passes
