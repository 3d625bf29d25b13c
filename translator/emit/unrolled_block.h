#pragma once

// Emits a whole thread block as one function, for plan/unrolled_regions.h.
//
// Each region becomes a function for a single slice, which LLVM is to inline. The thread block's
// function calls it for each slice, with constants:
//
//     files = alloca
//     lanes0 = region0(state, 0, all, files);       lanes1 = region0(state, 1, all, files);
//     if (lanes0) region3(state, 0, lanes0, files);   if (lanes1) region3(state, 1, lanes1, files);
//
// The register files are private and every offset in them is constant, so LLVM turns what is live
// across a barrier into plain values.

#include "translator/emit/region.h"

namespace ocelot::translator {

/// Fills a function of the type RegionFunction. It runs all slices of a new thread block, whatever
/// its arguments say, and returns kFinished unless the emulator reports a fault.
void emitUnrolledBlock(llvm::Function& function, const RegionPlan& plan,
                       const TargetFeatures& features);

}  // namespace ocelot::translator
