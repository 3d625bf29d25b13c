// `tcgen05.mma`. Each block of the group has its share of A's rows and of D, and holds a share of
// B's columns that all blocks use. Each quarter of a block's tensor memory then gets one product of
// at most 32 rows, with the A, metadata and scales that lie in the same quarter:
//
//     rows of a block                          quarter q has the rows   and the columns
//     128                                      32 q to 32 q + 31        all
//     64, with .ws or a dense pair             of half q % 2            of half q / 2
//     64 otherwise, in 16 lanes of a quarter   16 q to 16 q + 15        all
//     32, with .ws                             all                      of quarter q
//
// The manual draws the layouts of metadata and scales; the ones here are those of CuTe.

#include "emulator/instructions/tensor_memory/product.h"

#include <cmath>

#include "emulator/descriptor_use.h"
#include "emulator/instructions/float_format.h"
#include "emulator/instructions/matrix/product.h"
#include "emulator/instructions/tensor_memory/access.h"
#include "emulator/instructions/tensor_memory/instruction_descriptor.h"

namespace ocelot::emulator {
namespace {

constexpr unsigned kQuarters = 4;
constexpr unsigned kQuarterLanes = TensorMemory::kQuarterLanes;
constexpr unsigned kCellsPerLine = kLineBytes / sizeof(uint32_t);
constexpr unsigned kMaxColumns = 256;
constexpr size_t kMaxTilesOfA = size_t{3} * kQuarterLanes / kTileLines;
constexpr size_t kMaxTilesOfB = size_t{4} * kMaxColumns / kTileLines;

/// The part of the product that one quarter of one block's tensor memory holds.
struct Part {
  ThreadBlock& block;
  unsigned quarter;
  unsigned firstLane;
  unsigned firstRow;  ///< Among the block's rows
  unsigned firstColumn;
  uint32_t disabledRows;
};

class TensorMemoryProduct {
 public:
  explicit TensorMemoryProduct(const Issuer& issuer)
      : issuer_(issuer),
        descriptor_(InstructionDescriptor::of(issuer)),
        group_(issuer),
        d_(issuer.read(OperandName::TensorAddress)),
        hasAInShared_(issuer.issue.operation().a().bits == 64),
        zeroColumns_(issuer.read(OperandName::ZeroColumns)) {
    const unsigned rows = descriptor_.m / group_.size();
    const bool usesHalfTheLanes =
        rows == 64 && (group_.size() == 2 ? descriptor_.isSparse : !issuer.has(Modifier::Ws));
    rows_ = usesHalfTheLanes ? kQuarterLanes / 2 : kQuarterLanes;
    rowGroups_ = rows / rows_;
    columns_ = descriptor_.n * rowGroups_ / kQuarters;
    form_ = {.a = descriptor_.a.type,
             .b = descriptor_.b.type,
             .c = issuer.read(OperandName::Predicate) != 0 ? descriptor_.d : Type::None,
             .d = descriptor_.d,
             .rowTiles = rows_ / kTileLines,
             .columnTiles = columns_ / kTileLines,
             .depthTiles = descriptor_.depthTiles,
             .saturates = descriptor_.saturates,
             .isSparse = descriptor_.isSparse,
             .negates = descriptor_.negates,
             .scalesPerLine = descriptor_.scalesPerLine};
    if (d_.lane % rows_ != 0 || d_.lane >= kQuarterLanes)
      issuer.failToAccess("needs D to start at lane 0{}, not {}", usesHalfTheLanes ? " or 16" : "",
                          d_.lane);
    if (!hasAInShared_ && descriptor_.a.isTransposed)
      issuer.fail("cannot transpose an A that is in tensor memory");
  }

  void run() {
    TensorAccesses accesses(issuer_);
    for (const ThreadBlock* block : group_) accesses.add(sharedB(*block));
    forEachPart([&](const Part& part) { describe(part, accesses); });
    if (!accesses.announceAs(AsyncKind::TensorCore)) return;

    if (DescriptorUse* use = DescriptorUse::wantedBy(issuer_.issue))
      use->tensorCoreOperations += uint64_t{2} * descriptor_.m * descriptor_.n * depth();

    TileBuffer<kMaxTilesOfB> b;
    const size_t tilesPerBlock = descriptor_.n / group_.size() / kTileLines * form_.depthTiles;
    for (unsigned index = 0; index < group_.size(); ++index)
      sharedB(group_[index]).copyAsB(b.at(index * tilesPerBlock));
    if ((zeroColumns_ >> 39 & 1) != 0) clearMaskedColumns(b.at(0));
    const MicroKernel kernel = fastestMicroKernelsFor(form_).single;
    forEachPart([&](const Part& part) {
      multiplyPart(part, b.at(size_t{part.firstColumn} / kTileLines * form_.depthTiles), kernel);
    });
  }

