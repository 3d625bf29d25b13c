// `cp.async.bulk.tensor` and `cp.reduce.async.bulk.tensor`, which are complete as soon as they are
// issued. tensor_box.h says which rows of global memory they move. This file lays those out in
// shared memory, and converts their elements.

#include <fmt/core.h>

#include "emulator/descriptor_use.h"
#include "emulator/executable.h"
#include "emulator/instructions/cluster/delivery.h"
#include "emulator/instructions/cluster/reduction.h"
#include "emulator/instructions/cluster/tensor_box.h"
#include "emulator/instructions/handlers.h"
#include "emulator/observer.h"

namespace ocelot::emulator {
namespace {

using kernel::TensorMap;

/// The piece of a row that every swizzle keeps together.
constexpr uint32_t kChunk = 16;
constexpr unsigned kTileAlignment = 128;

/// Room for the longest row: 256 elements of 8 bytes.
using RowBuffer = std::array<std::byte, 2048>;

/// The layout of a box in shared memory. A swizzle permutes the chunks of each line of 128 bytes by
/// the line's own address, and a row that is shorter than the swizzle's span still takes all of it.
class TileLayout {
 public:
  explicit TileLayout(const TensorBox& box)
      : rowBytes_(box.map().isPadded() ? box.map().box[0] : box.rowBytes()),
        span_(box.map().swizzleSpan()),
        pitch_(box.map().isInterleaved() ? rowBytes_ : std::max(rowBytes_, span_)),
        flips_(box.map().atomicity == TensorMap::Atomicity::Bytes32Flip8) {
    constexpr std::array kAtomShifts{4U, 5U, 5U, 6U};
    atomShift_ = kAtomShifts.at(size_t(box.map().atomicity));
    if (span_ != 0) lineMask_ = span_ == 96 ? 1 : (span_ >> atomShift_) - 1;
  }

  uint64_t extent(uint64_t rows) const { return alignUp(rows * pitch_, std::max(span_, 1U)); }

  /// Calls `visit(offset in the window, offset in the row, size)` for the pieces of a row of the
  /// box at `start`.
  template <class Visitor>
  void forEachPiece(uint32_t start, size_t row, Visitor visit) const {
    start += uint32_t(row) * pitch_;
    if (span_ == 0) return visit(start, 0, rowBytes_);
    for (uint32_t byte = 0; byte < rowBytes_; byte += kChunk) {
      const uint32_t line = (start + byte) >> 7;
      const uint32_t place = (start + byte) ^ (line & lineMask_) << atomShift_;
      if (flips_ && line % 2 == 1) {
        visit(place + kChunk / 2, byte, kChunk / 2);
        visit(place, byte + kChunk / 2, kChunk / 2);
      } else {
        visit(place, byte, kChunk);
      }
    }
  }

 private:
  uint32_t rowBytes_;
  uint32_t span_;
  uint32_t pitch_;
  bool flips_;
  unsigned atomShift_ = 0;
  uint32_t lineMask_ = 0;
};

/// Rounds to nearest even, as a load through a map of `tf32` elements does.
void roundToTf32(std::span<std::byte> floats, bool flushes) {
  constexpr uint32_t kExponent = 0x7F800000;
  for (size_t at = 0; at < floats.size(); at += sizeof(uint32_t)) {
    uint32_t bits = 0;
    std::memcpy(&bits, &floats[at], sizeof bits);
    if (flushes && (bits & kExponent) == 0) bits &= 0x80000000;
    if ((bits & kExponent) != kExponent) bits = (bits + 0xFFF + (bits >> 13 & 1)) & ~0x1FFFU;
    std::memcpy(&floats[at], &bits, sizeof bits);
  }
}

/// Packs the lowest six bits of each byte, in place.
void packSixBits(std::span<std::byte> elements) {
  for (size_t group = 0; group < elements.size() / 4; ++group) {
    uint32_t bits = 0;
    for (unsigned index = 0; index < 4; ++index)
      bits |= (uint32_t(elements[4 * group + index]) & 63) << 6 * index;
    std::memcpy(&elements[3 * group], &bits, 3);
  }
}

/// One lane's copy or reduction.
class TensorCopy {
 public:
  TensorCopy(const Issue& issue, unsigned lane, std::vector<TensorRow>& rows)
      : issue_(issue),
        lane_(lane),
        box_(issue, lane),
        map_(box_.map()),
        layout_(box_),
        rows_(rows) {}

