#pragma once

// The operation FmaToOdd, written once for both engines in the manner of approximations.h.

#include "emulator/approximations.h"

namespace ocelot::emulator::approximate {

/// a * b + c, rounded towards zero, and with the last bit set if that was inexact. The error comes
/// from Knuth's TwoSum, which needs an exact product. That of two f16 values is, and so is that of
/// two bf16 values unless it overflows or underflows. The sum then cannot be a wrongly rounded tie.
template <class Real>
Real fmaToOdd(const Real& a, const Real& b, const Real& c) {
  const Real product = a * b;
  const Real sum = multiplyAdd(a, b, c);
  const Real fromC = sum - product;
  const Real error = (product - (sum - fromC)) + (c - fromC);
  // The sum is one step too far from zero if the error has the other sign.
  const Real odd = asReal((asBits(sum) - ((asBits(sum) ^ asBits(error)) >> 31U)) | 1U);
  return choose(isPositiveOrNegative(error), odd, sum);
}

}  // namespace ocelot::emulator::approximate
