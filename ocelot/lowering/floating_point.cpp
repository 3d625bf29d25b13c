#include "ocelot/lowering/floating_point.h"

#include <numbers>

#include "ocelot/kernel/tensor_map.h"

namespace ocelot::lowering {
namespace {

using ptx::bitsOf;
using ptx::elementOf;

Value signBitOf(Value like) { return Value::constant(uint64_t{1} << (like.bits - 1), like.bits); }

Value isNan(Builder& builder, Value value, Type type) {
  return builder.compare(Modifier::Nan, value, value, type);
}

Value rectified(Builder& builder, Value value, Type type) {
  return builder.compute({Opcode::Max, type, {Modifier::KeepNan}},
                         {value, Value::constant(0, value.bits)});
}

Value converted(Builder& builder, Mnemonic conversion, Type from, Value value) {
  conversion.add(from);
  return builder.compute(conversion, {value});
}

Value lowerMinMax(Builder& builder, const Mnemonic& mnemonic, Values sources) {
  const Type type = mnemonic.type();
  const Value sign = builder.apply(Opcode::And, builder.apply(Opcode::Xor, sources[0], sources[1]),
                                   signBitOf(sources[0]));
  if (mnemonic.has(Modifier::Abs))
    for (Value& source : sources) source = builder.compute({Opcode::Abs, type}, {source});
  Mnemonic pairwise(mnemonic.opcode(), type);
  if (mnemonic.has(Modifier::KeepNan)) pairwise.add(Modifier::KeepNan);
  Value result = sources[0];
  for (const Value& other : std::span(sources).subspan(1))
    result = builder.compute(pairwise, {result, other});
  if (!mnemonic.has(Modifier::Xorsign)) return result;
  return builder.select(isNan(builder, result, type), result,
                        builder.apply(Opcode::Or, result, sign));
}

/// `fma.oob` gives +0 if a tensor copy has filled either factor in.
Value lowerGuardedFma(Builder& builder, Mnemonic mnemonic, Values sources) {
  const auto isFill = [&](Value factor) {
    return builder.compare(Modifier::Eq, factor, Value::constant(kernel::kOutOfBoundsNan, 16));
  };
  const Value isOutOfBounds = builder.apply(Opcode::Or, isFill(sources[0]), isFill(sources[1]));
  mnemonic.remove(Modifier::Oob);
  return builder.select(isOutOfBounds, Value::constant(0, 16),
                        lowerFloat(builder, mnemonic, std::move(sources)));
}

/// `div.approx` divides exactly, except that the manual makes the result zero for huge divisors.
Value lowerApproximateDivision(Builder& builder, Value a, Value b) {
  const Value twoToThe126 = u32(0x7E800000);
  const Value isHuge = builder.compare(Modifier::Gt, builder.compute({Opcode::Abs, Type::F32}, {b}),
                                       twoToThe126, Type::F32);
  const Value zero = builder.apply(Opcode::And, b, signBitOf(b));
  return builder.select(isHuge, builder.compute({Opcode::Mul, Type::F32}, {a, zero}),
                        builder.compute({Opcode::Div, Type::F32}, {a, b}));
}

Value lowerReciprocal(Builder& builder, Mnemonic mnemonic, Value value) {
  const Type type = mnemonic.type();
  if (mnemonic.opcode() == Opcode::Rsqrt) value = builder.compute({Opcode::Sqrt, type}, {value});
  mnemonic.setOpcode(Opcode::Div);
  mnemonic.remove(Modifier::Approx);
  return builder.compute(mnemonic, {floatOne(type), value});
}

/// `rcp.approx.ftz.f64` and `rsqrt.approx.ftz.f64` see and produce only the upper 32 bits.
Value lowerCoarseReciprocal(Builder& builder, Opcode opcode, Value value) {
  const Value upperHalf = u64(0xFFFFFFFF00000000);
  const auto coarse = [&](Value exact) {
    return builder.compute({Opcode::Flush, Type::F64},
                           {builder.apply(Opcode::And, exact, upperHalf)});
  };
  const Value result = lowerReciprocal(builder, {opcode, Type::F64}, coarse(value));
  return builder.select(isNan(builder, result, Type::F64), u64(0x7FFFFFFF00000000), coarse(result));
}

/// The angle within half a turn of zero. Dropping the whole turns is exact.
Value radiansOfTurns(Builder& builder, Value turns) {
  const Value whole =
      converted(builder, {Opcode::Cvt, Type::F32, {Modifier::Rni}}, Type::F32, turns);
  // The subtraction would lose the sign of a zero.
  const Value rest = builder.select(builder.compare(Modifier::Eq, whole, u32(0), Type::F32), turns,
                                    builder.compute({Opcode::Sub, Type::F32}, {turns, whole}));
  return builder.compute({Opcode::Mul, Type::F32},
                         {rest, u32(std::bit_cast<uint32_t>(2 * std::numbers::pi_v<float>))});
}

/// The mnemonic has no `.ftz`, `.sat` or `.relu`.
Value lowerWithoutClamps(Builder& builder, Mnemonic mnemonic, Values sources) {
  switch (mnemonic.opcode()) {
  case Opcode::Min:
  case Opcode::Max: return lowerMinMax(builder, mnemonic, std::move(sources));
  case Opcode::Rcp:
  case Opcode::Rsqrt: return lowerReciprocal(builder, mnemonic, sources[0]);
  case Opcode::Testp: return builder.compute(mnemonic, std::move(sources), 1);
  case Opcode::Sin:
  case Opcode::Cos:
    if (mnemonic.has(Modifier::InTurns)) sources[0] = radiansOfTurns(builder, sources[0]);
    mnemonic.remove(Modifier::InTurns);
    break;
  case Opcode::Mad: mnemonic.setOpcode(Opcode::Fma); break;
  case Opcode::Div:
    if (mnemonic.has(Modifier::Approx))
      return lowerApproximateDivision(builder, sources[0], sources[1]);
    break;
  default: break;
  }
  return builder.compute(mnemonic, std::move(sources));
}

/// Whether this is a single-precision product or quotient with `.ftz` and a rounding modifier.
bool flushesByIeeeTininess(const Mnemonic& mnemonic) {
  using enum Modifier;
  const Opcode opcode = mnemonic.opcode();
  return (opcode == Opcode::Mul || opcode == Opcode::Div || opcode == Opcode::Rcp) &&
         mnemonic.type() == Type::F32 && mnemonic.has(Ftz) && mnemonic.hasAny({Rn, Rz, Rm, Rp});
}

/// A product or quotient, flushed to zero if it is tiny. A GPU detects tininess as IEEE 754 does
/// "after rounding": it rounds to 24 bits as if the exponent were unbounded. So it also flushes
/// some results that gradual underflow would round up to 2^-126. Twice the result has those 24
/// bits.
Value lowerFlushingTiny(Builder& builder, Mnemonic mnemonic, Values sources) {
  if (mnemonic.opcode() == Opcode::Rcp) {
    mnemonic.setOpcode(Opcode::Div);
    sources = {floatOne(Type::F32), sources[0]};
  }
  const Value twoToTheMinus125 = u32(0x01000000);
  const Value result = builder.compute(mnemonic, sources);
  sources[0] = builder.compute({Opcode::Add, Type::F32}, {sources[0], sources[0]});
  const Value doubled = builder.compute(mnemonic, std::move(sources));
  const Value isTiny =
      builder.compare(Modifier::Lt, builder.compute({Opcode::Abs, Type::F32}, {doubled}),
                      twoToTheMinus125, Type::F32);
  return builder.select(isTiny, builder.apply(Opcode::And, result, signBitOf(result)), result);
}

Value convertOne(Builder& builder, const Mnemonic& written, Value value) {
  const Type to = elementOf(written.type(0));
  const Type from = elementOf(written.type(1));
  if (isInteger(to) && isInteger(from) && !written.has(Modifier::Sat))
    return builder.resize(value, bitsOf(to), isSigned(from));

  Mnemonic conversion(Opcode::Cvt);
  for (const Modifier modifier : written.modifiers())
    if (modifier != Modifier::Ftz && modifier != Modifier::Relu &&
        (modifier != Modifier::Sat || isInteger(from)))
      conversion.add(modifier);
  if (isFloat(to)) conversion.remove(Modifier::Sat);
  conversion.add(to);

  // A GPU ignores `.ftz` when it converts to `f16`, although the manual makes no such exception.
  if (from == Type::F32 && to != Type::F16) value = flushedIfAsked(builder, written, from, value);
  // Clamping commutes with rounding, so `.relu` is applied on the side that has arithmetic.
  const bool widens = bitsOf(to) > bitsOf(from);
  if (written.has(Modifier::Relu) && !widens) value = rectified(builder, value, from);
  if (to != from || !conversion.modifiers().empty())
    value = converted(builder, conversion, from, value);
  if (written.has(Modifier::Relu) && widens) value = rectified(builder, value, to);
  if (to == Type::F32 && from != Type::F32) value = flushedIfAsked(builder, written, to, value);
  return isFloat(to) && written.has(Modifier::Sat)
             ? builder.compute({Opcode::Saturate, to}, {value})
             : value;
}

}  // namespace

Value floatOne(Type type) {
  switch (type) {
  case Type::F16: return Value::constant(0x3C00, 16);
  case Type::Bf16: return Value::constant(0x3F80, 16);
  case Type::F32: return u32(std::bit_cast<uint32_t>(1.0F));
  default: return u64(std::bit_cast<uint64_t>(1.0));
  }
}

Value flushedIfAsked(Builder& builder, const Mnemonic& mnemonic, Type type, Value value) {
  if (!mnemonic.has(Modifier::Ftz) || !isFloat(type) || type == Type::F64 || value.bits == 1)
    return value;
  return builder.compute({Opcode::Flush, type}, {value});
}

Value lowerFloat(Builder& builder, Mnemonic mnemonic, Values sources) {
  const Type type = mnemonic.type();
  if (type == Type::F64 && mnemonic.has(Modifier::Approx) && mnemonic.has(Modifier::Ftz) &&
      mnemonic.opcode() != Opcode::Sqrt)
    return lowerCoarseReciprocal(builder, mnemonic.opcode(), sources[0]);

  if (mnemonic.has(Modifier::Oob)) return lowerGuardedFma(builder, mnemonic, std::move(sources));

  Mnemonic core(mnemonic.opcode(), type);
  for (const Modifier modifier : mnemonic.modifiers())
    if (modifier != Modifier::Ftz && modifier != Modifier::Sat && modifier != Modifier::Relu)
      core.add(modifier);
  // 2^x rounds to 1 for a subnormal x, so `ex2` need not flush its source.
  const bool ignoresSubnormals = mnemonic.opcode() == Opcode::Ex2;
  for (Value& source : sources) {
    if (source.bits != bitsOf(type))
      source = converted(builder, {Opcode::Cvt, type}, mnemonic.type(1), source);
    if (!ignoresSubnormals) source = flushedIfAsked(builder, mnemonic, type, source);
  }
  Value result = flushesByIeeeTininess(mnemonic)
                     ? lowerFlushingTiny(builder, core, std::move(sources))
                     : flushedIfAsked(builder, mnemonic, type,
                                      lowerWithoutClamps(builder, core, std::move(sources)));
  if (mnemonic.has(Modifier::Sat)) result = builder.compute({Opcode::Saturate, type}, {result});
  return mnemonic.has(Modifier::Relu) ? rectified(builder, result, type) : result;
}

Value lowerConversion(Builder& builder, const Mnemonic& mnemonic, Values sources) {
  if (!isPair(mnemonic.type())) return convertOne(builder, mnemonic, sources[0]);
  if (sources.size() == 2) {
    std::swap(sources[0], sources[1]);  // The first source makes the upper half
  } else {
    const unsigned fieldBits = bitsOf(elementOf(mnemonic.type(1)));
    sources = {builder.extract(sources[0], 0, fieldBits),
               builder.extract(sources[0], 1, fieldBits)};
  }
  for (Value& source : sources) source = convertOne(builder, mnemonic, source);
  return builder.pack(sources, bitsOf(elementOf(mnemonic.type())));
}

}  // namespace ocelot::lowering
