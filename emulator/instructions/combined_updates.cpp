#include "emulator/instructions/combined_updates.h"

#include <algorithm>
#include <cstring>
#include <memory>

namespace ocelot::emulator {
namespace {

thread_local CombinedUpdates* updatesOfThread = nullptr;

}  // namespace

CombinedUpdates::CombinedUpdates() : isOpen_(true) {
  static_assert(offsetof(CombinedUpdates, header_) == 0);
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
  header_.lines = lines.get();
}

void CombinedUpdates::admit(uint64_t address, const Reduction& reduction) {
  // This read makes a bad address fault at the instruction that has it.
  [[maybe_unused]] const std::byte touched = *reinterpret_cast<const volatile std::byte*>(address);
  const uint32_t slot = slotOf(address);
  onlyReduction_ = usedCount_ == 0 || onlyReduction_ == reduction.number ? reduction.number : 0;
  if (header_.lines->tags[slot] != 0) {
    apply(slot);
    header_.credit -= kEvictionCost;
  } else {
    header_.lines->usedSlots[usedCount_++] = uint16_t(slot);
  }
  header_.lines->tags[slot] = tagOf(address, 1, reduction.number);
  header_.lines->reductions[slot] = &reduction;
  for (size_t at = 0; at < kLineSize; at += sizeof reduction.identity)
    std::memcpy(&header_.lines->sums[slot * kLineSize + at], &reduction.identity,
                sizeof reduction.identity);

  const uint64_t line = lineIn(slot);
  const uint64_t end = std::max(header_.range.start + header_.range.size, line + kLineSize);
  header_.range.start = header_.range.size == 0 ? line : std::min(header_.range.start, line);
  header_.range.size = end - header_.range.start;
  header_.reductionOfRange = usedCount_ * kLineSize == header_.range.size ? onlyReduction_ : 0;
}

void CombinedUpdates::apply(uint32_t slot) const {
  header_.lines->reductions[slot]->apply(reinterpret_cast<std::byte*>(lineIn(slot)),
                                         &header_.lines->sums[slot * kLineSize]);
}

void CombinedUpdates::flush() {
  for (uint32_t index = 0; index < usedCount_; ++index) apply(header_.lines->usedSlots[index]);
  clear();
  isOpen_ = false;
  header_.lines = nullptr;
}

void CombinedUpdates::clear() {
  while (usedCount_ != 0) header_.lines->tags[header_.lines->usedSlots[--usedCount_]] = 0;
  header_.range = {};
}

}  // namespace ocelot::emulator
