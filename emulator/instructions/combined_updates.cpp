#include "emulator/instructions/combined_updates.h"

#include <algorithm>
#include <cstring>
#include <memory>

namespace ocelot::emulator {
namespace {

thread_local CombinedUpdates* updatesOfThread = nullptr;

}  // namespace

CombinedUpdates::CombinedUpdates() : isOpen_(true) {
  static_assert(offsetof(CombinedUpdates, range_) == 0);
  updatesOfThread = this;
}

CombinedUpdates::~CombinedUpdates() {
  clear();
  updatesOfThread = nullptr;
}

CombinedUpdates& CombinedUpdates::current() {
  static CombinedUpdates closed(false);
  return updatesOfThread != nullptr ? *updatesOfThread : closed;
}

void CombinedUpdates::allocate() {
  thread_local const auto lines = std::make_unique_for_overwrite<Lines>();
  lines_ = lines.get();
}

void CombinedUpdates::admit(uint64_t address, const Reduction& reduction) {
  // This read makes a bad address fault at the instruction that has it.
  [[maybe_unused]] const std::byte touched = *reinterpret_cast<const volatile std::byte*>(address);
  const uint32_t slot = slotOf(address);
  onlyReduction_ = usedCount_ == 0 || onlyReduction_ == &reduction ? &reduction : nullptr;
  if (lines_->tags[slot] != 0) {
    apply(slot);
    credit_ -= kEvictionCost;
  } else {
    lines_->usedSlots[usedCount_++] = uint16_t(slot);
  }
  lines_->tags[slot] = tagOf(address, 1, reduction);
  lines_->reductions[slot] = &reduction;
  for (size_t at = 0; at < kLineSize; at += sizeof reduction.identity)
    std::memcpy(&lines_->sums[slot * kLineSize + at], &reduction.identity,
                sizeof reduction.identity);

  const uint64_t line = lineIn(slot);
  const uint64_t end = std::max(range_.start + range_.size, line + kLineSize);
  range_.start = range_.size == 0 ? line : std::min(range_.start, line);
  range_.size = end - range_.start;
}

void CombinedUpdates::apply(uint32_t slot) const {
  lines_->reductions[slot]->apply(reinterpret_cast<std::byte*>(lineIn(slot)),
                                  &lines_->sums[slot * kLineSize]);
}

void CombinedUpdates::flush() {
  for (uint32_t index = 0; index < usedCount_; ++index) apply(lines_->usedSlots[index]);
  clear();
  isOpen_ = false;
}

void CombinedUpdates::clear() {
  while (usedCount_ != 0) lines_->tags[lines_->usedSlots[--usedCount_]] = 0;
  range_ = {};
}

}  // namespace ocelot::emulator
