#include "runtime/devices/kernel_variants.h"

#include "emulator/executable.h"

namespace ocelot::runtime {
namespace {

constexpr uint64_t kLongestRow = 1 << 16;
constexpr size_t kMaxVariants = 16;

}  // namespace

KernelVariants::KernelVariants(CompileQueue& queue, const emulator::Executable& executable)
    : queue_(queue),
      executable_(executable),
      rowLengths_(analysis::findRowLengths(executable.kernel(), executable.loops())) {}

KernelVariants::Key KernelVariants::generalKeyOf(const emulator::Launch& launch) {
  return {launch.block,
          {.hasLongGrid = launch.grid.x > analysis::longestOrdinaryGrid(launch.block)}};
}

KernelVariants::Key KernelVariants::keyOf(const emulator::Launch& launch) const {
  Key key = generalKeyOf(launch);
  for (const auto& [reg, place] : rowLengths_) {
    uint64_t value = 0;
    std::memcpy(&value, launch.parameters + place.offset, place.size);
    if (value != 0 && value % kWarpSize == 0 && value <= kLongestRow)
      key.second.values.emplace(reg, value);
  }
  return key;
}

TieredKernel& KernelVariants::variantFor(const Key& key) {
  return variants_.try_emplace(key, queue_, executable_, key.first, key.second).first->second;
}

TieredKernel& KernelVariants::generalFor(const emulator::Launch& launch) {
  const std::scoped_lock lock(mutex_);
  return variantFor(generalKeyOf(launch));
}

KernelVariants::Choice KernelVariants::chooseFor(const emulator::Launch& launch) {
  const Key key = keyOf(launch);
  const std::scoped_lock lock(mutex_);
  if (queue_.isPrecompiling()) {
    variantFor(generalKeyOf(launch)).compileNow();
    if (variants_.size() < kMaxVariants) variantFor(key).compileNow();
  }
  if (!first_) first_ = key;
  if (key == first_ || key.second.values.empty()) return {variantFor(key)};
  TieredKernel& general = variantFor(generalKeyOf(launch));
  if (general.code() == nullptr || (variants_.size() >= kMaxVariants && !variants_.contains(key)))
    return {general};
  TieredKernel& own = variantFor(key);
  return own.code() != nullptr ? Choice{own} : Choice{general, &own};
}

}  // namespace ocelot::runtime
