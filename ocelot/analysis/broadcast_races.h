#pragma once

// Finds the races in which all threads of a thread block load one word of global memory, which one
// of them later overwrites with no barrier between.
//
//     b0: %rd1 = ld.u64 global [%rd0]          %rd0 is the same in all threads
//         %p3 = setp.ne.u32 %r2, 0             %r2 is ThreadX
//         branch %p3, exit, b1                 the test that singles out a thread
//     b1: st.u64 global [%rd0], %rd4
//
// The store or atomic must compute its address as the load does, and the test must not lie in a
// loop.

#include <set>

#include "ocelot/kernel/kernel.h"

namespace ocelot::analysis {

/// The basic blocks of a scheduled kernel that end with the tests of such races.
std::set<kernel::BlockId> findTestsInBroadcastRaces(const kernel::Kernel& kernel);

}  // namespace ocelot::analysis
