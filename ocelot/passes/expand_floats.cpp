#include "ocelot/passes/expand_floats.h"

#include "ocelot/passes/float_conversions.h"

namespace ocelot::passes {
namespace {

using namespace kernel;

bool isNarrowFloat(Type type) { return isFloat(type) && type != Type::F32 && type != Type::F64; }

Expression minOrMaxKeepingNan(Opcode opcode, const Expression& a, const Expression& b) {
  return select(compareFloats(Modifier::Nan, a, b), formatOf(Type::F32).canonicalNan(),
                Expression({opcode, Type::F32}, {a, b}));
}

/// Before sm_90, CUDA's headers add, subtract and multiply bf16 by an `fma` with a constant.
Expression multiplyAdd(Type type, std::span<const Expression> sources,
                       const std::vector<Expression>& widened) {
  const FloatFormat format = formatOf(type);
  const uint64_t one = lowBits(format.exponentBits - 1) << format.fractionBits;
  if (sources[2].constant() == format.signBit())
    return floatArithmetic(Opcode::Mul, widened[0], widened[1]);
  if (sources[1].constant() == one) return floatArithmetic(Opcode::Add, widened[0], widened[2]);
  if (sources[1].constant() == (one | format.signBit()))
    return floatArithmetic(Opcode::Sub, widened[2], widened[0]);
  return {{Opcode::FmaToOdd, Type::F32}, widened};
}

Expression expandHalfArithmetic(Mnemonic mnemonic, std::span<const Expression> sources) {
  const Type type = mnemonic.type();
  const FloatFormat format = formatOf(type);
  const Expression& a = sources[0];
  switch (mnemonic.opcode()) {
  case Opcode::Abs: return a & (format.signBit() - 1);
  case Opcode::Neg: return a ^ format.signBit();
  case Opcode::Flush:
    return select(compare(Modifier::Eq, a & (format.largestFinite() + 1), 0), a & format.signBit(),
                  a);
  default: break;
  }
  std::vector<Expression> widened;
  for (const Expression& source : sources) widened.push_back(widenToSingle(source, type));
  mnemonic.setType(0, Type::F32);
  if (mnemonic.opcode() == Opcode::Setp) return {mnemonic, widened, 1};
  if (mnemonic.opcode() == Opcode::Fma)
    return narrowSingle(multiplyAdd(type, sources, widened), type);
  return narrowSingle(mnemonic.has(Modifier::KeepNan)
                          ? minOrMaxKeepingNan(mnemonic.opcode(), widened[0], widened[1])
                          : Expression(mnemonic, widened),
                      type);
}

Expression expandClassTest(const Mnemonic& mnemonic, const Expression& value) {
  const FloatFormat format = formatOf(mnemonic.type());
  const Expression magnitude = value & (format.signBit() - 1);
  const uint64_t infinity = format.largestFinite() + 1;
  const uint64_t largestSubnormal = lowBits(format.fractionBits);
  switch (mnemonic.modifiers()[0]) {
  case Modifier::Finite: return compare(Modifier::Lt, magnitude, infinity);
  case Modifier::Infinite: return compare(Modifier::Eq, magnitude, infinity);
  case Modifier::Number: return compare(Modifier::Le, magnitude, infinity);
  case Modifier::Notanumber: return compare(Modifier::Gt, magnitude, infinity);
  case Modifier::Normal:  // PTX counts zeros as normal
    return compare(Modifier::Lt, magnitude, infinity) &
           compare(Modifier::Ge, magnitude - 1, largestSubnormal);
  default: return compare(Modifier::Lt, magnitude - 1, largestSubnormal);
  }
}

/// A 64-bit integer is the sum of two halves that are exact in f64.
RoundedToNearest roundLongToDouble(const Expression& value, bool hasSign) {
  const Expression high = floatArithmetic(
      Opcode::Mul, convert(resize(value >> 32, 32), Type::F64, hasSign ? Type::S32 : Type::U32),
      constantOf(64, std::bit_cast<uint64_t>(0x1p32)));
  const Expression low = convert(resize(value, 32), Type::F64, Type::U32);
  return withErrorOfSum(floatArithmetic(Opcode::Add, high, low), high, low);
}

/// An f64 that rounds to f32 and to narrower formats as the value itself would.
Expression toDoubleForNarrowing(const Expression& value, Type from) {
  if (from == Type::F64) return value;
  return bitsOf(from) == 64 ? roundLongToDouble(value, isSigned(from)).toOdd()
                            : convert(value, Type::F64, from);
}

/// An f32 that rounds to narrower formats as the value itself would.
Expression toSingleForNarrowing(const Expression& value, Type from) {
  if (from == Type::F32) return value;
  if (isNarrowFloat(from)) return widenToSingle(value, from);
  return bitsOf(from) <= 16 ? convert(value, Type::F32, from)
                            : roundDoubleToSingle(toDoubleForNarrowing(value, from)).toOdd();
}

Expression expandNarrowConversion(Mnemonic mnemonic, const Expression& value) {
  using enum Modifier;
  const Type to = mnemonic.type(0);
  Expression single = toSingleForNarrowing(value, mnemonic.type(1));
  mnemonic.setType(1, Type::F32);
  if (isInteger(to)) return {mnemonic, {single}};
  if (to == Type::F32) return single;
  if (to == Type::F64) return convert(single, Type::F64, Type::F32);
  if (!mnemonic.hasAny({Rni, Rzi, Rmi, Rpi}))
    return narrowSingle(single, to, roundingOf(mnemonic), mnemonic.has(Satfinite));
  mnemonic.setType(0, Type::F32);
  return narrowSingle({mnemonic, {single}}, to);
}

std::optional<Expression> expandFloatConversion(const Mnemonic& mnemonic, const Expression& value) {
  const Type to = mnemonic.type(0);
  const Type from = mnemonic.type(1);
  const bool isDirected = mnemonic.hasAny({Modifier::Rz, Modifier::Rm, Modifier::Rp});
  const bool isBetweenHalfAndSingle =
      std::min(to, from) == Type::F16 && std::max(to, from) == Type::F32;
  if (isBetweenHalfAndSingle && !isDirected && !mnemonic.has(Modifier::Satfinite))
    return std::nullopt;
  if (isNarrowFloat(to) || isNarrowFloat(from)) return expandNarrowConversion(mnemonic, value);
  if (!isDirected) return std::nullopt;
  if (2 * bitsOf(from) <= bitsOf(to)) return convert(value, to, from);
  const RoundedToNearest rounded = to == Type::F64
                                       ? roundLongToDouble(value, isSigned(from))
                                       : roundDoubleToSingle(toDoubleForNarrowing(value, from));
  return rounded.directed(roundingOf(mnemonic));
}

/// An exact sum of zero is -0 when rounding down, unless both terms are +0.
Expression withSignOfZeroSum(const Expression& sum, const Expression& a, const Expression& b,
                             Rounding rounding) {
  if (rounding != Rounding::Down) return sum;
  return select(compareFloats(Modifier::Eq, sum, constantOf(sum.bits(), 0)),
                (a | b) & uint64_t{1} << (sum.bits() - 1), sum);
}

/// The error comes from Dekker's Fast2Sum, which also gives its sign if the sum overflows.
Expression expandDirectedSum(const Expression& a, const Expression& b, Rounding rounding) {
  const uint64_t magnitude = lowBits(a.bits() - 1);
  const Expression isALarger = compare(Modifier::Gt, a & magnitude, b & magnitude, true);
  const Expression sum = floatArithmetic(Opcode::Add, a, b);
  const Expression error =
      floatArithmetic(Opcode::Sub, select(isALarger, b, a),
                      floatArithmetic(Opcode::Sub, sum, select(isALarger, a, b)));
  return withSignOfZeroSum(RoundedToNearest{sum, error}.directed(rounding), a, b, rounding);
}

/// The product of two f32 values is exact in f64.
Expression expandDirectedProduct(std::span<const Expression> sources, Rounding rounding) {
  const auto widened = [&](size_t index) { return convert(sources[index], Type::F64, Type::F32); };
  const Expression product = floatArithmetic(Opcode::Mul, widened(0), widened(1));
  if (sources.size() == 2) return roundDoubleToSingle(product).directed(rounding);
  const Expression addend = widened(2);
  const Expression sum =
      withErrorOfSum(floatArithmetic(Opcode::Add, product, addend), product, addend).toOdd();
  return roundDoubleToSingle(withSignOfZeroSum(sum, product, addend, rounding)).directed(rounding);
}

std::optional<Expression> expandDirectedArithmetic(const Mnemonic& mnemonic,
                                                   std::span<const Expression> sources) {
  const Rounding rounding = roundingOf(mnemonic);
  switch (mnemonic.opcode()) {
  case Opcode::Add: return expandDirectedSum(sources[0], sources[1], rounding);
  case Opcode::Sub:
    return expandDirectedSum(sources[0], sources[1] ^ formatOf(mnemonic.type()).signBit(),
                             rounding);
  case Opcode::Fma:
    // `exp` rounds down with a constant addend, for which compiled code has a shorter form.
    if (rounding == Rounding::Down && sources[2].constant()) return std::nullopt;
    [[fallthrough]];
  case Opcode::Mul:
    if (mnemonic.type() == Type::F32) return expandDirectedProduct(sources, rounding);
    return std::nullopt;
  default: return std::nullopt;
  }
}

std::optional<Expression> expandFloat(const Mnemonic& mnemonic,
                                      std::span<const Expression> sources) {
  if (mnemonic.opcode() == Opcode::Cvt) return expandFloatConversion(mnemonic, sources[0]);
  if (mnemonic.opcode() == Opcode::Testp) return expandClassTest(mnemonic, sources[0]);
  if (isNarrowFloat(mnemonic.type())) return expandHalfArithmetic(mnemonic, sources);
  if (mnemonic.hasAny({Modifier::Rz, Modifier::Rm, Modifier::Rp}))
    return expandDirectedArithmetic(mnemonic, sources);
  if (mnemonic.has(Modifier::KeepNan))
    return minOrMaxKeepingNan(mnemonic.opcode(), sources[0], sources[1]);
  return std::nullopt;
}

}  // namespace

void expandFloats(Kernel& kernel) { expandOperations(kernel, expandFloat); }

}  // namespace ocelot::passes
