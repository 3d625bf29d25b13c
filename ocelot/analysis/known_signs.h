#pragma once

// Finds the integers whose sign is the same in every thread, where a kernel asks for it.
//
// C's division rounds towards zero, so nvcc compiles `i / 16` and `i % 16` of an `int` to a shift
// with a correction for negative numbers. That hides the patterns of both results, although an
// index is never negative:
//
//     for (int i = threadIdx.x; i < 1024; i += 256) tile[i / 16][i % 16] = ...;
//
//     %r1 = shr.s32 %r0, 31        0, since %r0 is from 0 to 1023
//     %r2 = shr.u32 %r1, 28
//     %r3 = add.s32 %r0, %r2
//     %r4 = shr.s32 %r3, 4

#include "ocelot/analysis/interval_program.h"
#include "ocelot/analysis/shape.h"

namespace ocelot::analysis {

/// The bounds of a special register in any launch that suits the specialisation.
Interval boundsOfInput(kernel::Input input, unsigned bits, const Specialization& specialization);

/// The result of each shift that leaves only a sign, if it is always the same. The kernel's blocks
/// must be scheduled.
std::map<const kernel::Operation*, uint64_t> findKnownSigns(const kernel::Kernel& kernel,
                                                            const Specialization& specialization);

}  // namespace ocelot::analysis