 private:
  using Use = TensorAccesses::Use;

  template <class Visitor>
  void forEachPart(Visitor visit) const {
    for (unsigned index = 0; index < group_.size() * kQuarters; ++index) {
      const unsigned quarter = index % kQuarters;
      const uint64_t disabled = issuer_.read(OperandName::DisabledLanes, index) >> d_.lane;
      visit(Part{group_[index / kQuarters], quarter, quarter * kQuarterLanes + d_.lane,
                 quarter % rowGroups_ * rows_, quarter / rowGroups_ * columns_,
                 uint32_t(disabled & lowBits(rows_))});
    }
  }

  /// K. An element of six bits takes a byte.
  unsigned depth() const {
    return form_.depthTiles * kLineBytes * 8 / std::bit_ceil(bitsOf(form_.b));
  }
  unsigned depthTilesOfA() const { return form_.depthTiles / (form_.isSparse ? 2 : 1); }
  bool hasWideElements() const { return bitsOf(form_.a) >= 16; }

  SharedMatrix sharedFactor(const ThreadBlock& block, OperandName operand,
                            SharedMatrix::Extent extent) const {
    const bool isA = operand == OperandName::A;
    const InstructionDescriptor::Factor& factor = isA ? descriptor_.a : descriptor_.b;
    const std::string_view name = isA ? "A" : "B";
    extent.transposedBytes = factor.isTransposed ? bytesOf(factor.type) : 0;
    extent.padding = factor.padding;
    return {issuer_, block, name, MatrixDescriptor::ofTcgen05(issuer_, name, issuer_.read(operand)),
            extent};
  }

  SharedMatrix sharedA(const Part& part) const {
    return sharedFactor(part.block, OperandName::A, {part.firstRow, rows_, depthTilesOfA()});
  }

  SharedMatrix sharedB(const ThreadBlock& block) const {
    const auto columnShift = unsigned(zeroColumns_ >> 56 & lowBits(6));
    return sharedFactor(block, OperandName::B,
                        {columnShift, descriptor_.n / group_.size(), form_.depthTiles});
  }

  /// The column of an operand in tensor memory that must start at the lane `lane`.
  unsigned columnOf(std::string_view name, unsigned lane, OperandName operand,
                    size_t element = 0) const {
    const TensorAddress address(issuer_.read(operand, element));
    if (address.lane != lane)
      issuer_.failToAccess("needs {} to start at lane {}, not {}", name, lane, address.lane);
    return address.column;
  }

  unsigned columnOfA() const { return columnOf("A", d_.lane, OperandName::A); }
  unsigned columnOfMetadata() const {
    return columnOf("the metadata", d_.lane, OperandName::Metadata) + descriptor_.sparsitySelector;
  }

  /// The scales of line i lie in lane i % 32 of each quarter, and in column i / 32. Those that do
  /// not fit in that cell lie in the same place of the next group of columns.
  struct ScalePlace {
    unsigned column;
    unsigned firstByte;
    unsigned lines;
    unsigned columnsToNextWord;  ///< 0 if there is none
  };

  ScalePlace scalesOf(const Part& part, size_t factor) const {
    const bool isA = factor == 0;
    const unsigned firstByte = (isA ? descriptor_.a : descriptor_.b).firstScaleByte;
    const unsigned lines = isA ? rows_ : columns_;
    return {columnOf("the scales", 0, OperandName::Scale, factor) +
                (isA ? part.firstRow / kQuarterLanes : 0),
            firstByte, lines,
            firstByte + form_.scalesPerLine > 4 ? alignUp(lines, 128) / kQuarterLanes : 0};
  }

