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

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "ocelot/kernel/operation.h"

namespace ocelot::emulator {

/// Different for each operation of `red` on each type, and never 0.
constexpr uint8_t reductionNumber(ptx::Modifier name, ptx::Type type) {
  using enum ptx::Modifier;
  constexpr std::array kNames{Add, And, Or, Xor, Min, Max};
  const auto position = std::ranges::find(kNames, name) - kNames.begin();
  const bool hasSign = (name == Min || name == Max) && ptx::isSigned(type);
  return uint8_t(8 * (position + 1) + 4 * int{hasSign} + 2 * int{ptx::isFloat(type)} +
                 int{ptx::bitsOf(type) == 64});
}

class CombinedUpdates {
 public:
  static constexpr uint64_t kLineSize = 64;
  static constexpr uint32_t kSlots = 4096;
  /// Gives different slots to arrays that are a multiple of the cache's size apart.
  static constexpr uint32_t kSlotsBetweenRounds = 0x9E5;

  /// One operation on one type.
  struct Reduction {
    uint8_t number;     ///< See `reductionNumber`
    uint64_t identity;  ///< Repeated to fill the word
    void (*apply)(std::byte* line, const std::byte* sums);
  };

  /// Addresses that include every line with pending updates.
  struct Range {
    uint64_t start = 0;
    uint64_t size = 0;
  };

  struct Lines {
    alignas(kLineSize) std::array<std::byte, kSlots * kLineSize> sums;
    std::array<uint64_t, kSlots> tags{};  ///< 0 for a free slot
    std::array<const Reduction*, kSlots> reductions;
    std::array<uint16_t, kSlots> usedSlots;
  };

  /// What compiled code uses, through kernel::Input::CombinedUpdates. It is the first member.
  struct Header {
    Range range;
    Lines* lines = nullptr;   ///< The thread's, from the first update until they are flushed
    int64_t credit = kSlots;  ///< What combining has gained so far
    /// If every line of `range` has a slot, as a histogram's soon have, and all for one reduction:
    /// its number. Otherwise 0.
    uint8_t reductionOfRange = 0;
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
    if (header_.lines == nullptr) allocate();
    header_.credit += count;
    if (header_.credit < 0) flush();
    return isOpen_;
  }

  static uint32_t slotOf(uint64_t address) {
    const auto line = uint32_t(address / kLineSize);
    return (line + line / kSlots * kSlotsBetweenRounds) % kSlots;
  }
  /// The tag of a misaligned address matches no line.
  static uint64_t tagOf(uint64_t address, uint64_t size, uint8_t reductionNumber) {
    return (address & ~(kLineSize - size)) ^ (uint64_t{reductionNumber} << 56);
  }
  const uint64_t* tags() const { return header_.lines->tags.data(); }
  std::byte* sums() const { return header_.lines->sums.data(); }
  /// Gives the address's line its slot. An illegal address raises a signal.
  void admit(uint64_t address, const Reduction& reduction);

  const Range& range() const { return header_.range; }
  /// Counts a warp's access inside `range()`. Returns false if such checks have cost too much.
  bool countCheck() { return (header_.credit -= kCheckCost) >= 0; }
  /// For an address inside `range()`.
  bool isPending(uint64_t address) const {
    const uint32_t slot = slotOf(address);
    return header_.lines->tags[slot] != 0 && lineIn(slot) == address - address % kLineSize;
  }

 private:
  // Costs are in updates that were combined.
  static constexpr int64_t kEvictionCost = 4;
  static constexpr int64_t kCheckCost = 8;

  explicit CombinedUpdates(bool isOpen) : isOpen_(isOpen) {}
  void allocate();
  uint64_t lineIn(uint32_t slot) const {
    return tagOf(header_.lines->tags[slot], 1, header_.lines->reductions[slot]->number);
  }
  void apply(uint32_t slot) const;
  void clear();

  Header header_;
  bool isOpen_;
  uint32_t usedCount_ = 0;
  uint8_t onlyReduction_ = 0;  ///< 0 once lines have had different ones
};

}  // namespace ocelot::emulator
