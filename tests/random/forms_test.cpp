// Holds the passes that expand operations, and the translator's inline forms, against the
// emulator's scalar definitions. Each form of each pure instruction runs on every 16-bit value of
// its first source, and on special, random and nearly tied values. For more samples of each form,
// all compiled:
//
//   OCELOT_TEST_FORM_SAMPLES=300 build/tests/random_tests --gtest_filter='Forms.*'

#include <gtest/gtest.h>

#include <random>

#include "environment.h"
#include "form_kernel.h"
#include "ocelot/support/text.h"
#include "translator/translator.h"

namespace ocelot::test {
namespace {

constexpr unsigned kHalves = 1 << 16;
/// Lets flush-in-hardware change the CPU's mode, unless the instruction before it rules that out.
constexpr std::string_view kFastMath = R"(
mov.b32 %b32, 0; once: add.ftz.f32 %b32, %b32, %row; add.ftz.f32 %b32, %b32, %row;
fma.rn.ftz.f32 %b32, %row, %row, %row; fma.rn.ftz.f32 %b32, %row, %row, %row;
{ .reg .pred %again; setp.gt.u32 %again, %thread, 1024; @%again bra once; }
)";

/// A value near the edges of the floating-point formats that have this width, or a small integer.
uint64_t interestingValue(unsigned bits, std::mt19937_64& random) {
  const uint64_t sign = (random() & 1) << (bits - 1);
  const uint64_t nudge = random() % 3 - 1;
  const auto exponentBits = std::array{5U, 8U, 11U}.at(bits == 16 ? random() % 2 : bits / 32);
  const unsigned fractionBits = bits - 1 - exponentBits;
  switch (random() % 6) {
  case 0: return random();
  case 1: return sign != 0 ? -(random() % 70) : random() % 70;
  case 2: return (sign | (random() % 2 == 0 ? 0 : lowBits(exponentBits) << fractionBits)) + nudge;
  case 3: return (random() << random() % bits) + nudge;
  default: break;
  }
  // Few significant bits make ties, and these exponents reach past the range of each narrower
  // format.
  const uint64_t spread = std::min<uint64_t>(lowBits(exponentBits), random() % 2 == 0 ? 60 : 310);
  const uint64_t exponent = lowBits(exponentBits - 1) - spread / 2 + random() % spread;
  return (sign | exponent << fractionBits |
          (random() << random() % fractionBits & lowBits(fractionBits))) +
         nudge;
}

FormInputs makeFormInputs() {
  std::mt19937_64 random(1);
  return {kHalves + kHalves / 4, [&](unsigned bits, unsigned column, unsigned row) -> uint64_t {
            if (bits == 8) return row >> (4 * column);
            if (bits <= 32 && column == 0 && row < kHalves)
              return row << 16 | (row * 40503 % kHalves);
            if (bits == 32 && random() % 4 == 0) {
              const uint64_t low = interestingValue(16, random) & lowBits(16);
              return interestingValue(16, random) << 16 | low;
            }
            return interestingValue(bits, random);
          }};
}

template <class Float>
bool areEqualOrNan(const std::byte* a, const std::byte* b, size_t bytes) {
  for (size_t at = 0; at < bytes; at += sizeof(Float)) {
    Float x = 0;
    Float y = 0;
    std::memcpy(&x, a + at, sizeof x);
    std::memcpy(&y, b + at, sizeof y);
    if (std::memcmp(a + at, b + at, sizeof x) != 0 && !(std::isnan(x) && std::isnan(y)))
      return false;
  }
  return true;
}

/// The payload of an f32 or f64 NaN is left to the CPU.
bool areSameResults(const std::string& instruction, const std::byte* a, const std::byte* b,
                    size_t bytes) {
  if (std::memcmp(a, b, bytes) == 0) return true;
  for (const std::string& suffix : split(instruction.substr(0, instruction.find(' ')), ".")) {
    const std::optional<ptx::Type> type = ptx::typeNamed(suffix);
    if (!type || bytes != bytesOf(*type)) continue;
    if (elementOf(*type) == ptx::Type::F32) return areEqualOrNan<float>(a, b, bytes);
    return type == ptx::Type::F64 && areEqualOrNan<double>(a, b, bytes);
  }
  return false;
}

void expectSameResults(const std::string& instruction, const char* engine,
                       const FormKernel& expected, const FormKernel& actual, size_t rows) {
  for (size_t column = 0; column < expected.resultSizes().size(); ++column) {
    const size_t bytes = expected.resultSizes()[column];
    if (std::memcmp(expected.resultAt(column, 0), actual.resultAt(column, 0), rows * bytes) == 0)
      continue;
    for (size_t row = 0; row < rows; ++row) {
      if (areSameResults(instruction, expected.resultAt(column, row), actual.resultAt(column, row),
                         bytes))
        continue;
      std::array<uint64_t, 2> right{};
      std::array<uint64_t, 2> wrong{};
      std::memcpy(right.data(), expected.resultAt(column, row), bytes);
      std::memcpy(wrong.data(), actual.resultAt(column, row), bytes);
      FAIL() << instruction << ", " << engine << ", row " << row << std::hex << ": " << wrong[0]
             << ", not " << right[0];
    }
  }
}

TEST(Forms, KeepTheirBitsWhenExpandedAndCompiled) {
  constexpr unsigned kQuickSamples = 5;
  const auto samples = unsigned(fromEnvironment("OCELOT_TEST_FORM_SAMPLES", kQuickSamples));
  const FormInputs inputs = makeFormInputs();
  const auto translator = translator::loadTranslator(OCELOT_LIBRARIES, {});
  // The address instructions give where the thread block's memory happens to lie.
  const auto isArithmetic = [](ptx::Opcode opcode) {
    return effectOf(opcode) == ptx::Effect::Pure && opcode != ptx::Opcode::Cvta &&
           opcode != ptx::Opcode::Isspacep && opcode != ptx::Opcode::Mapa &&
           opcode != ptx::Opcode::Getctarank;
  };
  size_t compared = 0;
  for (const std::vector<std::string>& form : sampleForms(samples, isArithmetic)) {
    bool compiles = true;
    for (const std::string& instruction : form) {
      std::optional<FormKernel> reference;
      try {
        reference.emplace(instruction, inputs, passes::Options{.runsOnlyRequiredPasses = true});
      } catch (const std::runtime_error&) {
        continue;  // The generator also writes invalid instructions
      }
      reference->run(nullptr);
      const auto compareWith = [&](FormKernel& optimised) {
        optimised.run(nullptr);
        expectSameResults(instruction, "emulated", *reference, optimised, inputs.rows);
        if (!compiles) return;
        optimised.run(
            translator->compile(optimised.executable(), {FormKernel::kBlockSize}, {}).get());
        expectSameResults(instruction, "compiled", *reference, optimised, inputs.rows);
      };
      FormKernel alone(instruction, inputs);
      compareWith(alone);
      if (instruction.find("f32") != std::string::npos ||
          instruction.find("f16") != std::string::npos) {
        FormKernel inFastMath(instruction + std::string(kFastMath), inputs);
        if (inFastMath.executable().kernel().readsSubnormalsAsZero) compareWith(inFastMath);
      }
      ++compared;
      compiles = samples > kQuickSamples;
    }
  }
  EXPECT_GT(compared, 400U);
  RecordProperty("instructions", int(compared));
}

}  // namespace
}  // namespace ocelot::test
