#pragma once

// Copies lines of 16 bytes between memory and tiles (micro_kernel.h).

#include "emulator/instructions/matrix/micro_kernel.h"
#include "emulator/instructions/matrix/vectors.h"
#include "ocelot/ptx/mnemonic.h"
#include "ocelot/support/bits.h"

namespace ocelot::emulator {

using Line = Vector<uint16_t, kLineBytes / 2>;

/// How a line of 16 narrow elements lies in memory, and where each goes in its byte of a tile.
enum class Padding : uint8_t {
  None,
  SixBits,          ///< 12 bytes, then 4 unused
  FourBits,         ///< 8 bytes, then 8 unused
  FourBitsCentred,  ///< The same, but into bits 2 to 5, where products read an e2m1 number
};

inline Padding paddingOf(const ptx::Mnemonic& mnemonic) {
  if (mnemonic.has(ptx::Modifier::B6x16)) return Padding::SixBits;
  if (!mnemonic.has(ptx::Modifier::B4x16)) return Padding::None;
  return mnemonic.opcode() == ptx::Opcode::Ldmatrix ? Padding::FourBits : Padding::FourBitsCentred;
}

constexpr unsigned storedBytesOfLine(Padding padding) {
  if (padding == Padding::None) return kLineBytes;
  return padding == Padding::SixBits ? 12 : 8;
}

/// Gives each of 16 packed elements a byte.
template <unsigned Bits, unsigned Shift = 0>
Line spreadToBytes(const std::byte* packed) {
  using Halves = Vector<uint64_t, 2>;
  Halves halves{loadVector<uint64_t>(packed), loadVector<uint64_t>(packed + Bits)};
  const auto split = [&](unsigned elements, uint64_t repeats) {
    const uint64_t lower = lowBits(elements * Bits) * repeats;
    halves = (halves & lower) | (halves >> (elements * Bits) & lower) << (elements * 8);
  };
  split(4, 1);
  split(2, 0x0000'0001'0000'0001);
  split(1, 0x0001'0001'0001'0001);
  return __builtin_bit_cast(Line, halves << Shift);
}

inline Line loadLine(const std::byte* from, Padding padding) {
  switch (padding) {
  case Padding::SixBits: return spreadToBytes<6>(from);
  case Padding::FourBits: return spreadToBytes<4>(from);
  case Padding::FourBitsCentred: return spreadToBytes<4, 2>(from);
  case Padding::None: break;
  }
  return loadVector<Line>(from);
}

/// Stores `load(i)` at the address `to(i)` for `Count` lines, which to be transposed must be a
/// square of elements. All lines are read before any is written.
template <class Element, unsigned Count, bool Transposes, class To, class Load>
[[gnu::flatten]] void copyLines(To to, Load load) {
  Line lines[Count];  // NOLINT(modernize-avoid-c-arrays): a template argument loses its attributes
  unrolled<Count>([&]<unsigned Index> { lines[Index] = load(Index); });
  if constexpr (Transposes) {
    static_assert(Count * sizeof(Element) == kLineBytes);
    // Each perfect shuffle rotates the bits of an element's position by one.
    unrolled<std::countr_zero(Count)>([&]<unsigned> {
      Line mixed[Count];  // NOLINT(modernize-avoid-c-arrays)
      unrolled<Count>([&]<unsigned Index> {
        mixed[Index] =
            interleave<Index % 2, Element>(lines[Index / 2], lines[Index / 2 + Count / 2]);
      });
      unrolled<Count>([&]<unsigned Index> { lines[Index] = mixed[Index]; });
    });
  }
  unrolled<Count>([&]<unsigned Index> { storeVector(to(Index), lines[Index]); });
}

/// Copies a tile of 16-bit elements between two functions from a line's number to its address.
template <bool Transposes, class To, class From>
[[gnu::flatten]] void copyTile(To to, From from) {
  copyLines<uint16_t, kTileLines, Transposes>(
      to, [&](size_t line) { return loadVector<Line>(from(line)); });
}

/// Fills a register's tile, two lines at a time, since a CPU can do fewer stores than loads.
template <class From>
[[gnu::always_inline]] inline void gatherTile(std::byte* tile, From from) {
  unrolled<kTileLines / 2>([&]<unsigned Pair> {
    using Half = Vector<uint64_t, 2>;
    const Vector<uint64_t, 4> both = __builtin_shufflevector(
        loadVector<Half>(from(2 * Pair)), loadVector<Half>(from(2 * Pair + 1)), 0, 1, 2, 3);
    std::memcpy(tile + Pair * sizeof both, &both, sizeof both);
  });
}

template <class Byte>
auto linesAt(Byte* start, uint64_t pitch = kLineBytes) {
  return [=](size_t line) { return start + line * pitch; };
}

/// The most tiles of one matrix: the sums of 32 rows and 256 columns.
inline constexpr size_t kMaxTiles = 256;

/// Tiles from `start` on, of which each `Run` in a row are followed by a gap of `Gap`.
template <size_t Run = 1, size_t Gap = 0>
Tiles tilesAt(void* start) {
  static constexpr auto kOffsets = [] {
    std::array<Operand, kMaxTiles> offsets{};
    for (size_t index = 0; index < offsets.size(); ++index)
      offsets[index] = {(index + index / Run * Gap) * kTileBytes, -1, sizeof(uint32_t)};
    return offsets;
  }();
  return {kOffsets.data(), static_cast<std::byte*>(start)};
}

/// Room for tiles, which is not initialised.
template <size_t Count>
struct alignas(64) TileBuffer {
  std::byte* at(size_t tile) { return bytes.data() + tile * kTileBytes; }

  std::array<std::byte, Count * kTileBytes> bytes;
};

}  // namespace ocelot::emulator
