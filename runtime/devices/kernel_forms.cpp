#include "runtime/devices/kernel_forms.h"

#include "ocelot/passes/pipeline.h"

namespace ocelot::runtime {
namespace {

/// A smaller launch would have too few reshaped thread blocks for the workers, and would seldom
/// repay the passes.
constexpr uint64_t kMinSpecializedThreads = 1 << 14;

std::atomic<uint64_t> lastFormId = 0;

bool suitsReshaping(const emulator::Launch& launch, const kernel::Reshaping& reshaping,
                    Dim3 block) {
  for (unsigned axis = 0; axis < 3; ++axis)
    if (uint64_t{launch.grid[axis]} * launch.block[axis] >= kernel::kMaxReshapedExtent)
      return false;
  const Dim3 grid = reshaping.gridFor(launch.grid, block);
  const Dim3 extent = reshaping.convert(launch.grid * launch.block);
  const bool fillsWarps = 4 * uint64_t{extent.x} >= 3 * alignUp<uint64_t>(extent.x, kWarpSize);
  return fillsWarps && std::max({grid.x, grid.y, grid.z}) <= analysis::longestOrdinaryGrid(block);
}

/// A load that the kernel never reaches may lie beyond the program's variables.
std::set<analysis::FixedPlace> findReadableHandles(const kernel::Kernel& kernel,
                                                   uint64_t dataSize) {
  std::set<analysis::FixedPlace> handles = passes::findHandles(kernel);
  std::erase_if(handles, [&](const analysis::FixedPlace& place) {
    return place.base == kernel::Input::DataBase && place.offset + place.size > dataSize;
  });
  return handles;
}

}  // namespace

KernelForms::Form::Form(CompileQueue& queue, kernel::Kernel kernel)
    : executable(std::move(kernel)), variants(queue, executable), id(++lastFormId) {}

KernelForms::KernelForms(CompileQueue& queue, kernel::Kernel general, bool specializes,
                         uint64_t dataSize)
    : queue_(queue),
      general_(queue, std::move(general)),
      specializes_(specializes),
      handles_(specializes ? findReadableHandles(general_.executable.kernel(), dataSize)
                           : std::set<analysis::FixedPlace>()) {}

KernelForms::Form& KernelForms::formFor(Dim3 blockDim, bool mayReshape) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, isNew] = specialized_.try_emplace({blockDim, mayReshape});
  if (isNew)
    if (auto kernel = passes::specialize(general().kernel(), blockDim, mayReshape))
      entry->second = std::make_unique<Form>(queue_, std::move(*kernel));
  return entry->second ? *entry->second : general_;
}

KernelForms::Form* KernelForms::formFor(const Form& plain, const passes::SamplerKinds& kinds) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, isNew] = withSamplers_.try_emplace({&plain, kinds});
  if (isNew)
    if (kernel::Kernel kernel = plain.executable.kernel(); passes::inlineSamplers(kernel, kinds))
      entry->second = std::make_unique<Form>(queue_, std::move(kernel));
  return entry->second.get();
}

KernelForms::Form& KernelForms::adapt(emulator::Launch& launch) {
  Form* form = &general_;
  const bool isLarge = launch.grid.volume() >= kMinSpecializedThreads / launch.block.volume();
  if (specializes_ && isLarge && !launch.isSerial())
    form = &formFor(launch.block, !launch.isExplicitCluster && launch.gridWorkspace == nullptr);
  const kernel::Kernel& kernel = form->executable.kernel();
  if (kernel.reshaping && kernel.blockDim) {
    if (suitsReshaping(launch, *kernel.reshaping, *kernel.blockDim)) {
      launch.originalGrid = launch.grid;
      launch.block = *kernel.blockDim;
      launch.grid = kernel.reshaping->gridFor(launch.originalGrid, launch.block);
    } else {
      form = &formFor(launch.block, false);
    }
  }
  launch.executable = &form->executable;
  return *form;
}

BoundTextures KernelForms::bindTextures(const emulator::Launch& launch) const {
  return {handles_, launch, general().kernel().parameterSize};
}

KernelForms::Form& KernelForms::adapt(emulator::Launch& launch, const BoundTextures& textures) {
  Form& plain = adapt(launch);
  Form* form =
      textures.kinds.empty() || launch.isSerial() ? nullptr : formFor(plain, textures.kinds);
  if (form == nullptr) return plain;
  launch.executable = &form->executable;
  launch.parameters = textures.parameters();
  return *form;
}

// Unless it is reshaped, a form touches what the general one does, whose loops are easier to bound.
std::pair<const analysis::FootprintSummary*, uint64_t> KernelForms::summaryOf(Form& form) {
  Form& summarized = form.executable.kernel().reshaping ? form : general_;
  const std::scoped_lock lock(mutex_);
  if (!summarized.summary)
    summarized.summary.emplace(summarized.executable.kernel(), summarized.executable.loops());
  return {&*summarized.summary, summarized.id};
}

}  // namespace ocelot::runtime
