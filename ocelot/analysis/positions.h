#pragma once

// Proves that a kernel sees `threadIdx` and `blockIdx` only through a thread's position in the
// grid, `blockIdx * blockDim + threadIdx`, however nvcc has arranged that sum.
//
// Each register gets the coefficients with which it contains the two indices of each axis. Sums and
// constant multiples keep them. Once they stand in the ratio of the position, the register is an
// ordinary value, as both indices are from the start along an axis of one thread. Any other use of
// one that is not fails the proof. With a `blockDim.x` of 16:
//
//     %r1 = shl.b32 BlockX, 4          16 * blockIdx.x
//     %r2 = add.u32 %r0, ThreadX       1 * threadIdx.x, which no access or comparison may read
//     %r3 = add.u32 %r1, %r2           ordinary

#include "ocelot/kernel/kernel.h"

namespace ocelot::analysis {

/// The kernel's blocks must be scheduled. It holds for positions below 2^28.
bool dependsOnlyOnPosition(const kernel::Kernel& kernel, Dim3 block);

}  // namespace ocelot::analysis
