#pragma once

// Finds cheaper forms of the predicates that compare indices, which few slices disagree on.
//
// A varying predicate is a vector, and a branch on it must first pack that into a mask. For a test
// of the grid's edge, scalars say as much:
//
//     %p0 = setp.lt.s32 %x, %width       all if x[31] < width;  none if x[0] >= width
//     %p1 = setp.lt.s32 %y, %height      uniform
//     %p2 = and.pred %p0, %p1            all if both have all;  none if either has none
//
// Every form is emitted, and LLVM removes those that nothing uses.

#include "translator/emit/emitter.h"

namespace ocelot::translator {

/// Compares a value that counts up over the lanes with a uniform bound, as in `i < n`. The lanes
/// below the bound are a prefix, whose length is one scalar subtraction. Null for other
/// comparisons.
llvm::Value* compareWithBound(Emitter& e, const Operation& operation,
                              const Sources<LaneValue>& sources);

/// Records what scalars can tell of `result`, the vector of a pure operation on integers or
/// predicates.
void recordScalarFacts(Emitter& e, const Operation& operation, const Sources<LaneValue>& sources,
                       llvm::Value* result);

}  // namespace ocelot::translator
