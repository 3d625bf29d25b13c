#pragma once

// Deals the clusters of a grid out to its workers.
//
// The starting order is cut into one range for each worker. A worker claims chunks from the front
// of its own range, and then from the others'. So each core streams through pages of its own, and
// finds in its cache what it wrote in the previous launch of the same shape.
//
// A chunk is half of what is left in its range, so that the workers finish together. Here two
// workers share 16 clusters, and worker 1 starts late:
//
//     worker 0    0-3   4-5   6   7   14
//     worker 1          8-11      12-13   15

#include <atomic>
#include <chrono>
#include <optional>
#include <vector>

namespace ocelot::runtime {

class ClusterRanges {
 public:
  /// The positions from `first` up to `end`.
  struct Chunk {
    uint64_t first = 0;
    uint64_t end = 0;
  };

  ClusterRanges(Chunk all, unsigned rangeCount);

  /// Takes one position, from the first range that has any left.
  std::optional<uint64_t> claimOne();
  bool areAllClaimed() const;

  /// One worker's way through the ranges.
  class Cursor {
   public:
    Cursor(ClusterRanges& ranges, unsigned worker) : ranges_(ranges), worker_(worker) {}

    /// Call it again when the chunk has run. Empty once all positions are claimed.
    std::optional<Chunk> claim();

   private:
    using Clock = std::chrono::steady_clock;
    static constexpr uint64_t kLowestLimit = 256;

    /// The work may lie in a small part of the grid, so chunks grow only while they prove short.
    uint64_t limitToShortTime(uint64_t size);

    ClusterRanges& ranges_;
    unsigned worker_;
    size_t emptyRanges_ = 0;
    uint64_t limit_ = kLowestLimit;
    std::optional<Clock::time_point> lastClaim_;
  };

 private:
  /// Each has a pair of cache lines to itself.
  struct alignas(128) Range {
    std::atomic<uint64_t> next = 0;  ///< May pass `end`
    uint64_t end = 0;
  };

  std::vector<Range> ranges_;
};

}  // namespace ocelot::runtime
