#pragma once

// Looks up the texture and surface objects that a launch will use, for the form of its kernel that
// is specialised for them (ocelot/passes/inline_samplers.h).

#include "emulator/launch.h"
#include "ocelot/passes/inline_samplers.h"

namespace ocelot::runtime {

struct BoundTextures {
  /// Leaves out the handles that name no object, and the objects that no SamplerKind describes.
  BoundTextures(const std::set<analysis::FixedPlace>& handles, const emulator::Launch& launch,
                uint32_t parameterSize);

  passes::SamplerKinds kinds;
  /// The launch's own parameters, and then a view for each of `kinds`. Empty if there are none.
  std::vector<std::byte> parameters;
};

}  // namespace ocelot::runtime
