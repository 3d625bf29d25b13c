#pragma once

// The micro-kernels of micro_kernel.h, for one kind of `Products` (word_products.h). They widen
// the factors (planes.h), and then keep a few tiles of sums at a time in registers (tile_sums.h).

#include "emulator/instructions/matrix/tile_sums.h"
#include "emulator/instructions/matrix/unwidened_products.h"

namespace ocelot::emulator {

/// Widened factors, and the sums that the terms of a batch refer to.
struct WidenedOperands {
  const float* a;
  const float* b;
  size_t planes;  ///< Of one factor
  size_t chainLength;
  Tiles c, d;
};

/// Computes `Count` terms that have the same A.
template <class Products, unsigned Count>
static inline void multiplyTerms(const ProductForm& form, const WidenedOperands& operands,
                                 const ProductBatch::Term* terms) {
  const size_t sizeOfB = operands.planes * kPlaneSize;
  for (size_t row = 0; row < form.rowTiles; row += TileSums<Products>::kTiles) {
    TileSums<Products> sums[Count];  // NOLINT(modernize-avoid-c-arrays): see LineScales
    unrolled<Count>(
        [&]<unsigned Term> { sums[Term].load(form.c, operands.c.from(terms[Term].c), row); });
    size_t link = 0;
    do {
      const float* a = operands.a + terms->a[link] * form.rowTiles * sizeOfB + row * kPlaneSize;
#pragma GCC unroll 1
      for (size_t plane = 0; plane < sizeOfB; plane += kPlaneSize)
        unrolled<4 * Count>([&]<unsigned Index> {
          sums[Index % Count].template addStep<Index / Count>(
              a + plane * form.rowTiles,
              operands.b + terms[Index % Count].b[link] * sizeOfB + plane);
        });
    } while (++link < operands.chainLength);
    unrolled<Count>([&]<unsigned Term> {
      sums[Term].store(form, operands.d.from(terms[Term].d), operands.c.from(terms[Term].c), row);
    });
  }
}

/// With 32 vector registers, two terms at a time share the shuffles of A.
template <class Products>
static inline void multiplyEachTerm(const ProductForm& form, const WidenedOperands& operands,
                                    const ProductBatch::Term* terms, size_t count) {
  for (const ProductBatch::Term* const end = terms + count; terms != end; ++terms) {
    if constexpr (Products::kWidth == 16) {
      if (terms + 1 != end && std::memcmp(terms[0].a, terms[1].a, sizeof terms->a) == 0) {
        multiplyTerms<Products, 2>(form, operands, terms++);
        continue;
      }
    }
    multiplyTerms<Products, 1>(form, operands, terms);
  }
}

template <class Products, size_t MaxSizeOfA = size_t{kMaxProductRows} * kMaxProductDepth>
[[gnu::flatten]] static void multiplyTiles(const ProductForm& sharedForm,
                                           const ProductOperands& sharedOperands) {
  // These are copies, which no store can change.
  const ProductForm form = sharedForm;
  const ProductOperands operands = sharedOperands;
  if (form.d == ptx::Type::F64) return multiplyDoubleTiles(form, operands);
  if (form.a == ptx::Type::B1) return multiplyBitTiles(form, operands);
  constexpr size_t kPlanesOfB = kMaxProductDepth / 4;
  alignas(64) std::array<float, MaxSizeOfA> a;
  alignas(64) std::array<float, kPlanesOfB * kPlaneSize> b;
  ProductBatch::Term terms[kPlanesOfB];  // NOLINT(modernize-avoid-c-arrays): see LineScales
  const size_t planes = prepareA<Products>(form, operands, a.data());
  const size_t batch = kPlanesOfB / planes;
  for (size_t first = 0; first < form.columnTiles; first += batch) {
    const size_t count = form.columnTiles - first < batch ? form.columnTiles - first : batch;
    float* const rows =
        operands.widenedB != nullptr ? operands.widenedB + first * planes * kPlaneSize : b.data();
    if (!operands.isBWidened) prepareB<Products>(form, operands, first, count, planes, rows);
    for (size_t column = 0; column < count; ++column)
      terms[column] = {.a = {},
                       .b = {column},
                       .c = (first + column) * form.tilesInColumn(form.c),
                       .d = (first + column) * form.tilesInColumn(form.d)};
    multiplyEachTerm<Products>(form, {a.data(), rows, planes, 1, operands.c, operands.d}, terms,
                               count);
  }
}

template <class Products>
[[gnu::flatten]] static void multiplyBatch(const ProductForm& sharedForm, const ProductBatch& batch,
                                           Tiles sources, Tiles results) {
  const ProductForm form = sharedForm;
  size_t planes = form.depthTiles;
  withFactorType<Products>(form.a,
                           [&]<ptx::Type Element> { planes *= kPlanesPerTile<Products, Element>; });
  const size_t sizeOfA = planes * form.rowTiles * kPlaneSize;
  const size_t sizeOfB = planes * form.columnTiles * kPlaneSize;
  alignas(64) std::array<float, kMaxBatchElements> widened;
  float* const a = widened.data();
  float* const b = a + batch.countOfA * sizeOfA;
  for (size_t index = 0; index < batch.countOfA; ++index)
    widenA<Products>(form, sources.from(batch.a[index]), a + index * sizeOfA);
  for (size_t index = 0; index < batch.countOfB; ++index)
    widenB<Products>(form.b, sources.from(batch.b[index]),
                     size_t{form.columnTiles} * form.depthTiles, b + index * sizeOfB);
  multiplyEachTerm<Products>(form, {a, b, planes, batch.chainLength, sources, results}, batch.terms,
                             batch.termCount);
}

/// The forms of most real kernels, which get code without tests of their types and sizes.
inline constexpr auto kCommonForms = [] {
  using enum ptx::Type;
  return std::to_array<ProductForm>({
      {F16, F16, F32, F32, 2, 1, 2},  // mma.m16n8k16
      {F16, F16, F16, F16, 2, 1, 2},
      {Bf16, Bf16, F32, F32, 2, 1, 2},
      {F16, F16, F32, F32, 2, 2, 2},  // wmma.m16n16k16
      {F16, F16, F16, F16, 2, 2, 2},
      {Bf16, Bf16, F32, F32, 2, 2, 2},
      {S8, S8, S32, S32, 2, 2, 1},
      {F16, F16, F32, F32, 2, 1, 1},  // mma.m16n8k8
      {Tf32, Tf32, F32, F32, 2, 1, 2},
      {Tf32, Tf32, F32, F32, 2, 2, 2},  // wmma.m16n16k8
      {S8, S8, S32, S32, 2, 1, 2},      // mma.m16n8k32
      {E4m3, E4m3, F32, F32, 2, 1, 2},
      {F64, F64, F64, F64, 1, 1, 1},  // m8n8k4
  });
}();

template <class Products, size_t Index>
[[gnu::flatten]] static void multiplyCommonForm(const ProductForm& /*form*/,
                                                const ProductOperands& operands) {
  static constexpr ProductForm kForm = kCommonForms[Index];
  // A warp's sums have usually left the first-level cache since its last turn.
  unrolled<kForm.tilesInColumn(kForm.c) * kForm.columnTiles>([&]<unsigned Sum> {
    const std::byte* lanes = operands.c[Sum];
    __builtin_prefetch(lanes);
    __builtin_prefetch(lanes + 2 * kPlaneSize);
  });
  constexpr size_t kMaxSizeOfA = 512;
  multiplyTiles<Products, kMaxSizeOfA>(kForm, operands);
}

template <class Products, size_t Index>
[[gnu::flatten, gnu::noinline]] static void multiplyCommonBatch(const ProductForm& /*form*/,
                                                                const ProductBatch& batch,
                                                                Tiles sources, Tiles results) {
  static constexpr ProductForm kForm = kCommonForms[Index];
  if constexpr (kForm.d != ptx::Type::F64) multiplyBatch<Products>(kForm, batch, sources, results);
}

/// Whether the form has dense integer factors, for which `IntegerPairProducts` is made.
static constexpr bool suitsIntegerPairs(const ProductForm& form) {
  return form.d == ptx::Type::S32 && form.a != ptx::Type::B1 && !form.isSparse;
}

/// With `LeavesIntegerPairs`, the caller has other kernels for the forms that suit those.
template <class Products, bool LeavesIntegerPairs = false>
static MicroKernels microKernelsFor(const ProductForm& form) {
  MicroKernels found{multiplyTiles<Products>, multiplyBatch<Products>};
  unrolled<kCommonForms.size()>([&]<unsigned Index> {
    constexpr ProductForm kForm = kCommonForms[Index];
    if constexpr (Products::takes(kForm.a) && !(LeavesIntegerPairs && suitsIntegerPairs(kForm)))
      if (form == kForm)
        found = {multiplyCommonForm<Products, Index>, multiplyCommonBatch<Products, Index>};
  });
  return found;
}

#ifdef __AVX2__
template <unsigned Width>
static MicroKernels x86MicroKernelsFor(const ProductForm& form) {
  return suitsIntegerPairs(form) ? microKernelsFor<IntegerPairProducts<Width>>(form)
                                 : microKernelsFor<FloatProducts<Width>, true>(form);
}
#endif

}  // namespace ocelot::emulator
