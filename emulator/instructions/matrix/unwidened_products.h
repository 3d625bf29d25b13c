#pragma once

// The micro-kernels for f64 and for single bits, which use their factors as they are.

#include "emulator/instructions/matrix/planes.h"

namespace ocelot::emulator {

// It is passed by reference, since a CPU's registers may be narrower. `auto` would lose its
// alignment.
using FourDoubles [[gnu::vector_size(32), gnu::aligned(8), gnu::may_alias]] = double;

/// Adds `factor` times four numbers to four sums, rounding each once.
static inline void addProducts(double factor, const FourDoubles& four, FourDoubles& sums) {
#ifdef __FMA__
  sums = _mm256_fmadd_pd(_mm256_set1_pd(factor), four, sums);
#else
  for (size_t lane = 0; lane < 4; ++lane)
    sums[lane] = __builtin_fma(factor, four[lane], sums[lane]);
#endif
}

/// Each register of an f64 fragment is a plane already, and a row of a tile is one vector.
static inline void multiplyDoubleTiles(const ProductForm& form, const ProductOperands& operands) {
  const auto lanesOf = [](std::byte* tile) { return reinterpret_cast<double*>(tile); };
  constexpr size_t kMaxDepth = 16;
  // NOLINTBEGIN(modernize-avoid-c-arrays): a template argument loses its attributes
  FourDoubles b[kMaxDepth][2];  // Each row's even columns, and its odd ones
  FourDoubles sums[4][8];       // They are stored last, since D may share registers with A
  for (size_t k = 0; k < size_t{4} * form.depthTiles; ++k) {
    const double* row = lanesOf(operands.b[k / 4]) + k % 4;
    b[k][0] = FourDoubles{row[0], row[8], row[16], row[24]};
    b[k][1] = FourDoubles{row[4], row[12], row[20], row[28]};
  }
  const size_t count = size_t{2} * form.rowTiles;
  for (size_t index = 0; index < count; ++index) {
    const double* c = lanesOf(operands.c[index]);
    unrolled<8>([&]<unsigned Row> {
      FourDoubles sum = reinterpret_cast<const FourDoubles*>(c)[Row];
      for (size_t tile = 0; tile < form.depthTiles; ++tile) {
        const double* a = lanesOf(operands.a[tile * form.rowTiles + index / 2]) + size_t{4} * Row;
        unrolled<4>(
            [&]<unsigned Step> { addProducts(a[Step], b[4 * tile + Step][index % 2], sum); });
      }
      sums[index][Row] = sum;
    });
  }
  for (size_t index = 0; index < count; ++index) {
    double* d = lanesOf(operands.d[index]);
    unrolled<8>([&]<unsigned Row> { reinterpret_cast<FourDoubles*>(d)[Row] = sums[index][Row]; });
  }
  // NOLINTEND(modernize-avoid-c-arrays)
}

/// Adds, to each lane's sum, the bits that its row of `a` has in common with its column of `b`, or
/// in which they differ.
static inline void addBitCounts(bool isXor, const std::byte* a, const std::byte* b,
                                uint32_t* sums) {
  for (size_t lane = 0; lane < kPlaneSize; ++lane) {
    for (size_t offset = 0; offset < kLineBytes; offset += sizeof(uint64_t)) {
      const auto x = loadVector<uint64_t>(a + lane / 4 * kLineBytes + offset);
      const auto y = loadVector<uint64_t>(b + lane % 4 * 2 * kLineBytes + offset);
      sums[lane] += uint32_t(__builtin_popcountll(isXor ? x ^ y : x & y));
    }
  }
}

/// The sums of a column tile are stored together, since D may share registers with A and B.
static inline void multiplyBitTiles(const ProductForm& form, const ProductOperands& operands) {
  for (size_t column = 0; column < form.columnTiles; ++column) {
    std::array<std::array<uint32_t, kPlaneSize>, 4> sums{};
    for (size_t index = 0; index < size_t{2} * form.rowTiles; ++index) {
      if (form.c != ptx::Type::None)
        std::memcpy(&sums[index], operands.c[2 * column * form.rowTiles + index], kTileBytes);
      for (size_t depth = 0; depth < form.depthTiles; ++depth)
        addBitCounts(form.isXor, operands.a[depth * form.rowTiles + index / 2],
                     operands.b[column * form.depthTiles + depth] + index % 2 * kLineBytes,
                     sums[index].data());
    }
    for (size_t index = 0; index < size_t{2} * form.rowTiles; ++index)
      std::memcpy(operands.d[2 * column * form.rowTiles + index], &sums[index], kTileBytes);
  }
}

}  // namespace ocelot::emulator
