// Each micro-kernel that this CPU can run gives the bits of the element-by-element product, for
// every type and variant. tests/programs holds the engines against the manual.

#include <gtest/gtest.h>

#include <random>

#include "emulator/instructions/matrix/general_product.h"
#include "emulator/instructions/matrix/product.h"
#include "emulator/instructions/matrix/tiles.h"
#include "form_kernel.h"

namespace ocelot::test {
namespace {

using namespace emulator;

std::vector<MicroKernels> runnableMicroKernels(const ProductForm& form) {
  std::vector kernels{baselineMicroKernelsFor(form), fastestMicroKernelsFor(form)};
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) kernels.push_back(avx2MicroKernelsFor(form));
  if (__builtin_cpu_supports("avx512bf16") && form.rowTiles % 2 == 0)
    for (const bool usesBf16 : {false, true})
      kernels.push_back(avx512MicroKernelsFor(form, usesBf16));
#endif
  return kernels;
}

/// Random operands for a product of any form.
class RandomProduct {
 public:
  explicit RandomProduct(const ProductForm& form) : form_(form) {
    for (std::vector<uint32_t>* words : {&a_, &b, &c_})
      for (uint32_t& word : *words) word = moderateWord(words == &c_ ? form.d : form.a);
    constexpr std::array<uint64_t, 6> kOrdered{0b0100, 0b1110, 0b1000, 0b1100, 0b1001, 0b1101};
    for (uint64_t& row : metadata)
      for (unsigned chunk = 0; chunk < 16; ++chunk)
        row = row << 4 | kOrdered.at(random_() % (form.a == Type::Tf32 ? 2 : 6));
    for (LineScales& line : scales)
      line = decodeScales(uint64_t{random_()} * 0x10001 & 0x3F3F'3F3F'3F3F, 6, Type::Ue4m3);
  }

  ProductOperands operands(std::vector<uint32_t>& d) {
    return {tilesAt(a_.data()), tilesAt(b.data()), tilesAt(c_.data()),         tilesAt(d.data()),
            metadata.data(),    scales.data(),     &scales.at(kMaxProductRows)};
  }

  void expectMicroKernelsToAgree() {
    std::vector<uint32_t> expected(kWords);
    ASSERT_TRUE(suitsMicroKernel(form_, operands(expected)));
    multiplyByElements(MmaFragments(form_), form_, operands(expected));
    EXPECT_NE(expected, std::vector<uint32_t>(kWords));
    for (const MicroKernels kernels : runnableMicroKernels(form_)) {
      std::vector<uint32_t> actual(kWords);
      kernels.single(form_, operands(actual));
      EXPECT_TRUE(actual == expected)
          << spelling(form_.a) << " to " << spelling(form_.d) << ", " << form_.rowTiles << " x "
          << form_.columnTiles << " x " << form_.depthTiles << " tiles, sparse " << form_.isSparse
          << ", scales " << form_.scalesPerLine;
    }
  }

  static constexpr size_t kWords = kMaxTiles * kWarpSize;
  std::vector<uint32_t> b = std::vector<uint32_t>(kWords);
  RowMetadata metadata{};
  std::array<LineScales, 128> scales{};

 private:
  /// Finite elements, whose products and sums are finite too.
  uint32_t moderateWord(Type type) {
    const auto word = uint32_t(random_());
    if (!isFloat(type) || type == Type::E2m1 || type == Type::E2m3 || type == Type::E3m2)
      return word;
    return bitsOf(type) == 8 ? word & 0xBFBFBFBF : (word & 0x83FF83FF) | 0x3C003C00;
  }

