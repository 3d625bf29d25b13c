#pragma once

#include <array>
#include <memory>
#include <memory_resource>
#include <vector>

#include "ocelot/kernel/geometry.h"
#include "ocelot/support/bits.h"

namespace ocelot::emulator::check {

/// Who accessed memory, with which instruction, and when. Zero is no access, and later stamps are
/// larger.
struct Stamp {
  static constexpr unsigned kThreadBits = 10;
  static constexpr unsigned kSiteBits = 18;
  /// The write left the value of another that it was not ordered with.
  static constexpr uint64_t kIsRepeat = uint64_t{1} << (kThreadBits + kSiteBits);
  static constexpr unsigned kTimeShift = kThreadBits + kSiteBits + 1;

  static Stamp of(uint64_t time, uint32_t site, unsigned thread) {
    return {time << kTimeShift | uint64_t{site} << kThreadBits | thread};
  }

  uint64_t time() const { return bits >> kTimeShift; }
  uint32_t site() const { return uint32_t(bits >> kThreadBits & lowBits(kSiteBits)); }
  unsigned thread() const { return unsigned(bits & lowBits(kThreadBits)); }
  /// The same access by a later lane.
  Stamp plus(unsigned lanes) const { return {bits == 0 ? 0 : bits + lanes}; }

  uint64_t bits = 0;
};

/// The accesses to a few bytes that a later one can conflict with.
struct Cell {
  Stamp write;
  /// The oldest that nothing has superseded, and the latest other one.
  std::array<Stamp, 2> reads;
};

/// The history of some memory, made only for the parts that are touched.
class AccessHistory {
 public:
  static constexpr unsigned kLineBytes = 128;

  /// While warps access a line only as a whole, with consecutive lanes at consecutive places, the
  /// cell of its first place stands for all.
  struct Line {
    Cell first;
    Cell* cells = nullptr;
    uint8_t shift = 0;  ///< The logarithm of the bytes in a cell
    bool isUsed = false;
  };

  Line& lineAt(uint64_t offset) {
    const uint64_t line = offset / kLineBytes;
    const uint64_t page = line / kPageLines;
    if (page >= pages_.size() || pages_[page] == nullptr) addPage(page);
    return pages_[page][line % kPageLines];
  }
  /// Gives the line a cell for every `1 << shift` bytes, or finer ones.
  void divide(Line& line, unsigned shift);

  /// It must outlive this.
  std::pmr::memory_resource* storage = nullptr;

 private:
  static constexpr uint64_t kPageLines = 32;

  void addPage(uint64_t page);

  std::vector<Line*> pages_;
};

}  // namespace ocelot::emulator::check