  void load() {
    if (map_.isPadded() && map_.atomicity == TensorMap::Atomicity::Bytes64)
      box_.fail("a padded type cannot be loaded with a swizzle of 64-byte pieces");
    const uint32_t extent = locateTile(locateShared, "the destination").second;
    deliver(issue_, lane_, {extent, kTileAlignment, uint32_t(rows_.size()) * box_.rowBytes()},
            [this](const SharedPlace& tile, const void* mbarrier) {
              if (announceUses(tile, AsyncRange::Use::Write, AsyncRange::Use::Read, mbarrier))
                loadRows(tile);
            });
  }

  void store() {
    if (map_.element == TensorMap::Element::Padded4)
      box_.fail("a tensor of padded 4-bit elements can only be loaded");
    std::optional<Reduction> reduction;
    if (issue_.operation().opcode() == Opcode::CpReduceTensor) reduction.emplace(makeReduction());
    const SharedPlace tile = locateTile(locateOwnShared, "the source").first;
    if (!announceUses(tile, AsyncRange::Use::Read,
                      reduction ? AsyncRange::Use::Reduce : AsyncRange::Use::Write, nullptr))
      return;
    RowBuffer buffer;
    for (size_t index = 0; index < rows_.size(); ++index) {
      const auto [start, first, end] = rows_[index];
      if (first == end) continue;
      layout_.forEachPiece(tile.offset, index, [&](uint32_t place, uint32_t byte, uint32_t size) {
        std::memcpy(&buffer[byte], tile.block->window() + place, size);
      });
      if (map_.isPadded()) packSixBits(std::span(buffer).first(map_.box[0]));
      if (reduction) {
        reduction->apply(issue_, start + first, &buffer[first], end - first);
      } else {
        std::memcpy(start + first, &buffer[first], end - first);
      }
    }
  }

 private:
  /// Finds the box's place in shared memory and its extent there, and then lists its rows, whose
  /// number that has bounded.
  std::pair<SharedPlace, uint32_t> locateTile(decltype(locateShared)& locate,
                                              std::string_view what) {
    const uint64_t extent = layout_.extent(box_.rowCount());
    const SharedPlace tile = locate(issue_, lane_, issue_.pointer(OperandName::Address, lane_),
                                    extent, kTileAlignment, what);
    box_.listRows(rows_);
    if (DescriptorUse* use = DescriptorUse::wantedBy(issue_))
      for (const auto& [start, first, end] : rows_) use->add(start + first, end - first);
    return {tile, uint32_t(extent)};
  }

  Reduction makeReduction() const {
    using enum Modifier;
    const ptx::Mnemonic& mnemonic = issue_.operation().mnemonic;
    const Type type = map_.type();
    const bool isHalf = type == Type::F16 || type == Type::Bf16;
    const bool isWord = isInteger(type) && bitsOf(type) >= 32;
    bool isAllowed = isFloat(type) || (isWord && type != Type::S64);
    if (mnemonic.hasAny({Min, Max})) isAllowed = isWord || isHalf;
    if (mnemonic.hasAny({Inc, Dec})) isAllowed = type == Type::U32;
    if (mnemonic.hasAny({And, Or, Xor})) isAllowed = isWord;
    if (!isAllowed)
      box_.fail(fmt::format("this reduction is not defined for a tensor of .{} elements",
                            spelling(type)));
    return {mnemonic, type};
  }

