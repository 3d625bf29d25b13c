#pragma once

// Matrix products as vector code, compiled once for each level of CPU.
//
// Each sum starts from C and adds its products in ascending order of k, rounding to f32 after each,
// or to f64 for that type. An f16 result is rounded once more at the end. Integer sums are exact.
//
// Every matrix is a list of tiles in the layout of `mma`'s registers (fragment.h). A tile of A or B
// is eight lines of 16 bytes, where a line is a row of A or a column of B. The tiles of `mma` are
// its registers. `wgmma` and `tcgen05.mma` first copy their factors out of shared memory into that
// layout, and tensor memory is kept in it.
//
//     A     for each 16 bytes along K, for each 8 rows
//     B     for each 8 columns, for each 16 bytes along K
//     C, D  for each 8 columns, for each 8 rows: the even and the odd columns, or one tile of f16

#include <array>

#include "emulator/operand.h"
#include "ocelot/ptx/matrix_shape.h"

namespace ocelot::emulator {

inline constexpr unsigned kTileLines = 8;
inline constexpr unsigned kLineBytes = 16;
inline constexpr size_t kTileBytes = size_t{kTileLines} * kLineBytes;

/// The most rows of one product, and the most elements along K of one that is not of single bits.
inline constexpr unsigned kMaxProductRows = 32;
inline constexpr unsigned kMaxProductDepth = 128;

struct ProductForm {
  ptx::Type a, b;
  ptx::Type c;  ///< None if the sums start from zero
  ptx::Type d;
  unsigned rowTiles;     ///< M / 8
  unsigned columnTiles;  ///< N / 8
  unsigned depthTiles;   ///< The tiles of B along K. A sparse A has half as many
  bool saturates = false;
  bool isXor = false;  ///< For single bits: it counts differences, not common ones
  bool isSparse = false;
  bool negates = false;
  unsigned scalesPerLine = 0;  ///< With block scaling, the equal blocks along K

  /// The tiles of eight columns of C or D.
  [[gnu::always_inline]] constexpr size_t tilesInColumn(ptx::Type sum) const {
    return size_t{rowTiles} * (sum == ptx::Type::F16 ? 1 : 2);
  }

  [[gnu::always_inline]] bool operator==(const ProductForm&) const = default;
};

/// The addresses of a matrix's tiles.
struct Tiles {
  const Operand* operands = nullptr;
  std::byte* base = nullptr;

  [[gnu::always_inline]] std::byte* operator[](size_t index) const {
    return operands[index].in(base);
  }
  [[gnu::always_inline]] Tiles from(size_t first) const { return {operands + first, base}; }
};

/// The scale of each block of a row of A, or of a column of B.
struct LineScales {
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): no function may be shared between CPU levels
  float ofBlock[6];
};

/// Needs: a tile of D may be the same as one of C only in the same position, and the same as one of
/// B only if B has at most 1,024 elements.
struct ProductOperands {
  Tiles a, b, c, d;
  /// For each row of a sparse A, four bits for each chunk: two indices of units, where a unit is an
  /// element, two 4-bit elements or half a `tf32`.
  const uint64_t* metadata = nullptr;
  const LineScales* scalesOfA = nullptr;
  const LineScales* scalesOfB = nullptr;
  /// Room in which to keep all of B as floats, for other products of the same form. If it already
  /// holds them, `b` is not read.
  float* widenedB = nullptr;
  bool isBWidened = false;
};

/// A micro-kernel fills a sparse A with zeros, and scales in f32. product.h tells when it may.
using MicroKernel = void (*)(const ProductForm& form, const ProductOperands& operands);

/// Dense, unscaled products of one form, which may share factors. Together, their different A and
/// B may have kMaxBatchElements elements. Needs: no D is the C of another product.
struct ProductBatch {
  /// Eight columns of one product. Terms with the same A are quickest in a row.
  struct Term {
    // NOLINTBEGIN(modernize-avoid-c-arrays): see LineScales
    size_t a[ptx::kMaxChainLength];  ///< Indices into the list of A
    size_t b[ptx::kMaxChainLength];  ///< These count the column tiles of the list of B
    // NOLINTEND(modernize-avoid-c-arrays)
    size_t c, d;  ///< The first tiles among the sources and the results
  };

  size_t chainLength;  ///< The pairs of factors whose products each term adds to its sums
  const size_t* a;     ///< The first tile of each different A among the sources
  size_t countOfA;
  const size_t* b;
  size_t countOfB;
  const Term* terms;
  size_t termCount;
};

inline constexpr size_t kMaxBatchElements = 8192;

using BatchKernel = void (*)(const ProductForm& form, const ProductBatch& batch, Tiles sources,
                             Tiles results);

/// The routines for one form.
struct MicroKernels {
  MicroKernel single;
  BatchKernel batch;  ///< Not for f64 or single bits
};

MicroKernels baselineMicroKernelsFor(const ProductForm& form);
/// These exist only on x86, and may be called only if the CPU has those instructions. The one for
/// AVX-512 needs an even number of row tiles, and VNNI for integers.
MicroKernels avx2MicroKernelsFor(const ProductForm& form);
MicroKernels avx512MicroKernelsFor(const ProductForm& form, bool usesBf16);

}  // namespace ocelot::emulator