  ProductForm form_;
  std::mt19937 random_{1};
  std::vector<uint32_t> a_ = std::vector<uint32_t>(kWords);
  std::vector<uint32_t> c_ = std::vector<uint32_t>(kWords);
};

/// The shapes of `mma`, `wmma`, `wgmma` and `tcgen05.mma`, each with the variants that suit it.
void expectAgreementForType(Type factor, Type sum) {
  const auto expectFor = [](const ProductForm& form) {
    RandomProduct(form).expectMicroKernelsToAgree();
  };
  expectFor({factor, factor, sum, sum, 1, 1, 1});
  expectFor({factor, factor, sum, sum, 2, 1, 1});
  expectFor({factor, factor, sum, sum, 2, 1, 2});
  expectFor({factor, factor, sum, sum, 2, 2, 1});
  expectFor({factor, factor, sum, sum, 2, 2, 2, sum == Type::S32, factor == Type::B1});
  expectFor({factor, factor, Type::None, sum, 2, 9, 2});
  if (factor == Type::B1) return;
  for (const unsigned depthTiles : {2U, 4U})
    expectFor(
        {factor, factor, sum, sum, depthTiles, 9, depthTiles, false, false, true, isFloat(sum)});
  if (bitsOf(factor) > 8 || sum != Type::F32) return;
  expectFor({factor, factor, sum, sum, 2, 1, 2, false, false, false, false, 1});
  expectFor({factor, factor, sum, sum, 4, 5, 4, false, false, true, false, 4});
  expectFor({factor, factor, sum, sum, 4, 5, 3, false, false, false, true, 6});
}

TEST(MicroKernels, GiveTheBitsOfTheGeneralProduct) {
  using enum Type;
  for (const Type factor : {F16, Bf16, Tf32, E4m3, E5m2, E3m2, E2m3, E2m1})
    expectAgreementForType(factor, F32);
  for (const Type factor : {F16, E4m3}) expectAgreementForType(factor, F16);
  for (const Type factor : {S8, U8, S4, U4, B1}) expectAgreementForType(factor, S32);
}

/// Three chains, of which the first two share their A. `factor` and `sum` make the words.
void expectBatchesToAgree(const ProductForm& form, const std::function<uint32_t()>& factor,
                          const std::function<uint32_t()>& sum) {
  constexpr size_t kTilesApart = 4;
  constexpr std::array<size_t, 4> kA{0, 4, 8, 12};
  constexpr std::array<size_t, 3> kB{16, 20, 24};
  constexpr size_t kFirstSum = 28;
  constexpr std::array kTerms{ProductBatch::Term{{0, 1}, {0, 1}, kFirstSum, 0},
                              ProductBatch::Term{{0, 1}, {2, 0}, kFirstSum + 4, 4},
                              ProductBatch::Term{{2, 3}, {1, 2}, kFirstSum + 8, 8}};
  std::vector<uint32_t> words((kFirstSum + kTerms.size() * kTilesApart) * kWarpSize);
  std::generate_n(words.begin(), kFirstSum * kWarpSize, factor);
  std::generate(words.begin() + kFirstSum * kWarpSize, words.end(), sum);
  const Tiles sources = tilesAt(words.data());

  std::vector<uint32_t> expected(kTerms.size() * kTilesApart * kWarpSize);
  for (const ProductBatch::Term& term : kTerms) {
    const Tiles d = tilesAt(expected.data()).from(term.d);
    for (const size_t link : {0, 1})
      multiplyByElements(MmaFragments(form), form,
                         {sources.from(kA.at(term.a[link])), sources.from(kB.at(term.b[link])),
                          link == 0 ? sources.from(term.c) : d, d});
  }
  // NaNs may differ in their payloads.
  const auto areSame = [&](uint32_t x, uint32_t y) {
    return x == y || (form.d == Type::F32 && std::isnan(std::bit_cast<float>(x)) &&
                      std::isnan(std::bit_cast<float>(y)));
  };
  for (const MicroKernels kernels : runnableMicroKernels(form)) {
    std::vector<uint32_t> actual(expected.size());
    kernels.batch(form,
                  {2, kA.data(), kA.size(), kB.data(), kB.size(), kTerms.data(), kTerms.size()},
                  sources, tilesAt(actual.data()));
    EXPECT_TRUE(std::ranges::equal(actual, expected, areSame)) << spelling(form.a);
  }
}

TEST(MicroKernels, GiveTheSameBitsInBatchesOfChains) {
  using enum Type;
  std::mt19937 random(1);
  const auto words = [&](uint32_t variable, uint32_t fixed = 0) {
    return [&random, variable, fixed] { return (uint32_t(random()) & variable) | fixed; };
  };
  const auto moderate = words(0x83FF83FF, 0x3C003C00);
  for (const Type factor : {F16, Bf16, Tf32})
    expectBatchesToAgree({factor, factor, F32, F32, 2, 1, 2}, moderate, moderate);
  for (const Type factor : {E4m3, E5m2})
    for (const uint32_t variable : {0xBFBFBFBF, 0xFEFEFEFE, 0xFFFFFFFF})
      expectBatchesToAgree({factor, factor, F32, F32, 2, 1, 2}, words(variable), moderate);
  for (const auto& [a, b] : {std::pair(S8, S8), {U8, S8}, {S8, U8}, {U8, U8}, {S4, U4}})
    expectBatchesToAgree({a, b, S32, S32, 2, 1, 2}, words(~0U), words(~0U));

  // The CPU's dot products would lose subnormal factors, products and sums.
  const ProductForm bf16{Bf16, Bf16, F32, F32, 2, 1, 2};
  const auto zero = words(0);
  const auto subnormal = words(0x807FFFFF);
  expectBatchesToAgree(bf16, [&] { return random() % 2 == 0 ? 0x00210021U : 0x5F805F80U; }, zero);
  expectBatchesToAgree(bf16, words(0x807F807F, 0x1F001F00), zero);
  expectBatchesToAgree(bf16, zero, subnormal);
  expectBatchesToAgree({E4m3, E4m3, F32, F32, 2, 1, 2}, zero, subnormal);
}

// A sum of any f16 and of one product can be subnormal, halfway between two, too large or a NaN.
TEST(MicroKernels, RoundEveryHalfSumAsTheGeneralProductDoes) {
  const ProductForm form{Type::F16, Type::F16, Type::F16, Type::F16, 2, 1, 1};
  std::mt19937 random(1);
  std::vector<uint32_t> a(size_t{2} * kWarpSize);
  std::vector<uint32_t> b(kWarpSize);
  std::vector<uint32_t> c(a.size());
  for (uint32_t next = 0; next <= UINT16_MAX;) {
    for (uint32_t& pair : c) pair = next | (next + 1) << 16, next += 2;
    for (size_t lane = 0; lane < a.size(); lane += 4) a[lane] = (next - random() % 12000) & 0xFFFF;
    for (size_t lane = 0; lane < b.size(); lane += 4) b[lane] = random() % 2 == 0 ? 0x3C00 : 0xB800;
    const auto sumsBy = [&](const std::function<void(const ProductOperands&)>& multiply) {
      std::vector<uint32_t> d(c.size());
      multiply({tilesAt(a.data()), tilesAt(b.data()), tilesAt(c.data()), tilesAt(d.data())});
      return d;
    };
    const std::vector<uint32_t> expected = sumsBy([&](const ProductOperands& operands) {
      multiplyByElements(MmaFragments(form), form, operands);
    });
    for (const MicroKernels each : runnableMicroKernels(form))
      ASSERT_EQ(sumsBy([&](const ProductOperands& operands) { each.single(form, operands); }),
                expected);
  }
}

TEST(MicroKernels, AreNotUsedWhereTheyWouldDiffer) {
  using enum Type;
  const ProductForm form{E5m2, E5m2, F32, F32, 2, 1, 4, false, false, true, false, 1};
  const auto suitsAfter = [&](const std::function<void(RandomProduct&)>& change) {
    RandomProduct product(form);
    change(product);
    std::vector<uint32_t> d(RandomProduct::kWords);
    return suitsMicroKernel(form, product.operands(d));
  };
  EXPECT_TRUE(suitsAfter([](RandomProduct& product) { product.b[100] = 0x007B0000; }));
  EXPECT_FALSE(suitsAfter([](RandomProduct& product) { product.b[100] = 0x007C0000; }));
  EXPECT_FALSE(
      suitsAfter([](RandomProduct& product) { product.metadata[9] = 0x4444444444446444; }));
  EXPECT_FALSE(suitsAfter([](RandomProduct& product) { product.scales[3].ofBlock[0] = 0x1p127F; }));
}

TEST(MicroKernels, GiveTheBitsOfTheGeneralProductForDoubles) {
  const FormInputs inputs(FormKernel::kBlockSize, [](unsigned, unsigned, unsigned) { return 0; });
  const FormKernel kernel(
      "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%b64,%b64,%b64,%b64}, "
      "{%b64,%b64,%b64,%b64}, {%b64,%b64}, {%b64,%b64,%b64,%b64}",
      inputs);
  const auto instructions = kernel.executable().instructions();
  const Instruction& product = *std::ranges::find_if(instructions, [](const Instruction& each) {
    return each.operation->opcode() == Opcode::Mma;
  });
  std::vector<double> before(kernel.executable().layout().fileSize() / sizeof(double));
  std::mt19937 random(1);
  for (double& value : before) value = std::generate_canonical<double, 53>(random);
  const auto registersAfter = [&](const std::function<void(const ProductOperands&)>& multiply) {
    std::vector<double> values = before;
    auto* file = reinterpret_cast<std::byte*>(values.data());
    multiply({{product.sources, file},
              {product.sources + 4, file},
              {product.sources + 6, file},
              {product.results, file}});
    return values;
  };
  const ProductForm form{Type::F64, Type::F64, Type::F64, Type::F64, 2, 1, 2};
  const std::vector<double> expected = registersAfter([&](const ProductOperands& operands) {
    multiplyByElements(MmaFragments(*product.operation), form, operands);
  });
  EXPECT_NE(expected, before);
  for (const MicroKernels each : runnableMicroKernels(form))
    EXPECT_EQ(registersAfter([&](const ProductOperands& operands) { each.single(form, operands); }),
              expected);
}

}  // namespace
}  // namespace ocelot::test
