#include "emulator/instructions/matrix/micro_kernel_template.h"

#ifdef __x86_64__
namespace ocelot::emulator {
namespace {

/// Finds numbers that lie between zero and a bound, of which each word may hold several.
template <class Bits>
class SmallestMagnitude {
 public:
  void include(Tiles tiles, size_t count) {
    for (size_t tile = 0; tile < count; ++tile) {
      const std::byte* lanes = tiles[tile];
      // Doubling drops the sign, and the subtraction makes zero the largest.
      const Numbers first = loadVector<Numbers>(lanes) * 2 - 1;
      const Numbers second = loadVector<Numbers>(lanes + sizeof(Numbers)) * 2 - 1;
      const Numbers smaller = first < second ? first : second;
      smallest_ = smaller < smallest_ ? smaller : smallest_;
    }
  }

  /// `bound` has the bits of a positive number.
  bool isBelow(Bits bound) const {
    const auto areBelow = __builtin_bit_cast(__m512i, smallest_ < Bits(2 * bound - 1));
    return _mm512_test_epi32_mask(areBelow, areBelow) != 0;
  }

 private:
  using Numbers = Vector<Bits, 64 / sizeof(Bits)>;
  Numbers smallest_ = ~Numbers{};
};

/// Whether no factor or sum of the batch is or can become subnormal. If each factor is zero or at
/// least 2^-50, each product is zero or at least 2^-100. A sum that could cancel it is a multiple
/// of 2^-124, and so is the result.
bool avoidsSubnormals(const ProductForm& form, const ProductBatch& batch, Tiles sources) {
  SmallestMagnitude<uint16_t> factors;
  if (form.a == ptx::Type::Bf16) {
    for (size_t index = 0; index < batch.countOfA; ++index)
      factors.include(sources.from(batch.a[index]), size_t{form.rowTiles} * form.depthTiles);
    for (size_t index = 0; index < batch.countOfB; ++index)
      factors.include(sources.from(batch.b[index]), size_t{form.columnTiles} * form.depthTiles);
  }
  SmallestMagnitude<uint32_t> sums;
  for (size_t index = 0; index < batch.termCount; ++index)
    sums.include(sources.from(batch.terms[index].c), form.tilesInColumn(form.c));
  return !factors.isBelow(__builtin_bit_cast(uint32_t, 0x1p-50F) >> 16) &&
         !sums.isBelow(__builtin_bit_cast(uint32_t, 0x1p-126F));
}

template <size_t Index>
[[gnu::flatten]] void multiplyBatchAsBf16(const ProductForm& form, const ProductBatch& batch,
                                          Tiles sources, Tiles results) {
  static constexpr ProductForm kForm = kCommonForms[Index];
  if (!avoidsSubnormals(kForm, batch, sources))
    return multiplyCommonBatch<FloatProducts<16>, Index>(form, batch, sources, results);
  multiplyBatch<Bf16PairProducts>(kForm, batch, sources, results);
}

}  // namespace

MicroKernels avx512MicroKernelsFor(const ProductForm& form, bool usesBf16) {
  MicroKernels found = x86MicroKernelsFor<16>(form);
  unrolled<kCommonForms.size()>([&]<unsigned Index> {
    if constexpr (Bf16PairProducts::takes(kCommonForms[Index].a))
      if (usesBf16 && form == kCommonForms[Index]) found.batch = multiplyBatchAsBf16<Index>;
  });
  return found;
}

}  // namespace ocelot::emulator
#endif
