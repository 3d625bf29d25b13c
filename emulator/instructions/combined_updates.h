#pragma once

// A worker's private sums for `red` operations on global memory (ocelot/passes/combine_atomics.h).
//
// They are a direct-mapped cache of lines. A line starts with the identity of its operation in
// every element, and takes updates with plain instructions. When it is evicted or flushed, its sums
// are applied to memory atomically. Whoever runs thread blocks that do not poll may make one:
//
//     CombinedUpdates updates;          blocks that this thread starts from now on use it
//     ... run thread blocks ...
//     updates.flush();                  before the launch counts as finished
//
// Without one, `red` goes straight to memory. It does so too once combining has proved not to pay,
// because lines are seldom used twice or the kernel reads what it updates.

#include <array>
#include <cstddef>
#include <cstdint>

namespace ocelot::emulator {

class CombinedUpdates {
 public:
  static constexpr uint64_t kLineSize = 64;

  /// One operation on one type.
  struct Reduction {
    uint8_t number;     ///< Different for each, and not 0
    uint64_t identity;  ///< Repeated to fill the word
    void (*apply)(std::byte* line, const std::byte* sums);
  };

  /// Addresses that include every line with pending updates. Compiled code reads it through
  /// kernel::Input::CombinedUpdates, so it is the first member.
  struct Range {
    uint64_t start = 0;
    uint64_t size = 0;
  };

  CombinedUpdates();
  CombinedUpdates(const CombinedUpdates&) = delete;
  CombinedUpdates& operator=(const CombinedUpdates&) = delete;
  /// Drops what has not been flushed, as after a fault.
  ~CombinedUpdates();

  /// This thread's, or else one that is closed.
  static CombinedUpdates& current();

  /// Applies all pending updates, and closes. An illegal address raises a signal.
  void flush();

  /// Counts the updates of one warp. Returns false if they must go straight to memory.
  bool begin(unsigned count) {
    if (!isOpen_) return false;
    if (lines_ == nullptr) allocate();
    credit_ += count;
    if (credit_ < 0) flush();
    return isOpen_;
  }

  // Arrays that are a multiple of the cache's size apart get different slots.
  static uint32_t slotOfLine(uint32_t line) { return (line + line / kSlots * 0x9E5) % kSlots; }
  static uint32_t slotOf(uint64_t address) { return slotOfLine(uint32_t(address / kLineSize)); }
  /// The tag of a misaligned address matches no line.
  static uint64_t tagOf(uint64_t address, uint64_t size, const Reduction& reduction) {
    return (address & ~(kLineSize - size)) ^ uint64_t { reduction.number } << 56;
  }
  const uint64_t* tags() const { return lines_->tags.data(); }
  std::byte* sums() const { return lines_->sums.data(); }
  /// Gives the address's line its slot. An illegal address raises a signal.
  void admit(uint64_t address, const Reduction& reduction);

  const Range& range() const { return range_; }
  /// Whether every line of `range()` has a slot, for this operation, so that tags need no check.
  bool holdsWholeRange(const Reduction& reduction) const {
    return onlyReduction_ == &reduction && usedCount_ * kLineSize == range_.size;
  }
  /// Counts a warp's access inside `range()`. Returns false if such checks have cost too much.
  bool countCheck() { return (credit_ -= kCheckCost) >= 0; }
  /// For an address inside `range()`.
  bool isPending(uint64_t address) const {
    const uint32_t slot = slotOf(address);
    return lines_->tags[slot] != 0 && lineIn(slot) == address - address % kLineSize;
  }

 private:
  static constexpr uint32_t kSlots = 4096;
  // Costs are in updates that were combined.
  static constexpr int64_t kEvictionCost = 4;
  static constexpr int64_t kCheckCost = 8;

  struct Lines {
    alignas(kLineSize) std::array<std::byte, kSlots * kLineSize> sums;
    std::array<uint64_t, kSlots> tags{};  ///< 0 for a free slot
    std::array<const Reduction*, kSlots> reductions;
    std::array<uint16_t, kSlots> usedSlots;
  };

  explicit CombinedUpdates(bool isOpen) : isOpen_(isOpen) {}
  void allocate();
  uint64_t lineIn(uint32_t slot) const {
    return tagOf(lines_->tags[slot], 1, *lines_->reductions[slot]);
  }
  void apply(uint32_t slot) const;
  void clear();

  Range range_;
  bool isOpen_;
  int64_t credit_ = kSlots;  ///< What combining has gained so far
  Lines* lines_ = nullptr;   ///< The thread's, from the first update on
  uint32_t usedCount_ = 0;
  const Reduction* onlyReduction_ = nullptr;  ///< Null once lines have had different ones
};

}  // namespace ocelot::emulator
