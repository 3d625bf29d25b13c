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

/// The cheap cases of Ordering::precedes, for the threads of one warp. Its fields are the lowest
/// stamps of their times.
struct Viewpoint {
  bool follows(Stamp earlier, Stamp own) const {
    const uint64_t bits = earlier.bits;
    if (bits < turnStart) return bits == 0;
    const uint64_t apart = (bits ^ own.bits) & lowBits(Stamp::kThreadBits);
    return bits < afterBarrier || apart == 0 || (apart < kWarpSize && bits < afterWarpSync);
  }

  bool followsAll(const Cell& cell, Stamp own) const {
    return follows(cell.write, own) && follows(cell.reads[0], own) && follows(cell.reads[1], own);
  }

  void noteRead(Cell& cell, Stamp own) const {
    cell.reads[follows(cell.reads[0], own) ? 0 : 1] = own;
  }

  uint64_t turnStart;
  uint64_t afterBarrier;
  uint64_t afterWarpSync;
};

/// The history of some memory, made only for the parts that are touched.
class AccessHistory {
 public:
  static constexpr unsigned kLineBytes = 128;

  static constexpr unsigned kLargestCell = 16;

  /// While warps access a line only with consecutive lanes at consecutive places, the cell of a
  /// warp's first place stands for all of that warp's.
  struct Line {
    Cell first;
    /// One for each place, or in a grouped line for each 32 places. Null while `first` is enough.
    Cell* cells = nullptr;
    uint8_t shift = 0;  ///< The logarithm of the bytes in a place
    bool isUsed = false;
    bool isGrouped = false;

    bool isDivided() const { return cells != nullptr && !isGrouped; }
  };

  Line& lineAt(uint64_t offset) {
    const uint64_t line = offset / kLineBytes;
    const uint64_t page = line / kPageLines;
    if (page >= pages_.size() || pages_[page] == nullptr) addPage(page);
    return pages_[page][line % kPageLines];
  }

  /// The cell that stands for a run of places of `1 << shift` bytes, which fills a line or a warp.
  /// Null if the line has been used in another way.
  Cell* cellOfRun(uint64_t offset, unsigned shift) {
    Line& line = lineAt(offset);
    if (!line.isUsed) prepareForRuns(line, shift);
    if (line.shift != shift || line.isDivided()) return nullptr;
    return line.isGrouped ? line.cells + (offset % kLineBytes >> shift) / kWarpSize : &line.first;
  }

  /// Visits the cells of exactly these bytes.
  template <class Visitor>
  void forEachCell(uint64_t offset, uint32_t size, Visitor visit) {
    const auto shift = unsigned(std::countr_zero(offset | size | kLargestCell));
    for (const uint64_t end = offset + size; offset < end;) {
      Line& line = lineAt(offset);
      if (!line.isDivided() || line.shift > shift) divide(line, shift);
      visit(line.cells[offset % kLineBytes >> line.shift]);
      offset += uint64_t{1} << line.shift;
    }
  }

  /// It must outlive this.
  std::pmr::memory_resource* storage = nullptr;

 private:
  static constexpr uint64_t kPageLines = 32;

  void addPage(uint64_t page);
  void prepareForRuns(Line& line, unsigned shift) const;
  /// Gives the line a cell for every `1 << shift` bytes, or finer ones.
  void divide(Line& line, unsigned shift) const;

  std::vector<Line*> pages_;
};

}  // namespace ocelot::emulator::check
