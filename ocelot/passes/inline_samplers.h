#pragma once

// Specialises a kernel for the kinds of texture and surface object that a launch gives it. A warp
// whose lanes all lie inside the image then runs ordinary loads and arithmetic, which the
// translator vectorises like any others. For `tex1Dfetch<float>`:
//
//                                           b0: %p4 = %rd0 == view.handle && %r1 < view.size[0]
//                                               branch <all> %p4, b1, b2
//     b0: %r2 = tex.1d %rd0, %r1     =>     b1: %r2 = ld.u32 global [view.data + 4 * %r1]; jump b3
//         rest                              b2: %r2 = tex.1d %rd0, %r1; jump b3
//                                           b3: rest
//
// A filtered fetch gets a second version in b2, for the edges, if the object clamps or has a border
// of zeros.
//
// The launch must find the object before the kernel runs, so this needs a handle that the kernel
// loads from a fixed place among its parameters or variables. Each object's ImageView is a further
// parameter. The pass depends on a launch, and so is not among those of pipeline.h.
//
// Needs and keeps: the order of schedule-blocks.

#include <map>
#include <set>

#include "ocelot/analysis/fixed_loads.h"
#include "ocelot/passes/sampler_formulas.h"

namespace ocelot::passes {

/// The places of the handles that the pass could use.
std::set<analysis::FixedPlace> findHandles(const kernel::Kernel& kernel);

using SamplerKinds = std::map<analysis::FixedPlace, SamplerKind>;

/// The offset of the ImageView for the element of SamplerKinds at `position`, given the size of the
/// kernel's own parameters.
constexpr uint32_t offsetOfView(uint32_t parameterSize, size_t position) {
  return uint32_t(alignUp<size_t>(parameterSize, alignof(ImageView)) +
                  position * sizeof(ImageView));
}

/// Returns whether it has changed the kernel.
bool inlineSamplers(kernel::Kernel& kernel, const SamplerKinds& kinds);

}  // namespace ocelot::passes
