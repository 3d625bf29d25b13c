#pragma once

// Looks up the texture and surface objects that a launch will use, for the form of its kernel that
// is specialised for them (ocelot/passes/inline_samplers.h).

#include "emulator/launch.h"
#include "ocelot/passes/inline_samplers.h"

namespace ocelot::runtime {

class BoundTextures {
 public:
  /// Leaves out the handles that name no object, and the objects that no SamplerKind describes.
  BoundTextures(const std::set<analysis::FixedPlace>& handles, const emulator::Launch& launch,
                uint32_t parameterSize);

  /// The launch's own parameters, and then a view for each of `kinds`, unless there are none.
  const std::byte* parameters() const { return reinterpret_cast<const std::byte*>(chunks_.data()); }

  passes::SamplerKinds kinds;

 private:
  /// A tensor map among the parameters must stay aligned.
  struct alignas(64) Chunk {
    std::array<std::byte, 64> bytes;
  };

  void store(size_t offset, const void* bytes, size_t size);

  std::vector<Chunk> chunks_;
};

}  // namespace ocelot::runtime
