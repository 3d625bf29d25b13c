#pragma once

// The inner loop of the micro-kernels.
//
// In every fragment, four adjacent lanes share one line of a tile: a row of A or of the sums, or a
// column of B. That suits a CPU, whose shuffles are cheap within groups of four floats, so the sums
// stay in PTX's layout. A and B are first widened to floats (planes.h). Then, with a vector of two
// rows and for each k:
//
//     even columns  +=  A[0][k] x 4, A[1][k] x 4  *  B[k][0, 2, 4, 6], B[k][0, 2, 4, 6]
//     odd columns   +=  A[0][k] x 4, A[1][k] x 4  *  B[k][1, 3, 5, 7], B[k][1, 3, 5, 7]
//
// The first factor is one shuffle of A's plane. The second is one load, once B is transposed.

#include "emulator/instructions/matrix/word_products.h"

namespace ocelot::emulator {

/// The sums of one tile, or of two for the widest vectors, which keeps eight additions in flight.
template <class Products>
class TileSums {
 public:
  static constexpr unsigned kWidth = Products::kWidth;
  static constexpr unsigned kTiles = kWidth == 16 ? 2 : 1;

  void load(ptx::Type type, Tiles c, size_t tile) {
    forEachVector([&](Floats& sum, size_t next, size_t odd, size_t offset) {
      if (type == ptx::Type::F32) {
        sum = loadVector<Floats>(c[2 * (tile + next) + odd] + offset);
      } else if (type == ptx::Type::F16) {
        sum = widenLowerHalves(loadVector<Words>(c[tile + next] + offset) >> (odd == 0 ? 0 : 16));
      } else {
        sum = Floats{};
      }
    });
  }

  /// Adds the products of word `Step` of each line of a plane.
  template <unsigned Step>
  void addStep(const float* planeOfA, const float* rowsOfB) {
    const Floats even = repeatFour(rowsOfB + size_t{8} * Step);
    const Floats odd = repeatFour(rowsOfB + size_t{8} * Step + 4);
    unrolled<kVectors>([&]<unsigned Index> {
      const auto plane = loadVector<Floats>(planeOfA + size_t{Index} * kWidth);
      const Floats factor =
          shuffle<kWidth>(plane, plane, [](unsigned lane) { return lane / 4 * 4 + Step; });
      sums_[0][Index] = Products::add(sums_[0][Index], factor, even);
      sums_[1][Index] = Products::add(sums_[1][Index], factor, odd);
    });
  }

  void store(const ProductForm& form, Tiles d, Tiles c, size_t tile) {
    if constexpr (Products::takes(ptx::Type::S8))
      if (form.d == ptx::Type::S32) return storeIntegers(form, d, c, tile);
    form.d == ptx::Type::F32 ? storeFloats(d, tile) : storeHalves(d, tile);
  }

 private:
  using Floats = Vector<float, kWidth>;
  using Words = Vector<uint32_t, kWidth>;
  static constexpr unsigned kVectors = kTiles * kPlaneSize / kWidth;

  void storeFloats(Tiles d, size_t tile) {
    forEachVector([&](Floats& sum, size_t next, size_t odd, size_t offset) {
      storeVector(d[2 * (tile + next) + odd] + offset, sum);
    });
  }

  void storeHalves(Tiles d, size_t tile) {
    unrolled<kVectors>([&]<unsigned Index> {
      constexpr size_t kLane = size_t{Index} * kWidth;
      storeVector(d[tile + kLane / kPlaneSize] + 4 * (kLane % kPlaneSize),
                  narrowToLowerHalves(sums_[0][Index]) | narrowToLowerHalves(sums_[1][Index])
                                                             << 16);
    });
  }

  void storeIntegers(const ProductForm& form, Tiles d, Tiles c, size_t tile) {
    forEachVector([&](Floats& sum, size_t next, size_t odd, size_t offset) {
      const size_t index = 2 * (tile + next) + odd;
      const Words before =
          form.c == ptx::Type::None ? Words{} : loadVector<Words>(c[index] + offset);
      const auto added = __builtin_bit_cast(Words, Products::integersOf(sum));
      Words total = before + added;
      if (form.saturates)
        total =
            ((before ^ total) & (added ^ total)) >> 31 != 0 ? (before >> 31) + INT32_MAX : total;
      storeVector(d[index] + offset, total);
    });
  }

  static Floats widenLowerHalves(Words words) {
#ifdef __F16C__
    if constexpr (kWidth == 8) {
      const auto lower = __builtin_bit_cast(__m256i, words & 0xFFFF);
      return _mm256_cvtph_ps(
          _mm_packus_epi32(_mm256_castsi256_si128(lower), _mm256_extracti128_si256(lower, 1)));
    }
#endif
#ifdef __AVX512F__
    if constexpr (kWidth == 16)
      return _mm512_maskz_cvtph_ps(
          0xFFFF, _mm512_maskz_cvtepi32_epi16(0xFFFF, __builtin_bit_cast(__m512i, words)));
#endif
    return __builtin_bit_cast(Floats, widenSmallFloat<5, 10, Floats>(words));
  }

  static Words narrowToLowerHalves(Floats sums) {
    // NOLINTNEXTLINE(misc-redundant-expression): only a NaN differs from itself
    const Floats canonical = sums != sums ? __builtin_bit_cast(Floats, Words{} + INT32_MAX) : sums;
#ifdef __F16C__
    constexpr int kToNearest = _MM_FROUND_TO_NEAREST_INT;
    if constexpr (kWidth == 8)
      return __builtin_bit_cast(Words,
                                _mm256_cvtepu16_epi32(_mm256_cvtps_ph(canonical, kToNearest)));
#endif
#ifdef __AVX512F__
    if constexpr (kWidth == 16)
      return __builtin_bit_cast(
          Words, _mm512_maskz_cvtepu16_epi32(0xFFFF,
                                             _mm512_maskz_cvtps_ph(0xFFFF, canonical, kToNearest)));
#endif
    return narrowToHalf<Floats>(__builtin_bit_cast(Words, canonical));
  }

  static Floats repeatFour(const float* four) {
#ifdef __F16C__
    if constexpr (kWidth == 8) return _mm256_broadcast_ps(reinterpret_cast<const __m128*>(four));
#endif
#ifdef __AVX512F__
    if constexpr (kWidth == 16) return _mm512_maskz_broadcast_f32x4(0xFFFF, _mm_load_ps(four));
#endif
    const auto quad = loadVector<Vector<float, 4>>(four);
    return shuffle<kWidth>(quad, quad, [](unsigned lane) { return lane % 4; });
  }

  /// Calls `visit(sum, tiles after the first, whether its columns are odd, offset in the
  /// register)`.
  template <class Visitor>
  void forEachVector(Visitor visit) {
    unrolled<2 * kVectors>([&]<unsigned Index> {
      constexpr size_t kLane = size_t{Index} % kVectors * kWidth;
      visit(sums_[Index / kVectors][Index % kVectors], kLane / kPlaneSize, Index / kVectors,
            4 * (kLane % kPlaneSize));
    });
  }

  // NOLINTNEXTLINE(modernize-avoid-c-arrays): a template argument loses its attributes
  Floats sums_[2][kVectors];
};

}  // namespace ocelot::emulator
