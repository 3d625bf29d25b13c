#include "runtime/devices/cluster_ranges.h"

#include <algorithm>
#include <utility>

namespace ocelot::runtime {

ClusterRanges::ClusterRanges(Chunk all, unsigned rangeCount) : ranges_(rangeCount) {
  uint64_t first = all.first;
  for (unsigned index = 0; index < rangeCount; ++index) {
    ranges_[index].next.store(first, std::memory_order_relaxed);
    ranges_[index].end = first += (all.end - first) / (rangeCount - index);
  }
}

std::optional<uint64_t> ClusterRanges::claimOne() {
  for (Range& range : ranges_)
    if (const uint64_t position = range.next++; position < range.end) return position;
  return std::nullopt;
}

bool ClusterRanges::areAllClaimed() const {
  return std::ranges::all_of(ranges_, [](const Range& range) { return range.next >= range.end; });
}

std::optional<ClusterRanges::Chunk> ClusterRanges::Cursor::claim() {
  std::vector<Range>& all = ranges_.ranges_;
  for (; emptyRanges_ < all.size(); ++emptyRanges_) {
    Range& range = all[(worker_ + emptyRanges_) % all.size()];
    const uint64_t next = range.next.load(std::memory_order_relaxed);
    if (next >= range.end) continue;
    // A worker with no others takes all at once.
    const uint64_t left = range.end - next;
    const uint64_t size = all.size() == 1 ? left : limitToShortTime((left + 1) / 2);
    const uint64_t first = range.next.fetch_add(size, std::memory_order_relaxed);
    if (first < range.end) return Chunk{first, std::min(first + size, range.end)};
  }
  return std::nullopt;
}

uint64_t ClusterRanges::Cursor::limitToShortTime(uint64_t size) {
  constexpr std::chrono::milliseconds kShortTime{1};
  constexpr uint64_t kHighestLimit = 4096;
  if (size <= kLowestLimit) return size;
  const Clock::time_point now = Clock::now();
  if (const auto last = std::exchange(lastClaim_, now))
    limit_ =
        std::clamp(now - *last < kShortTime ? 2 * limit_ : limit_ / 2, kLowestLimit, kHighestLimit);
  return std::min(size, limit_);
}

}  // namespace ocelot::runtime
