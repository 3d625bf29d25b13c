#pragma once

// Chooses the kernel IR that a launch runs.
//
// A kernel has one general form. A launch of many threads gets the form that the specialising
// passes (ocelot/passes/pipeline.h) make for its size of thread block, if they change anything.
// A launch of any size that uses textures gets a form for their kinds too (bound_textures.h).
// Both engines run the chosen form, so the launch can still switch between them. Each form has
// compiled variants of its own (kernel_variants.h).
//
//     blur<<<dim3(4, 4), dim3(16, 16)>>>        the general form, since the launch is small
//     blur<<<dim3(120, 68), dim3(16, 16)>>>     a reshaped form, as 15 x 544 blocks of 128 x 2
//     blur<<<dim3(1, 900), dim3(16, 16)>>>      not reshaped, since half of the lanes would idle

#include "emulator/executable.h"
#include "ocelot/analysis/footprint.h"
#include "runtime/devices/bound_textures.h"
#include "runtime/devices/cache_tuner.h"
#include "runtime/devices/kernel_variants.h"

namespace ocelot::runtime {

/// Any thread may call it.
class KernelForms {
 public:
  struct Form {
    Form(CompileQueue& queue, kernel::Kernel kernel);

    const emulator::Executable executable;
    KernelVariants variants;
    CacheTuner cacheTuner;
    const uint64_t id;  ///< Unique in the process, unlike an address
    std::optional<analysis::FootprintSummary> summary;  ///< Made on demand
  };

  /// `dataSize` is that of the program's variables.
  KernelForms(CompileQueue& queue, kernel::Kernel general, bool specializes, uint64_t dataSize);

  const emulator::Executable& general() const { return general_.executable; }
  /// Sets the launch's executable, and reshapes its grid if the form demands that.
  Form& adapt(emulator::Launch& launch);
  bool usesTextures() const { return !handles_.empty(); }
  BoundTextures bindTextures(const emulator::Launch& launch) const;
  /// `adapt`, to a form that may also need the parameters of `textures`.
  Form& adapt(emulator::Launch& launch, const BoundTextures& textures);
  /// The footprints of a form's thread blocks, and an id that stands for them.
  std::pair<const analysis::FootprintSummary*, uint64_t> summaryOf(Form& form);

 private:
  Form& formFor(Dim3 blockDim, bool mayReshape);
  Form* formFor(const Form& plain, const passes::SamplerKinds& kinds);

  CompileQueue& queue_;
  Form general_;
  const bool specializes_;
  const std::set<analysis::FixedPlace> handles_;
  std::mutex mutex_;
  /// By the program's size of thread block, and whether it may be reshaped. Null for `general_`.
  std::map<std::pair<Dim3, bool>, std::unique_ptr<Form>> specialized_;
  /// By the form that each is made from. Null where that has no sampler to inline.
  std::map<std::pair<const Form*, passes::SamplerKinds>, std::unique_ptr<Form>> withSamplers_;
};

}  // namespace ocelot::runtime