  /// Tells the observers of every byte that the copy touches. Returns whether it may go ahead.
  bool announceUses(const SharedPlace& tile, AsyncRange::Use ofShared, AsyncRange::Use ofGlobal,
                    const void* mbarrier) const {
    if (!isObserved(issue_)) return true;
    std::vector<AsyncRange> ranges;
    const std::byte* stored = issue_.pointer(OperandName::TensorMap, lane_);
    if (size_t(stored - issue_.launch->parameters) >=
        issue_.launch->executable->kernel().parameterSize)
      ranges.push_back({AsyncRange::Use::Read, stored, TensorMap::kSize});
    for (size_t index = 0; index < rows_.size(); ++index) {
      const auto [start, first, end] = rows_[index];
      if (first != end) ranges.push_back({ofGlobal, start + first, end - first});
      // A store does not read what lies beyond the tensor's edge.
      const bool isClipped =
          ofShared == AsyncRange::Use::Read && (!map_.isPadded() || first == end);
      const uint32_t used = isClipped ? end : sizeof(RowBuffer);
      layout_.forEachPiece(tile.offset, index, [&](uint32_t place, uint32_t byte, uint32_t size) {
        if (byte < used)
          ranges.push_back({ofShared, tile.block->window() + place, std::min(size, used - byte)});
      });
    }
    return announce(issue_, {AsyncKind::BulkCopy, lane_, ranges, {}, mbarrier});
  }

  bool roundsToTf32() const {
    return map_.element == TensorMap::Element::Tf32 || map_.element == TensorMap::Element::Tf32Ftz;
  }

  void loadRows(const SharedPlace& tile) const {
    const uint32_t rowBytes = box_.rowBytes();
    const bool converts = map_.isPadded() || roundsToTf32();
    const TileLayout layout = layout_;  // A copy that stores to shared memory cannot change
    std::byte* window = tile.block->window();
    RowBuffer buffer;
    for (size_t index = 0; index < rows_.size(); ++index) {
      const TensorRow row = rows_[index];
      const std::byte* source = row.start;
      if (converts || row.end - row.first != rowBytes) source = convertRow(row, buffer);
      // A GPU hides the latency of the copy. The next one usually takes the following bytes.
      __builtin_prefetch(row.start + rowBytes, 0, 2);
      __builtin_prefetch(row.start + 2 * rowBytes - 1, 0, 2);
      layout.forEachPiece(tile.offset, index, [&](uint32_t place, uint32_t byte, uint32_t size) {
        std::memcpy(window + place, source + byte, size);
      });
    }
  }

  /// Puts the row into the buffer as shared memory is to have it, and returns the buffer.
  const std::byte* convertRow(const TensorRow& row, RowBuffer& buffer) const {
    // Repeated, these bits are the NaN that marks an element out of bounds, in every format.
    const uint16_t fill = map_.fillsWithNan != 0 ? kernel::kOutOfBoundsNan : 0;
    for (uint32_t at = 0; at < box_.rowBytes(); at += sizeof fill)
      std::memcpy(&buffer[at], &fill, sizeof fill);
    const std::span inBounds = std::span(buffer).subspan(row.first, row.end - row.first);
    std::copy_n(row.start + row.first, inBounds.size(), inBounds.begin());
    if (roundsToTf32()) roundToTf32(inBounds, map_.element == TensorMap::Element::Tf32Ftz);
    if (map_.isPadded()) {
      const unsigned packedBytes = 2 * map_.unitBits();
      for (unsigned chunk = map_.box[0] / kChunk; chunk-- > 0;) {
        std::memmove(&buffer[chunk * kChunk], &buffer[chunk * packedBytes], packedBytes);
        std::memset(&buffer[chunk * kChunk + packedBytes], 0, kChunk - packedBytes);
      }
    }
    return buffer.data();
  }

  const Issue& issue_;
  unsigned lane_;
  TensorBox box_;
  const TensorMap& map_;
  TileLayout layout_;
  std::vector<TensorRow>& rows_;
};

template <void (TensorCopy::*kDirection)()>
void copyTensor(const Issue& issue) {
  // An illegal address leaves a handler without running its destructors.
  thread_local std::vector<TensorRow> rows;
  for (const unsigned lane : issue.activeLanes()) (TensorCopy(issue, lane, rows).*kDirection)();
}

}  // namespace

Handler tensorCopyHandler(const Operation& operation) {
  if (operation.opcode() != Opcode::CpAsyncTensor && operation.opcode() != Opcode::CpReduceTensor)
    return nullptr;
  return operation.has(Modifier::BulkGroup) ? copyTensor<&TensorCopy::store>
                                            : copyTensor<&TensorCopy::load>;
}

}  // namespace ocelot::emulator
