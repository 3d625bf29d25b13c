#pragma once

// Finds, for each basic block, the lanes of a slice that can ever be active in it. Memory accesses
// are then emitted for those lanes alone.
//
// It is a forward data-flow analysis. Each branch passes on the lanes in which its condition can be
// true, or can be false. It judges by the value in each thread if only the index decides that, and
// otherwise by the patterns of integer comparisons and by `and`, `or` and `not` of them.
// With 32 lanes and 256 threads:
//
//     b0: %p = setp.eq.u32 threadIdx.x, 0; branch %p, b1, b2     0xFFFFFFFF
//     b1: st ...                                                 0x00000001
//     b2: ...                                                    0xFFFFFFFF
//
// Guarantees: a superset of the lanes that are ever active, over all slices of the thread block.

#include "translator/plan/data_dependence.h"

namespace ocelot::translator {

std::vector<LaneMask> findPossibleLanes(const kernel::Kernel& kernel,
                                        const analysis::Divergence& divergence,
                                        const DataDependence& dependence,
                                        const analysis::Specialization& specialization);

}  // namespace ocelot::translator
