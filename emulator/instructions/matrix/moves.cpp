// A register of a fragment is a tile of eight lines, each 16 bytes long (fragment.h). Where those
// lines are also contiguous in memory, or become so by a transposition or by interleaving two
// tiles, a move is a few vector accesses. Other fragments go element by element, through a table.

#include "emulator/instructions/matrix/moves.h"

#include "emulator/instructions/lanewise.h"
#include "emulator/instructions/matrix/fragment_placement.h"
#include "emulator/instructions/matrix/rows.h"
#include "emulator/instructions/matrix/tiles.h"
#include "ocelot/ptx/matrix_shape.h"

namespace ocelot::emulator {
namespace {

// These handlers find their operands by position: the fragment of a store follows its address. Lane
// 8i + r gives the address of row r of matrix i.

template <bool Transposes>
struct LoadTiles {
  static void run(const Issue& issue) {
    requireWholeWarp(issue);
    const auto* const* rows = issue.source<const std::byte*>(0);
    std::byte* const file = issue.registers;
    for (const Operand& result :
         std::span(issue.instruction->results, issue.instruction->sources)) {
      const auto from = [=](size_t row) { return rows[row]; };
      Transposes ? copyTile<true>(linesAt(result.in(file)), from)
                 : gatherTile(result.in(file), from);
      rows += kTileLines;
    }
  }
};

template <bool Transposes>
void storeTiles(const Issue& issue) {
  requireWholeWarp(issue);
  auto* const* rows = issue.source<std::byte*>(0);
  const size_t count = issue.operation().sourcesNamed(OperandName::Fragment).size();
  for (size_t matrix = 0; matrix < count; ++matrix, rows += kTileLines)
    copyTile<Transposes>([=](size_t row) { return rows[row]; },
                         linesAt(issue.source<std::byte>(1 + matrix)));
}

/// `ldmatrix` of bytes, or of 4-bit or 6-bit elements that it widens to bytes. A transposed matrix
/// has 16 rows and fills two registers.
template <bool Transposes, Padding How>
void loadByteTiles(const Issue& issue) {
  requireWholeWarp(issue);
  const auto* const* rows = issue.source<const std::byte*>(0);
  constexpr size_t kRows = Transposes ? 2 * kTileLines : kTileLines;
  for (size_t first = 0; first < kTileLines * issue.operation().results.size(); first += kRows)
    copyLines<uint8_t, kRows, Transposes>(
        [&](size_t line) {
          return issue.result<std::byte>((first + line) / kTileLines) +
                 line % kTileLines * kLineBytes;
        },
        [&](size_t row) { return loadLine(rows[first + row], How); });
}

template <bool Transposes>
Handler byteTileLoader(Padding padding) {
  if (padding == Padding::None) return loadByteTiles<Transposes, Padding::None>;
  return padding == Padding::SixBits ? loadByteTiles<Transposes, Padding::SixBits>
                                     : loadByteTiles<Transposes, Padding::FourBits>;
}

/// `stmatrix.m16n8.trans`. A lane's bytes go to two adjacent rows, in two columns that are 8 apart.
void storeByteTiles(const Issue& issue) {
  requireWholeWarp(issue);
  auto* const* rows = issue.source<std::byte*>(0);
  const size_t count = repeatCountOf(issue.operation().mnemonic);
  for (size_t matrix = 0; matrix < count; ++matrix, rows += kTileLines) {
    TileBuffer<1> pairs;  // Each line has eight columns of two rows
    const auto lines = linesAt(pairs.at(0));
    copyTile<true>(lines, linesAt(issue.source<std::byte>(1 + matrix)));
    for (size_t row = 0; row < kTileLines; row += 2) {
      const auto left = loadVector<Vector<uint8_t, kLineBytes>>(lines(row));
      const auto right = loadVector<Vector<uint8_t, kLineBytes>>(lines(row + 1));
      storeVector(rows[row], shuffle<kLineBytes>(left, right, [](unsigned at) { return 2 * at; }));
      storeVector(rows[row + 1],
                  shuffle<kLineBytes>(left, right, [](unsigned at) { return 2 * at + 1; }));
    }
  }
}

void transposeTile(const Issue& issue) {
  requireWholeWarp(issue);
  copyTile<true>(linesAt(issue.result<std::byte>()), linesAt(issue.source<std::byte>(0)));
}

template <bool IsLoad, bool Transposes>
struct MoveByTiles {
  static void run(const Issue& issue) {
    requireWholeWarp(issue);
    const FragmentPlacement& placement = FragmentPlacement::of(issue);
    std::byte* const start = issue.pointer(0, 0);
    const uint64_t pitch = placement.pitchIn(issue);
    std::byte* const file = issue.registers;
    const size_t step = placement.elementsPerTile;
    const FragmentPlacement::Place* place = placement.places.data();
    const Operand* tiles = IsLoad ? issue.instruction->results : issue.instruction->sources + 1;
    for (const Operand& tile : std::span(tiles, placement.registers)) {
      const auto inMemory = linesAt(start + place->row * pitch + place->byte, pitch);
      if constexpr (!IsLoad) {
        copyTile<Transposes>(inMemory, linesAt(tile.in(file)));
      } else if constexpr (Transposes) {
        copyTile<true>(linesAt(tile.in(file)), inMemory);
      } else {
        gatherTile(tile.in(file), inMemory);
      }
      place += step;
    }
  }
};

/// A tile of bytes whose lines are columns of 16 rows in memory. Once each two rows are
/// interleaved, it is a transposed tile of 16-bit elements.
void loadTransposedBytes(const Issue& issue) {
  requireWholeWarp(issue);
  const FragmentPlacement& placement = FragmentPlacement::of(issue);
  const uint64_t pitch = placement.pitchIn(issue);
  for (size_t index = 0; index < placement.registers; ++index) {
    const auto [row, byte] = placement.places[index * placement.elementsPerTile];
    const auto rowAt = [rows = linesAt(issue.pointer(0, 0) + row * pitch + byte, pitch)](size_t k) {
      return __builtin_bit_cast(Line, Vector<uint64_t, 2>{loadVector<uint64_t>(rows(k)), 0});
    };
    copyLines<uint16_t, kTileLines, true>(
        linesAt(issue.result<std::byte>(index)),
        [&](size_t pair) { return interleave<0, uint8_t>(rowAt(2 * pair), rowAt(2 * pair + 1)); });
  }
}

/// Sums of 32 bits in a row-major matrix.
template <bool IsLoad>
void moveByPairsOfTiles(const Issue& issue) {
  requireWholeWarp(issue);
  const FragmentPlacement& placement = FragmentPlacement::of(issue);
  const uint64_t pitch = placement.pitchIn(issue);
  const Operand* tiles = IsLoad ? issue.instruction->results : issue.instruction->sources + 1;
  for (size_t index = 0; index < placement.registers; index += 2) {
    const auto [row, byte] = placement.places[index * placement.elementsPerTile];
    const auto rows = linesAt(issue.pointer(0, 0) + row * pitch + byte, pitch);
    const auto even = linesAt(tiles[index].in(issue.registers));
    const auto odd = linesAt(tiles[index + 1].in(issue.registers));
    for (size_t line = 0; line < kTileLines; ++line) {
      const auto a = loadVector<Line>(IsLoad ? rows(line) : even(line));
      const auto b = loadVector<Line>(IsLoad ? rows(line) + kLineBytes : odd(line));
      const Line low = interleave<0, uint32_t>(a, b);
      const Line high = interleave<1, uint32_t>(a, b);
      // Interleaving eight elements three times restores their order.
      storeVector(IsLoad ? even(line) : rows(line),
                  IsLoad ? interleave<0, uint32_t>(low, high) : low);
      storeVector(IsLoad ? odd(line) : rows(line) + kLineBytes,
                  IsLoad ? interleave<1, uint32_t>(low, high) : high);
    }
  }
}

/// Each tile of 32-bit elements is two transposed squares.
template <bool IsLoad>
void moveBySquares(const Issue& issue) {
  requireWholeWarp(issue);
  const FragmentPlacement& placement = FragmentPlacement::of(issue);
  const uint64_t pitch = placement.pitchIn(issue);
  const uint64_t step = (placement.places[1].row - placement.places[0].row) * pitch;
  const Operand* tiles = IsLoad ? issue.instruction->results : issue.instruction->sources + 1;
  std::byte* start = issue.pointer(0, 0);
  for (size_t square = 0; square < size_t{2} * placement.registers; ++square) {
    const auto [row, byte] = placement.places[square * placement.elementsPerTile / 2];
    const auto rows = linesAt(start + row * pitch + byte, step);
    const auto lines = linesAt(tiles[square / 2].in(issue.registers) + square % 2 * kTileBytes / 2);
    copyLines<uint32_t, kWordsInLine, true>(IsLoad ? lines : rows, [&](size_t line) {
      return loadVector<Line>((IsLoad ? rows : lines)(line));
    });
  }
}

/// `Run` elements at a time, which must be adjacent in memory.
template <bool IsLoad, size_t ElementBytes, size_t Run = 1>
void moveByElements(const Issue& issue) {
  requireWholeWarp(issue);
  const FragmentPlacement& placement = FragmentPlacement::of(issue);
  std::byte* start = issue.pointer(0, 0);
  const uint64_t pitch = placement.pitchIn(issue);
  const FragmentPlacement::Place* place = placement.places.data();
  for (size_t index = 0; index < placement.registers; ++index) {
    std::byte* tile =
        (IsLoad ? issue.instruction->results[index] : issue.instruction->sources[1 + index])
            .in(issue.registers);
    for (size_t at = 0; at < kWarpSize * std::max<size_t>(ElementBytes, 4);
         at += Run * ElementBytes, place += Run) {
      std::byte* inMemory = start + place->row * pitch + place->byte;
      std::memcpy(IsLoad ? tile + at : inMemory, IsLoad ? inMemory : tile + at, Run * ElementBytes);
    }
  }
}

template <bool IsLoad>
Handler moveHandlerFor(const FragmentPlacement& placement) {
  if (placement.hasContiguousLines) return forThisCpu<MoveByTiles<IsLoad, false>>();
  switch (placement.elementBits) {
  case 8: return loadTransposedBytes;  // No fragment of bytes can be stored
  case 16: return forThisCpu<MoveByTiles<IsLoad, true>>();
  case 32:
    if (placement.hasLinesInColumns()) return moveBySquares<IsLoad>;
    return placement.alternatesRegisters() ? moveByPairsOfTiles<IsLoad> : moveByElements<IsLoad, 4>;
  default:
    return placement.startsWithAdjacent(4) ? moveByElements<IsLoad, 8, 4>
                                           : moveByElements<IsLoad, 8>;
  }
}

}  // namespace

unsigned tileCountOf(const Operation& operation) {
  return (operation.has(Modifier::M16n16) ? 2 : 1) * repeatCountOf(operation.mnemonic);
}

Handler tileMoveHandler(const Operation& operation) {
  if (operation.opcode() == Opcode::Movmatrix) return transposeTile;
  if (operation.has(Modifier::M16n16)) return byteTileLoader<true>(paddingOf(operation.mnemonic));
  if (operation.has(Modifier::M8n16)) return byteTileLoader<false>(paddingOf(operation.mnemonic));
  if (operation.has(Modifier::M16n8)) return storeByteTiles;
  const bool transposes = operation.has(Modifier::Trans);
  if (operation.opcode() == Opcode::Ldmatrix)
    return transposes ? forThisCpu<LoadTiles<true>>() : forThisCpu<LoadTiles<false>>();
  return transposes ? storeTiles<true> : storeTiles<false>;
}

DetailedHandler fragmentMoveHandler(const Operation& operation) {
  const auto placement = std::make_shared<const FragmentPlacement>(operation);
  return {operation.opcode() == Opcode::WmmaLoad ? moveHandlerFor<true>(*placement)
                                                 : moveHandlerFor<false>(*placement),
          placement};
}

MatrixRows matrixRowsOf(const Issue& issue) {
  const Operation& operation = issue.operation();
  MatrixRows rows;
  if (operation.opcode() == Opcode::Ldmatrix || operation.opcode() == Opcode::Stmatrix) {
    rows.count = kTileLines * tileCountOf(operation);
    rows.bytes = storedBytesOfLine(paddingOf(operation.mnemonic));
    std::copy_n(issue.source<uint64_t>(OperandName::Address), rows.count, rows.starts.begin());
    return rows;
  }
  const FragmentPlacement& placement = FragmentPlacement::of(issue);
  rows.count = placement.rowCount;
  rows.bytes = placement.rowLength * placement.elementBits / 8;
  for (unsigned row = 0; row < rows.count; ++row)
    rows.starts.at(row) = issue.read(OperandName::Address, 0) + row * placement.pitchIn(issue);
  return rows;
}

}  // namespace ocelot::emulator
