#pragma once

// `ex2`, `lg2`, `sin`, `cos` and `tanh`, written once for both engines. Each reduces its argument
// and evaluates a polynomial in single precision, without branches or library calls, so it
// vectorises. Each keeps within the PTX manual's error bound and follows its table of special
// values, but does not give a GPU's bits.
//
// `Real` is `float` in the emulator. The translator passes a type whose operators emit LLVM IR, and
// overloads the primitives below for it, so both engines do the same IEEE operations.

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

namespace ocelot::emulator::approximate {

inline uint32_t asBits(float value) { return std::bit_cast<uint32_t>(value); }
inline float asReal(uint32_t bits) { return std::bit_cast<float>(bits); }
inline float multiplyAdd(float a, float b, float c) { return std::fma(a, b, c); }
inline float choose(bool condition, float a, float b) { return condition ? a : b; }
inline bool isPositiveOrNegative(float value) { return value < 0 || value > 0; }

/// 1.5 * 2^23. Adding it to a float below 2^22 in magnitude rounds that float to an integer, which
/// the low bits of the sum then hold in two's complement.
inline constexpr float kRoundingBias = 0x1.8p23F;
inline constexpr uint32_t kBitsOfOne = 0x3F800000;
inline constexpr uint32_t kFractionBits = 23;

/// c0 + c1 x + c2 x^2 + ..., by Horner's rule.
template <class Real, class... Rest>
auto polynomial(const Real& x, double first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return float(first);
  } else {
    return multiplyAdd(x, polynomial(x, rest...), float(first));
  }
}

/// Limits `x` to [-bound, bound]. A NaN passes through.
template <class Real>
Real clamp(const Real& x, float bound) {
  const Real above = choose(x < -bound, -bound, x);
  return choose(above > bound, bound, above);
}

/// 2^n * 2^f, where n is the integer nearest to x, and 2^f comes from its Taylor series.
template <class Real>
Real exp2(const Real& x) {
  constexpr double kL = std::numbers::ln2;
  constexpr double kL2 = kL * kL;
  constexpr double kL4 = kL2 * kL2;
  const Real bounded = clamp(x, 152);
  const Real rounded = bounded + kRoundingBias;
  const Real series = polynomial(bounded - (rounded - kRoundingBias), 1, kL, kL2 / 2, kL2 * kL / 6,
                                 kL4 / 24, kL4 * kL / 120, kL4 * kL2 / 720, kL4 * kL2 * kL / 5040);
  // 2^n is applied as two factors, since it may itself be too large or too small for a float.
  const auto half = asBits(rounded) >> 1U;
  const auto power = [](const auto& exponent) {
    return asReal((exponent << kFractionBits) + kBitsOfOne);
  };
  return series * power(half) * power(asBits(rounded) - half);
}

/// e + log2(m), where x = 2^e * m and m lies between the square roots of 1/2 and 2. log2(m) comes
/// from the series of atanh((m - 1) / (m + 1)).
template <class Real>
Real log2(const Real& x) {
  using Limits = std::numeric_limits<float>;
  constexpr auto kRootOfHalf = std::bit_cast<uint32_t>(std::numbers::sqrt2_v<float> / 2);
  constexpr double kFactor = 2 * std::numbers::log2e;
  const auto isSubnormal = x < Limits::min();
  const auto fields = asBits(choose(isSubnormal, x * 0x1p23F, x)) + (kBitsOfOne - kRootOfHalf);
  const Real e = asReal((fields >> kFractionBits) + asBits(kRoundingBias)) -
                 choose(isSubnormal, kRoundingBias + 127 + 23, kRoundingBias + 127);
  const Real m = asReal((fields & ((1U << kFractionBits) - 1)) + kRootOfHalf);
  const Real s = (m - 1.0F) / (m + 1.0F);
  const Real result = multiplyAdd(
      s, polynomial(s * s, kFactor, kFactor / 3, kFactor / 5, kFactor / 7, kFactor / 9), e);
  return choose(x > 0.0F, choose(x > Limits::max(), x, result),
                choose(x == 0.0F, -Limits::infinity(), Limits::quiet_NaN()));
}

/// sin(x - halfTurns * pi), for a difference within about pi / 2 of zero. The result is negated if
/// `rounded`, an integer plus `kRoundingBias`, is odd.
template <class Real>
Real reducedSine(const Real& x, const Real& halfTurns, const Real& rounded) {
  // Cody and Waite's reduction. Both parts of pi are positive, so that a zero keeps its sign.
  constexpr float kPiHigh = std::numbers::pi_v<float> - 0x1p-22F;
  constexpr auto kPiLow = float(std::numbers::pi - kPiHigh);
  const Real r = multiplyAdd(halfTurns, -kPiLow, multiplyAdd(halfTurns, -kPiHigh, x));
  // The last coefficient is a little above Taylor's -1 / 11!, so that the series reaches 1 at
  // pi / 2 however it is rounded. The clamp then makes cos(0) and sin(pi / 2) exact, as on a GPU.
  const Real sine = r * polynomial(r * r, 1, -1. / 6, 1. / 120, -1. / 5040, 1. / 362880, -2.38e-8);
  return asReal(asBits(clamp(sine, 1)) ^ (asBits(rounded) << 31U));
}

template <class Real>
Real sin(const Real& x) {
  const Real rounded = multiplyAdd(x, std::numbers::inv_pi_v<float>, kRoundingBias);
  return reducedSine(x, rounded - kRoundingBias, rounded);
}

template <class Real>
Real cos(const Real& x) {
  const Real rounded = multiplyAdd(x, std::numbers::inv_pi_v<float>, 0.5F) + kRoundingBias;
  return reducedSine(x, rounded - kRoundingBias - 0.5F, rounded);
}

/// (e^2x - 1) / (e^2x + 1), or x itself near zero, where the subtraction would cancel.
template <class Real>
Real tanh(const Real& x) {
  const Real e = approximate::exp2(clamp(x, 20) * (2 * std::numbers::log2e_v<float>));
  return choose(x * x < 0x1p-14F, x, (e - 1.0F) / (e + 1.0F));
}

}  // namespace ocelot::emulator::approximate
