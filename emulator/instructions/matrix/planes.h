#pragma once

// Widens the factors of a micro-kernel to floats, with vectors of `Width` of them.
//
// A plane is 32 floats from one tile, of which lane 4 * line + t holds the element at
// k = 4 * plane + t. A stays in planes, and B is transposed into rows of eight columns. Where
// `Products` (word_products.h) has two factors in a word, such a pair takes the place of a float.

#ifdef __F16C__
#include <immintrin.h>
#endif

#include "emulator/instructions/matrix/micro_kernel.h"
#include "emulator/instructions/matrix/vectors.h"
#include "emulator/instructions/small_floats.h"

namespace ocelot::emulator {

inline constexpr size_t kPlaneSize = 32;

/// Half `Plane` of each line's eight f16 values.
template <unsigned Plane, unsigned Width>
static inline Vector<float, Width> widenHalves(const std::byte* lines) {
#ifdef __F16C__
  if constexpr (Width == 8) {
    return _mm256_cvtph_ps(
        interleave<Plane, uint64_t>(loadVector<__m128i>(lines), loadVector<__m128i>(lines + 16)));
  }
#ifdef __AVX512F__
  if constexpr (Width == 16) {
    const auto pieces = loadVector<__m512i>(lines);
    return _mm512_maskz_cvtph_ps(
        0xFFFF, shuffle<4>(pieces, pieces, [](unsigned line) { return 2 * line + Plane; }));
  }
#endif
#endif
  using Words = Vector<uint32_t, Width>;
  using Floats = Vector<float, Width>;
  return __builtin_bit_cast(Floats, widenSmallFloat<5, 10, Floats>(interleave<Plane, uint16_t>(
                                        loadVector<Words>(lines), Words{})));
}

/// One vector of a plane, from the same lanes of a register.
template <ptx::Type Element, unsigned Plane, unsigned Width>
static inline Vector<float, Width> widenPlane(const std::byte* lines) {
  using enum ptx::Type;
  using Words = Vector<uint32_t, Width>;
  using Floats = Vector<float, Width>;
  using Integers = Vector<int32_t, Width>;
  const auto words = loadVector<Words>(lines);
  if constexpr (Element == F16) {
    return widenHalves<Plane, Width>(lines);
  } else if constexpr (Element == Bf16) {
    return __builtin_bit_cast(Floats, interleave<Plane, uint16_t>(Words{}, words));
  } else if constexpr (Element == Tf32) {
    return __builtin_bit_cast(Floats, words & 0xFFFFE000);
  } else {
    constexpr unsigned kBits = bitsOf(Element);
    Words above{};
    for (unsigned lane = 0; lane < Width; ++lane)
      above[lane] = 32 - kBits - (4 * Plane + lane % 4) * kBits % 32;
    const Words atTop =
        shuffle<Width>(words, words, [](unsigned lane) { return lane / 4 * 4 + Plane * kBits / 8; })
        << above;
    if constexpr (isFloat(Element)) {
      // The format's name, such as e4m3, gives the bits of its exponent and of its fraction.
      constexpr std::string_view kName = spelling(Element);
      return __builtin_bit_cast(
          Floats, widenSmallFloat<kName[1] - '0', kName[3] - '0', Floats>(atTop >> (32 - kBits)));
    } else if constexpr (isSigned(Element)) {
      return __builtin_convertvector(__builtin_bit_cast(Integers, atTop) >> (32 - kBits), Floats);
    } else {
      return __builtin_convertvector(__builtin_bit_cast(Integers, atTop >> (32 - kBits)), Floats);
    }
  }
}

/// Calls `body.operator()<type>()` for the type of a factor, which `Products` must take.
template <class Products, class Body>
static inline void withFactorType(ptx::Type type, Body body) {
  using enum ptx::Type;
  constexpr std::array kTypes{F16, Bf16, Tf32, E4m3, E5m2, E3m2, E2m3, E2m1, S8, U8, S4, U4};
  unrolled<kTypes.size()>([&]<unsigned Index> {
    if constexpr (constexpr ptx::Type kType = kTypes[Index]; Products::takes(kType))
      if (type == kType) body.template operator()<kType>();
  });
}

template <class Products, ptx::Type Element>
constexpr unsigned kPlanesPerTile = 32 / bitsOf(Element) / Products::kFactorsPerWord;

/// Fills `planes[plane][row tile][32]`, and returns the number of planes.
template <class Products>
static inline size_t widenA(const ProductForm& form, Tiles tiles, float* planes) {
  const size_t planeStride = form.rowTiles * kPlaneSize;
  const size_t depthTiles = form.depthTiles / (form.isSparse ? 2 : 1);
  size_t count = 0;
  size_t tile = 0;
  withFactorType<Products>(form.a, [&]<ptx::Type Element> {
    constexpr unsigned kPlanes = kPlanesPerTile<Products, Element>;
    for (; count < depthTiles * kPlanes; count += kPlanes) {
      for (size_t row = 0; row < planeStride; row += kPlaneSize) {
        const std::byte* lines = tiles[tile++];
        unrolled<kPlanes>([&]<unsigned Plane> {
          for (size_t lane = 0; lane < kPlaneSize; lane += Products::kWidth)
            storeVector(planes + (count + Plane) * planeStride + row + lane,
                        Products::template widen<Element, Plane>(lines + 4 * lane));
        });
      }
    }
  });
  return count;
}

/// Stores a plane of B as four rows, each with its even columns first. `vectorAt(line)` is the
/// vector of the plane that starts with that line.
template <unsigned Width, class VectorAt>
static inline void transposePlane(VectorAt vectorAt, float* rows) {
  using Floats = Vector<float, Width>;
  if constexpr (Width == 16) {
    const Floats upper = vectorAt(0);
    const Floats lower = vectorAt(4);
    unrolled<2>([&]<unsigned Half> {
      storeVector(rows + size_t{Half} * Width, shuffle<Width>(upper, lower, [](unsigned at) {
                    return 4 * (at % 4 * 2 + at % 8 / 4) + 2 * Half + at / 8;
                  }));
    });
  } else {
    for (size_t first = 0; first < 8; first += Width) {
      const auto columns = [&](size_t pair) { return vectorAt(2 * pair + first / 4); };
      const Floats low01 = interleave<0, float>(columns(0), columns(1));
      const Floats high01 = interleave<1, float>(columns(0), columns(1));
      const Floats low23 = interleave<0, float>(columns(2), columns(3));
      const Floats high23 = interleave<1, float>(columns(2), columns(3));
      storeVector(rows + first, interleave<0, double>(low01, low23));
      storeVector(rows + first + 8, interleave<1, double>(low01, low23));
      storeVector(rows + first + 16, interleave<0, double>(high01, high23));
      storeVector(rows + first + 24, interleave<1, double>(high01, high23));
    }
  }
}

/// Fills `rows[column tile][k][8]`.
template <class Products>
static inline void widenB(ptx::Type type, Tiles tiles, size_t count, float* rows) {
  withFactorType<Products>(type, [&]<ptx::Type Element> {
    for (size_t tile = 0; tile < count; ++tile) {
      const std::byte* lines = tiles[tile];
      unrolled<kPlanesPerTile<Products, Element>>([&]<unsigned Plane> {
        transposePlane<Products::kWidth>(
            [&](size_t line) {
              return Products::template widen<Element, Plane>(lines + line * kLineBytes);
            },
            rows);
        rows += kPlaneSize;
      });
    }
  });
}

/// Lanes of dense plane `Half` (0 or 1), from the same lanes of a stored plane and their metadata.
/// `Bits` is 32 for tf32, 4 for 4-bit elements, and 16 for all others.
template <unsigned Width, unsigned Bits, unsigned Half>
static inline Vector<float, Width> expandLanes(Vector<float, Width> values,
                                               Vector<uint32_t, Width> metadata) {
  using Floats = Vector<float, Width>;
  using Words = Vector<uint32_t, Width>;
  Words inLine;
  Words pair;
  for (unsigned lane = 0; lane < Width; ++lane) {
    inLine[lane] = lane % 4;
    pair[lane] = lane % 4 / 2 + 2 * Half;
  }
  if constexpr (Bits == 32) {
    const Floats value = shuffle<Width>(
        values, values, [](unsigned lane) { return lane / 4 * 4 + 2 * Half + lane % 4 / 2; });
    return (metadata >> (4 * pair) & 2) == inLine % 2 * 2 ? value : Floats{};
  } else {
    const Floats lower = shuffle<Width>(values, values, [](unsigned lane) {
      return lane / 4 * 4 + (Bits == 4 ? lane % 2 : 2 * Half);
    });
    const Floats upper = shuffle<Width>(values, values, [](unsigned lane) {
      return lane / 4 * 4 + (Bits == 4 ? lane % 2 + 2 : 2 * Half + 1);
    });
    const Words indices = metadata >> (Bits == 4 ? 0 : 4 * Half);
    const Words unit = Bits == 4 ? pair : inLine;
    const Floats otherwise = (indices >> 2 & 3) == unit ? upper : Floats{};
    return (indices & 3) == unit ? lower : otherwise;
  }
}

/// Spreads one stored plane of a sparse A over two.
template <unsigned Width, unsigned Bits>
static inline void expandPlane(const float* stored, const uint64_t* metadata, size_t plane,
                               float* dense, size_t planeStride) {
  constexpr unsigned kMetadataBits = Bits == 4 ? 4 : Bits / 2;
  for (size_t first = 0; first < kPlaneSize; first += Width) {
    const auto values = loadVector<Vector<float, Width>>(stored + first);
    Vector<uint32_t, Width> chunks;
    for (unsigned lane = 0; lane < Width; ++lane)
      chunks[lane] = uint32_t(metadata[(first + lane) / 4] >> (plane * kMetadataBits));
    storeVector(dense + first, expandLanes<Width, Bits, 0>(values, chunks));
    storeVector(dense + planeStride + first, expandLanes<Width, Bits, 1>(values, chunks));
  }
}

/// Fills in the zeros of a sparse A, which doubles its planes. It goes backwards, to work in place.
template <unsigned Width>
static inline void expandA(const ProductForm& form, const uint64_t* metadata, float* planes,
                           size_t storedPlanes) {
  const size_t planeStride = form.rowTiles * kPlaneSize;
  const unsigned bits = bitsOf(form.a);
  for (size_t plane = storedPlanes; plane-- > 0;) {
    for (size_t row = 0; row < form.rowTiles; ++row) {
      const float* stored = planes + plane * planeStride + row * kPlaneSize;
      float* dense = planes + 2 * plane * planeStride + row * kPlaneSize;
      const uint64_t* ofRows = metadata + row * kTileLines;
      if (bits == 32) {
        expandPlane<Width, 32>(stored, ofRows, plane, dense, planeStride);
      } else if (bits == 4) {
        expandPlane<Width, 4>(stored, ofRows, plane, dense, planeStride);
      } else {
        expandPlane<Width, 16>(stored, ofRows, plane, dense, planeStride);
      }
    }
  }
}

/// Scales the `count` planes of eight lines. `lineOf(i)` is the line of a plane's element i.
template <unsigned Width, class LineOf>
static inline void scalePlanes(float* planes, size_t count, size_t stride, const LineScales* scales,
                               unsigned blocks, LineOf lineOf) {
  using Floats = Vector<float, Width>;
  const size_t planesPerBlock = count / blocks;
  for (size_t block = 0; block < blocks; ++block) {
    for (unsigned first = 0; first < kPlaneSize; first += Width) {
      Floats factors;
      for (unsigned lane = 0; lane < Width; ++lane)
        factors[lane] = scales[lineOf(first + lane)].ofBlock[block];
      float* at = planes + block * planesPerBlock * stride + first;
      for (size_t plane = 0; plane < planesPerBlock; ++plane, at += stride)
        storeVector(at, loadVector<Floats>(at) * factors);
    }
  }
}

/// Widens A, and applies its metadata, scales and sign, which only floats can have. Returns the
/// number of planes.
template <class Products>
static inline size_t prepareA(const ProductForm& form, const ProductOperands& operands,
                              float* planes) {
  constexpr unsigned kWidth = Products::kWidth;
  size_t count = widenA<Products>(form, operands.a, planes);
  if constexpr (Products::kFactorsPerWord > 1) return count;
  if (form.isSparse) {
    expandA<kWidth>(form, operands.metadata, planes, count);
    count *= 2;
  }
  for (size_t row = 0; form.scalesPerLine != 0 && row < form.rowTiles; ++row)
    scalePlanes<kWidth>(planes + row * kPlaneSize, count, form.rowTiles * kPlaneSize,
                        operands.scalesOfA + row * kTileLines, form.scalesPerLine,
                        [](unsigned index) { return index / 4; });
  if (form.negates)
    for (size_t index = 0; index < count * form.rowTiles * kPlaneSize; ++index)
      planes[index] = -planes[index];
  return count;
}

/// Widens and scales `count` column tiles of B.
template <class Products>
static inline void prepareB(const ProductForm& form, const ProductOperands& operands, size_t first,
                            size_t count, size_t planesPerTile, float* rows) {
  widenB<Products>(form.b, operands.b.from(first * form.depthTiles), count * form.depthTiles, rows);
  for (size_t column = 0; form.scalesPerLine != 0 && column < count; ++column)
    scalePlanes<Products::kWidth>(rows + column * planesPerTile * kPlaneSize, planesPerTile,
                                  kPlaneSize, operands.scalesOfB + (first + column) * kTileLines,
                                  form.scalesPerLine,
                                  [](unsigned index) { return index % 4 * 2 + index % 8 / 4; });
}

}  // namespace ocelot::emulator
