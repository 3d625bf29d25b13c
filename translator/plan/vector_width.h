#pragma once

// Chooses how many lanes a kernel's vectors have, and plans the kernel for that width.
//
// - A kernel that can tell which lanes run together gets whole warps. Collectives, volatile
//   accesses and polling loops can all tell.
// - Any other gets the width that suits the CPU, or less if the thread block is smaller.
// - One with a register tile gets at most 16, so that a group of its sums fits in registers. So
//   does one whose loop updates many other values.
// - One whose threads each walk a row gets 8 or 16, so that the cache keeps every lane's line.
// - A small kernel of arithmetic, loads and stores becomes a scalar loop over its threads if a cost
//   model says that gathers would dominate its vector form.
//
// With AVX2, for example, a reduction with shuffles gets 32 lanes, SAXPY gets 32 but only 8 in
// thread blocks of 8 threads, and a sparse matrix-vector product with a row for each thread is
// scalar.

#include "translator/plan/region_plan.h"

namespace ocelot::translator {

/// `requestedLanes` is the user's `--lanes`, or 0. `preferredLanes` is what suits the CPU.
RegionPlan choosePlan(const emulator::Executable& executable, Dim3 blockDim,
                      unsigned requestedLanes, unsigned preferredLanes,
                      const analysis::LaunchAssumptions& assumptions);

}  // namespace ocelot::translator