  void describe(const Part& part, TensorAccesses& accesses) const {
    accesses.add(part.block, Use::Write, "D", part.firstLane, rows_, d_.column, columns_);
    if (hasAInShared_) {
      accesses.add(sharedA(part));
    } else {
      accesses.add(part.block, issuer_.has(Modifier::Ashift) ? Use::Write : Use::Read, "A",
                   part.firstLane, rows_, columnOfA(), depthTilesOfA() * kCellsPerLine);
    }
    if (form_.isSparse)
      accesses.add(part.block, Use::Read, "the metadata", part.firstLane, rows_, columnOfMetadata(),
                   hasWideElements() ? 1 : 2);
    for (size_t factor = 0; form_.scalesPerLine != 0 && factor < 2; ++factor) {
      const ScalePlace place = scalesOf(part, factor);
      for (const unsigned column : {place.column, place.column + place.columnsToNextWord})
        accesses.add(part.block, Use::Read, "the scales", part.firstLane,
                     std::min(place.lines, kQuarterLanes), column,
                     alignUp(place.lines, kQuarterLanes) / kQuarterLanes);
    }
  }

  /// Each quarter or half of the columns that `.ws` spreads over the lanes has a mask of its own,
  /// in which runs of used and of cleared columns alternate.
  void clearMaskedColumns(std::byte* tiles) const {
    const auto byteAt = [this](unsigned position) {
      return unsigned(zeroColumns_ >> position & 0xFF);
    };
    const unsigned cleared = byteAt(40) + 1;
    const unsigned used = byteAt(48) + 1;
    for (unsigned column = 0; column < descriptor_.n; ++column) {
      const unsigned mask = column / columns_;
      const unsigned phase = (column % columns_ + byteAt(8 * mask)) % (cleared + used);
      const bool startsCleared = (byteAt(32) >> mask & 1) != 0;
      if (startsCleared ? phase >= cleared : phase < used) continue;
      for (size_t depth = 0; depth < form_.depthTiles; ++depth)
        storeVector(tiles + (column / kTileLines * form_.depthTiles + depth) * kTileBytes +
                        size_t{column % kTileLines} * kLineBytes,
                    Line{});
    }
  }

  void loadA(const Part& part, std::byte* tiles) const {
    if (hasAInShared_) return sharedA(part).copyAsA(tiles);
    const unsigned first = columnOfA();
    const uint32_t* cells = part.block.tensorMemory.cells();
    auto* words = reinterpret_cast<uint32_t*>(tiles);
    for (unsigned column = 0; column < depthTilesOfA() * kCellsPerLine; ++column) {
      const uint32_t* from = cells + TensorMemory::offsetOfColumn(first + column);
      uint32_t* to =
          words + column / kCellsPerLine * rows_ * kCellsPerLine + column % kCellsPerLine;
      for (size_t row = 0; row < rows_; ++row)
        to[row * kCellsPerLine] = from[TensorMemory::offsetOfLane(part.firstLane + row)];
    }
    if (issuer_.has(Modifier::Ashift))
      shiftLanesDown(part.block.tensorMemory, part.quarter * kQuarterLanes, first,
                     depthTilesOfA() * kCellsPerLine);
  }

  /// With narrow elements a row has two cells of its lane. With wide ones, lanes r and r + 8 have
  /// the first and the second half of rows r and r + 8.
  RowMetadata loadMetadata(const Part& part) const {
    TensorMemory& memory = part.block.tensorMemory;
    const unsigned column = columnOfMetadata();
    RowMetadata rows{};
    for (unsigned row = 0; row < rows_; ++row) {
      const unsigned lane = part.firstLane + row;
      if (hasWideElements()) {
        const unsigned half = lane / kTileLines % 2 * 16;
        rows[row] = (memory.at(lane & ~kTileLines, column) >> half & 0xFFFF) |
                    memory.at(lane | kTileLines, column) >> half << 16;
      } else {
        rows[row] = memory.at(lane, column) | uint64_t{memory.at(lane, column + 1)} << 32;
      }
    }
    return rows;
  }

  void loadScales(const Part& part, size_t factor, LineScales* scales) const {
    TensorMemory& memory = part.block.tensorMemory;
    const ScalePlace place = scalesOf(part, factor);
    for (unsigned line = 0; line < place.lines; ++line) {
      const unsigned lane = part.firstLane + line % kQuarterLanes;
      const unsigned column = place.column + line / kQuarterLanes;
      const uint64_t bytes = memory.at(lane, column) |
                             uint64_t{memory.at(lane, column + place.columnsToNextWord)} << 32;
      scales[line] =
          decodeScales(bytes >> (8 * place.firstByte), form_.scalesPerLine, descriptor_.scaleType);
    }
  }

