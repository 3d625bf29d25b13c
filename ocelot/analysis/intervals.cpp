#include "ocelot/analysis/intervals.h"

#include <algorithm>

namespace ocelot::analysis {
namespace {

using kernel::Modifier;
using kernel::Opcode;
using Wide = __int128_t;

Interval truthInterval(bool mayBeFalse, bool mayBeTrue) {
  return Interval::between(mayBeFalse ? 0 : 1, mayBeTrue ? 1 : 0, 1);
}

/// The low half of a product does not depend on the sign, and signed bounds cannot overflow.
Interval productInterval(const kernel::Operation& operation, const Interval& a, const Interval& b,
                         unsigned bits) {
  const bool isHigh = operation.has(Modifier::Hi);
  if (isHigh && bits == 64) return Interval::anything(bits);
  const bool hasSign = isSigned(operation.type()) || (!isHigh && bits == a.bits);
  const auto [aLow, aHigh] = a.bounds(hasSign);
  const auto [bLow, bHigh] = b.bounds(hasSign);
  const auto [low, high] = std::minmax({aLow * bLow, aLow * bHigh, aHigh * bLow, aHigh * bHigh});
  const unsigned shift = isHigh ? bits : 0;
  return Interval::between(low >> shift, high >> shift, bits);
}

Interval quotientInterval(Opcode opcode, Interval::Bounds a, Interval::Bounds b, unsigned bits) {
  if (a.low < 0 || b.low <= 0) return Interval::anything(bits);
  if (opcode == Opcode::Div) return Interval::between(a.low / b.high, a.high / b.low, bits);
  if (b.low == b.high && a.low / b.low == a.high / b.low)
    return Interval::between(a.low % b.low, a.high % b.low, bits);
  return Interval::between(0, std::min(a.high, b.high - 1), bits);
}

Interval shiftedInterval(const kernel::Operation& operation, const Interval& a,
                         const Interval& amount) {
  if (!amount.isExact() || amount.first >= a.bits) return Interval::anything(a.bits);
  const bool isLeft = operation.opcode() == Opcode::Shl;
  const auto [low, high] = a.bounds(isLeft || isSigned(operation.type()));
  return isLeft ? Interval::between(low << amount.first, high << amount.first, a.bits)
                : Interval::between(low >> amount.first, high >> amount.first, a.bits);
}

Interval maskedInterval(const Interval& a, const Interval& b) {
  if (a.isExact() && !b.isExact()) return maskedInterval(b, a);
  const auto [low, high] = a.bounds(false);
  const Interval bounded = Interval::between(0, std::min(high, b.bounds(false).high), a.bits);
  if (!b.isExact() || b.first == 0) return bounded;
  // The mask keeps the order of the values if it has all the bits from its lowest one up to the
  // highest in which they differ.
  const uint64_t differing = lowBits(unsigned(std::bit_width(uint64_t(low ^ high))));
  if ((differing & ~lowBits(unsigned(std::countr_zero(b.first))) & ~b.first) != 0) return bounded;
  return Interval::between(low & b.first, high & b.first, a.bits);
}

Interval unitedInterval(const Interval& a, const Interval& b) {
  if (a.isExact() && b.isExact()) return Interval::exactly(a.first | b.first, a.bits);
  const auto [aLow, aHigh] = a.bounds(false);
  const auto [bLow, bHigh] = b.bounds(false);
  return Interval::between(std::max(aLow, bLow), std::min<Wide>(aHigh + bHigh, lowBits(a.bits)),
                           a.bits);
}

/// A comparison as `left < right + slack`, or as an equality.
struct Relation {
  bool isEquality = false;
  bool isNegated = false;  ///< Of an equality
  bool isSwapped = false;
  int slack = 0;
};

Relation relationOf(const kernel::Operation& comparison, bool result) {
  const Modifier kind = comparison.mnemonic.comparison();
  if (kind == Modifier::Eq || kind == Modifier::Ne)
    return {.isEquality = true, .isNegated = (kind == Modifier::Ne) == result};
  return {.isSwapped = (kind == Modifier::Gt || kind == Modifier::Ge) == result,
          .slack = (kind == Modifier::Le || kind == Modifier::Ge) == result ? 1 : 0};
}

bool mayGive(const kernel::Operation& comparison, bool result, const Interval& a,
             const Interval& b) {
  const auto [isEquality, isNegated, isSwapped, slack] = relationOf(comparison, result);
  if (isEquality && isNegated) return !a.isExact() || a != b;
  if (isEquality)
    return ((b.first - a.first) & lowBits(a.bits)) <= a.span ||
           ((a.first - b.first) & lowBits(a.bits)) <= b.span;
  const bool hasSign = isSigned(comparison.type());
  return (isSwapped ? b : a).bounds(hasSign).low < (isSwapped ? a : b).bounds(hasSign).high + slack;
}

void narrowTo(Interval& value, Wide low, Wide high) {
  if (low <= high && high - low < value.span) value = Interval::between(low, high, value.bits);
}

void excludeAtEnds(Interval& value, const Interval& excluded) {
  if (value.isExact() || !excluded.isExact()) return;
  if (value.first == excluded.first) {
    value = {(value.first + 1) & lowBits(value.bits), value.span - 1, value.bits};
  } else if (((value.first + value.span) & lowBits(value.bits)) == excluded.first) {
    --value.span;
  }
}

}  // namespace

Interval Interval::between(Wide low, Wide high, unsigned bits) {
  if (__uint128_t(high) - __uint128_t(low) >= lowBits(bits)) return anything(bits);
  return {uint64_t(low) & lowBits(bits), uint64_t(high - low), bits};
}

Interval::Bounds Interval::bounds(bool isSigned) const {
  const Wide least = isSigned ? -(Wide{1} << (bits - 1)) : 0;
  const Wide greatest = least + lowBits(bits);
  const Wide low = isSigned ? Wide{signExtend(first, bits)} : Wide{first};
  return low + span <= greatest ? Bounds{low, low + span} : Bounds{least, greatest};
}

// The result starts where one of the two does.
Interval Interval::join(const Interval& other) const {
  const auto covering = [](const Interval& start, const Interval& rest) {
    const Wide reach = Wide{(rest.first - start.first) & lowBits(start.bits)} + rest.span;
    return between(start.first, start.first + std::max<Wide>(start.span, reach), start.bits);
  };
  return std::ranges::min(covering(*this, other), covering(other, *this), {}, &Interval::span);
}

bool hasIntervalRule(const kernel::Operation& operation) {
  using enum Opcode;
  const auto isPlain = [](kernel::Type type) {
    return isInteger(type) || type == kernel::Type::Pred;
  };
  const auto modifiers = operation.mnemonic.modifiers();
  if (!std::ranges::all_of(operation.mnemonic.types(), isPlain)) return false;
  switch (operation.opcode()) {
  case Setp: return modifiers.size() == 1;
  case Mul:
    return modifiers.empty() ||
           (modifiers.size() == 1 &&
            operation.mnemonic.hasAny({Modifier::Lo, Modifier::Hi, Modifier::Wide}));
  default:
    constexpr std::array kOthers{Mov, Cvt, Add, Sub, Neg, Not, Div, Rem,
                                 Min, Max, Shl, Shr, And, Or,  Xor, Selp};
    return modifiers.empty() && std::ranges::count(kOthers, operation.opcode()) != 0;
  }
}

Interval evaluate(const kernel::Operation& operation, std::span<const Interval> sources,
                  unsigned resultBits) {
  using enum Opcode;
  const Interval& a = sources[0];
  const Interval& b = sources[std::min<size_t>(1, sources.size() - 1)];
  const auto from = [&](Wide low, Wide high) { return Interval::between(low, high, resultBits); };
  const bool hasSign = isSigned(operation.type(operation.opcode() == Cvt ? 1 : 0));
  const Interval::Bounds x = a.bounds(hasSign);
  const Interval::Bounds y = b.bounds(hasSign);
  const Wide aLast = Wide{a.first} + a.span;
  switch (operation.opcode()) {
  case Mov: return a;
  case Cvt: return resultBits < a.bits ? from(a.first, aLast) : from(x.low, x.high);
  case Add: return from(Wide{a.first} + b.first, aLast + b.first + b.span);
  case Sub: return from(Wide{a.first} - b.first - b.span, aLast - b.first);
  case Neg: return from(-aLast, -Wide{a.first});
  case Not: return from(-1 - aLast, -1 - Wide{a.first});
  case Mul: return productInterval(operation, a, b, resultBits);
  case Div:
  case Rem: return quotientInterval(operation.opcode(), x, y, resultBits);
  case Min: return from(std::min(x.low, y.low), std::min(x.high, y.high));
  case Max: return from(std::max(x.low, y.low), std::max(x.high, y.high));
  case Shl:
  case Shr: return shiftedInterval(operation, a, b);
  case And: return maskedInterval(a, b);
  case Or: return unitedInterval(a, b);
  case Setp: return truthInterval(mayGive(operation, false, a, b), mayGive(operation, true, a, b));
  case Selp:
    if (!sources[2].isExact()) return a.join(b);
    return sources[2].mayBe(true) ? a : b;
  default:
    return a.isExact() && b.isExact() ? Interval::exactly(a.first ^ b.first, resultBits)
                                      : Interval::anything(resultBits);
  }
}

void assume(const kernel::Operation& comparison, bool result, Interval& a, Interval& b) {
  const auto [isEquality, isNegated, isSwapped, slack] = relationOf(comparison, result);
  if (isEquality && isNegated) {
    excludeAtEnds(a, b);
    return excludeAtEnds(b, a);
  }
  if (isEquality) {
    a = b = Interval(a.span < b.span ? a : b);
    return;
  }
  Interval& left = isSwapped ? b : a;
  Interval& right = isSwapped ? a : b;
  const auto [leftLow, leftHigh] = left.bounds(isSigned(comparison.type()));
  const auto [rightLow, rightHigh] = right.bounds(isSigned(comparison.type()));
  narrowTo(left, leftLow, std::min(leftHigh, rightHigh + slack - 1));
  narrowTo(right, std::max(rightLow, leftLow - slack + 1), rightHigh);
}

}  // namespace ocelot::analysis
