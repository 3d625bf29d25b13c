#pragma once

// Chooses which compiled variant of a kernel a launch uses.
//
// A kernel is compiled for each size of thread block, and again for very long grids. If it loops
// over rows whose length is an argument (analysis/row_lengths.h), it may also be compiled for that
// length. A length counts if it is a multiple of 32, since only then do the lanes stay together,
// and if it is small, since a large one is more likely the size of the whole problem.
//
// The lengths of a kernel's first launch get their variant in place of the general one, as most
// programs never use others. Launches with other lengths share the general variant, and earn their
// own once they have run in it for as long as compiling takes:
//
//     normalise<<<rows, 256>>>(x, 4096)     the variant for 4096
//     normalise<<<rows, 256>>>(y, 1000)     the general variant
//     normalise<<<rows, 256>>>(z, 1024)     the general variant, and in time one for 1024

#include <map>

#include "ocelot/analysis/row_lengths.h"
#include "runtime/devices/tiering.h"

namespace ocelot::runtime {

/// Any thread may call it.
class KernelVariants {
 public:
  struct Choice {
    TieredKernel& current;
    /// Unless null, a better variant, to which the launch's time should be added.
    TieredKernel* candidate = nullptr;
  };

  KernelVariants(CompileQueue& queue, const emulator::Executable& executable);

  Choice chooseFor(const emulator::Launch& launch);
  TieredKernel& generalFor(const emulator::Launch& launch);

 private:
  using Key = std::pair<Dim3, analysis::LaunchAssumptions>;

  static Key generalKeyOf(const emulator::Launch& launch);
  Key keyOf(const emulator::Launch& launch) const;
  TieredKernel& variantFor(const Key& key);

  CompileQueue& queue_;
  const emulator::Executable& executable_;
  const std::vector<analysis::ArgumentRegister> rowLengths_;
  std::mutex mutex_;
  std::optional<Key> first_;
  std::map<Key, TieredKernel> variants_;
};

}  // namespace ocelot::runtime