  void multiplyPart(const Part& part, std::byte* tilesOfB, MicroKernel kernel) const {
    TileBuffer<kMaxTilesOfA> a;
    loadA(part, a.at(0));
    ProductOperands operands{.a = tilesAt(a.at(0)), .b = tilesAt(tilesOfB), .c = {}, .d = {}};
    RowMetadata metadata;
    if (form_.isSparse) {
      metadata = loadMetadata(part);
      operands.metadata = metadata.data();
      requireValidMetadata(issuer_, form_, operands);
    }
    std::array<LineScales, kQuarterLanes> scalesOfA;
    std::array<LineScales, kMaxColumns> scalesOfB;
    if (form_.scalesPerLine != 0) {
      loadScales(part, 0, scalesOfA.data());
      loadScales(part, 1, scalesOfB.data());
      operands.scalesOfA = scalesOfA.data();
      operands.scalesOfB = scalesOfB.data();
    }
    if (form_.d == Type::F16 || d_.column % kTileLines != 0 || part.disabledRows != 0 ||
        issuer_.read(OperandName::InputShift) != 0)
      return multiplyThroughCopy(part, operands, kernel);
    uint32_t* sums = &part.block.tensorMemory.at(part.firstLane, d_.column);
    operands.c = operands.d = rows_ == kQuarterLanes ? tilesAt(sums) : tilesAt<4, 4>(sums);
    multiply(issuer_.issue, form_, kernel, operands);
  }

  /// Calls `visit(row, cell, sum)` for each cell of D and its bytes among the tiles at `sums`.
  template <class Visitor>
  void forEachSum(const Part& part, std::byte* sums, Visitor visit) const {
    uint32_t* cells = part.block.tensorMemory.cells();
    for (size_t column = 0; column < columns_; ++column) {
      uint32_t* ofColumn = cells + TensorMemory::offsetOfColumn(d_.column + column);
      for (size_t row = 0; row < rows_; ++row) {
        const size_t tile = column / kTileLines * form_.rowTiles + row / kTileLines;
        const size_t byte = row % kTileLines * kLineBytes + column % kTileLines / 2 * 4;
        visit(row, ofColumn[TensorMemory::offsetOfLane(part.firstLane + row)],
              sums + (form_.d == Type::F16 ? tile * kTileBytes + byte + column % 2 * 2
                                           : (2 * tile + column % 2) * kTileBytes + byte));
      }
    }
  }

  /// For the sums that cannot be updated in place. An f16 sum has the low half of its cell.
  [[gnu::noinline]] void multiplyThroughCopy(const Part& part, ProductOperands operands,
                                             MicroKernel kernel) const {
    TileBuffer<kMaxTiles> sums;
    const bool isHalf = form_.d == Type::F16;
    const int shift = int(issuer_.read(OperandName::InputShift));
    forEachSum(part, sums.at(0), [&](size_t /*row*/, uint32_t cell, std::byte* sum) {
      if (shift != 0)
        cell = uint32_t(encodeFloat(std::ldexp(decodeFloat(cell, form_.d), -shift), form_.d));
      isHalf ? storeVector(sum, uint16_t(cell)) : storeVector(sum, cell);
    });
    operands.c = operands.d = tilesAt(sums.at(0));
    multiply(issuer_.issue, form_, kernel, operands);
    forEachSum(part, sums.at(0), [&](size_t row, uint32_t& cell, const std::byte* sum) {
      if ((part.disabledRows >> row & 1) == 0)
        cell = isHalf ? loadVector<uint16_t>(sum) : loadVector<uint32_t>(sum);
    });
  }

  const Issuer& issuer_;
  InstructionDescriptor descriptor_;
  BlockGroup group_;
  TensorAddress d_;
  bool hasAInShared_;
  uint64_t zeroColumns_;
  unsigned rows_ = 0;       ///< Of each part
  unsigned columns_ = 0;    ///< Of each part
  unsigned rowGroups_ = 0;  ///< The parts of a block that differ in their rows
  ProductForm form_{};
};

}  // namespace

void multiplyInTensorMemory(const Issuer& issuer) { TensorMemoryProduct(issuer).run(); }

}  // namespace ocelot::emulator
