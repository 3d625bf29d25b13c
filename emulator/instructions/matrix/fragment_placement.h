#pragma once

#include "emulator/instructions/matrix/fragment.h"
#include "emulator/instructions/matrix/tiles.h"

namespace ocelot::emulator {

inline constexpr unsigned kWordsInLine = kLineBytes / sizeof(uint32_t);

/// Where the elements of a `wmma.load` or `wmma.store` lie in memory.
struct FragmentPlacement {
  /// A row is a column if the matrix is column-major.
  struct Place {
    uint16_t row;
    uint16_t byte;
  };

  explicit FragmentPlacement(const Operation& operation) {
    const Fragment fragment = storedFragment(operation);
    const bool isRowMajor = operation.has(Modifier::Row);
    const bool isLoad = operation.opcode() == Opcode::WmmaLoad;
    elementBits = bitsOf(operation.type());
    registers = isLoad ? unsigned(operation.results.size()) : fragment.registers();
    rowCount = isRowMajor ? fragment.rows() : fragment.columns();
    rowLength = isRowMajor ? fragment.columns() : fragment.rows();
    // The stride is optional. It follows the address of a load, or the fragment of a store.
    if (const size_t position = isLoad ? 1 : 1 + registers; position + 1 < operation.sources.size())
      strideSource = position;
    const unsigned perRegister = fragment.elementsPerRegister();
    elementsPerTile = size_t{kWarpSize} * perRegister;
    for (unsigned index = 0; index < registers * elementsPerTile; ++index) {
      const Fragment::Cell cell =
          fragment.cellOf(index / perRegister % kWarpSize,
                          index / perRegister / kWarpSize * perRegister + index % perRegister);
      places.push_back({uint16_t(isRowMajor ? cell.row : cell.column),
                        uint16_t((isRowMajor ? cell.column : cell.row) * elementBits / 8)});
    }
    hasContiguousLines = elementBits <= 32 &&
                         places[elementsPerTile / kTileLines - 1].row == places[0].row &&
                         places[elementsPerTile / kTileLines - 1].byte ==
                             places[0].byte + kLineBytes - (elementBits + 7) / 8;
  }

  /// Whether the first `count` elements, of whole bytes, follow each other in memory.
  bool startsWithAdjacent(size_t count) const {
    return places[count - 1].row == places[0].row &&
           places[count - 1].byte == places[0].byte + (count - 1) * elementBits / 8;
  }

  /// Whether the registers come in pairs, with the even and the odd elements of each row.
  bool alternatesRegisters() const {
    return registers % 2 == 0 && places[elementsPerTile].row == places[0].row &&
           places[elementsPerTile].byte == places[0].byte + elementBits / 8 &&
           places[1].byte == places[0].byte + 2 * elementBits / 8;
  }

  /// Whether each line of a tile of 32-bit elements goes down a column in memory, and the next line
  /// down the next column.
  bool hasLinesInColumns() const {
    return places[1].byte == places[0].byte && places[kWordsInLine].row == places[0].row &&
           places[kWordsInLine].byte == places[0].byte + sizeof(uint32_t);
  }

  static const FragmentPlacement& of(const Issue& issue) {
    return *static_cast<const FragmentPlacement*>(issue.instruction->details);
  }

  /// The bytes from one row to the next.
  uint64_t pitchIn(const Issue& issue) const {
    return uint64_t{strideSource ? *issue.source<uint32_t>(*strideSource) : rowLength} *
           elementBits / 8;
  }

  unsigned elementBits;
  unsigned registers;
  unsigned rowCount;
  unsigned rowLength;
  std::optional<size_t> strideSource;
  size_t elementsPerTile;
  std::vector<Place> places;  ///< In the order in which the registers hold the elements
  bool hasContiguousLines;
};

}  // namespace ocelot::emulator
