#include "emulator/descriptor_use.h"

#include <algorithm>

namespace ocelot::emulator {

DescriptorUse& DescriptorUse::ofThisWorker() {
  thread_local DescriptorUse use;
  return use;
}

void DescriptorUse::start() {
  ranges.clear();
  tensorCoreOperations = 0;
  isRecording_ = true;
}

const DescriptorUse& DescriptorUse::finish() {
  if (!std::exchange(isRecording_, false) || ranges.empty()) return *this;
  std::ranges::sort(ranges, {}, &Range::start);
  auto last = ranges.begin();
  for (const Range& range : ranges) {
    if (range.start > last->start + last->bytes) *++last = range;
    last->bytes = std::max(last->bytes, range.start + range.bytes - last->start);
  }
  ranges.erase(last + 1, ranges.end());
  return *this;
}

}  // namespace ocelot::emulator
