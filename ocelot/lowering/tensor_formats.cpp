#include "ocelot/lowering/tensor_formats.h"

#include <cmath>

#include "ocelot/kernel/float_formats.h"
#include "ocelot/lowering/floating_point.h"

namespace ocelot::lowering {
namespace {

class TensorConversion {
 public:
  TensorConversion(Builder& builder, const Mnemonic& mnemonic, const Values& sources)
      : builder_(builder), mnemonic_(mnemonic), sources_(sources) {}

  /// The first source makes the highest field, and the last one has the random bits.
  Value roundStochastically() {
    const Type to = elementOf(mnemonic_.type());
    const unsigned randomBits = to == Type::F16 ? 13 : 16;
    Values fields;
    for (const Value& random : randomFields()) {
      const Value rounded = roundedWith(sources_[sources_.size() - 2 - fields.size()],
                                        kernel::formatOf(to), random, randomBits);
      fields.push_back(finallyConverted(to, rounded));
    }
    return builder_.pack(fields, bitsOf(to));
  }

  Value toFixedPoint() {
    const bool isPacked = mnemonic_.type(1) == Type::Bf16x2;
    Values fields;
    for (unsigned half = 0; half < 2; ++half) {
      Value value = isPacked
                        ? converted(Type::F32, Type::Bf16, builder_.extract(sources_[0], half, 16))
                        : sources_[1 - half];
      value = arithmetic(Opcode::Mul, arithmetic(Opcode::Div, value, scaleOf(half)), power(6));
      // `min` prefers the number, so a NaN becomes the largest value.
      value = arithmetic(Opcode::Min, value, single(INT8_MAX));
      value = arithmetic(Opcode::Max, value, single(mnemonic_.has(Modifier::Relu) ? 0 : INT8_MIN));
      fields.push_back(builder_.resize(converted(Type::S32, Type::F32, value, {Modifier::Rni}), 8));
    }
    return builder_.pack(fields, 8);
  }

  Value toScaledBfloats() {
    Values fields;
    for (unsigned half = 0; half < 2; ++half) {
      const Value value = widenedField(half);
      fields.push_back(finallyConverted(Type::Bf16, arithmetic(Opcode::Mul, value, scaleOf(half))));
    }
    return builder_.pack(fields, 16);
  }

 private:
  static Value single(float value) { return u32(std::bit_cast<uint32_t>(value)); }
  static Value power(int exponent) { return single(std::ldexp(1.0F, exponent)); }

  Value arithmetic(Opcode opcode, Value a, Value b) {
    return builder_.compute({opcode, Type::F32}, {a, b});
  }

  Value converted(Type to, Type from, Value value, std::initializer_list<Modifier> modifiers = {}) {
    Mnemonic conversion(Opcode::Cvt, to, modifiers);
    conversion.add(from);
    return lowerConversion(builder_, conversion, {value});
  }

  /// Converts from f32 to nearest, with the instruction's `.relu` and `.satfinite`.
  Value finallyConverted(Type to, Value value) {
    Mnemonic conversion(Opcode::Cvt);
    for (const Modifier modifier : {Modifier::Rn, Modifier::Relu, Modifier::Satfinite})
      if (modifier == Modifier::Rn || mnemonic_.has(modifier)) conversion.add(modifier);
    conversion.add(to);
    conversion.add(Type::F32);
    return lowerConversion(builder_, conversion, {value});
  }

  /// A field of the first source, as an f32.
  Value widenedField(unsigned half) {
    const Type pair = mnemonic_.type(1);
    const Value field = builder_.extract(sources_[0], half, bitsOf(pair) / 2);
    if (pair != Type::S2f6x2)
      return converted(Type::F32, Type::F16,
                       converted(Type::F16, elementOf(pair), field, {Modifier::Rn}));
    const Value steps = builder_.resize(field, 32, true);
    return arithmetic(Opcode::Mul, converted(Type::F32, Type::S32, steps, {Modifier::Rn}),
                      power(-6));
  }

  Value scaleOf(unsigned half) {
    if (!mnemonic_.has(Modifier::Scaled)) return power(0);
    const Value scale = builder_.extract(sources_.back(), half, 8);
    return converted(Type::F32, Type::Bf16,
                     converted(Type::Bf16, Type::Ue8m0, scale, {Modifier::Rn}));
  }

  /// The random bits of each field from the lowest up, in the low bits of a word. Of four fields,
  /// two neighbours share 16 bits, which the upper one reads in reverse.
  Values randomFields() {
    Value word = sources_.back();
    if (isPair(mnemonic_.type())) return {word, builder_.apply(Opcode::Shr, word, u32(16))};
    if (mnemonic_.type() == Type::E2m1x4)  // The lower fields have bytes 0 and 2
      word = builder_.compute({Opcode::Prmt, Type::B32}, {word, word, u32(0x3120)});
    const Value reversed = builder_.compute({Opcode::Brev, Type::B32}, {word});
    return {word, builder_.apply(Opcode::Shr, reversed, u32(16)),
            builder_.apply(Opcode::Shr, word, u32(16)), reversed};
  }

  /// Rounds an f32 to the format's precision: away from zero if the random bits carry when they are
  /// added to the bits that are cut off. Every step is exact.
  Value roundedWith(Value value, const kernel::FloatFormat& format, Value random,
                    unsigned randomBits) {
    const Value magnitude = builder_.apply(Opcode::And, value, u32(INT32_MAX));
    Value binade = builder_.apply(Opcode::And, value, u32(0x7F800000));
    binade = builder_.apply(Opcode::Max, binade, power(format.minExponent()));
    binade = builder_.apply(Opcode::Min, binade, power(127));
    const Value steps = arithmetic(Opcode::Mul, arithmetic(Opcode::Div, magnitude, binade),
                                   power(int(format.fractionBits)));
    const Value whole = converted(Type::F32, Type::F32, steps, {Modifier::Rzi});
    const Value missing =
        builder_.apply(Opcode::Sub, u32(1U << randomBits),
                       builder_.apply(Opcode::And, random, u32(lowBits(randomBits))));
    const Value carries = builder_.compare(
        Modifier::Ge,
        arithmetic(Opcode::Mul, arithmetic(Opcode::Sub, steps, whole), power(int(randomBits))),
        converted(Type::F32, Type::S32, missing, {Modifier::Rn}), Type::F32);
    const Value rounded = builder_.select(carries, arithmetic(Opcode::Add, whole, power(0)), whole);
    const Value result = arithmetic(
        Opcode::Mul, arithmetic(Opcode::Mul, rounded, power(-int(format.fractionBits))), binade);
    return builder_.compute({Opcode::Copysign, Type::F32}, {value, result});
  }

  Builder& builder_;
  const Mnemonic& mnemonic_;
  const Values& sources_;
};

}  // namespace

std::optional<Value> lowerTensorConversion(Builder& builder, const Mnemonic& mnemonic,
                                           const Values& sources) {
  if (mnemonic.opcode() != Opcode::Cvt) return std::nullopt;
  TensorConversion conversion(builder, mnemonic, sources);
  if (mnemonic.has(Modifier::Rs)) return conversion.roundStochastically();
  if (mnemonic.type(0) == Type::S2f6x2) return conversion.toFixedPoint();
  if (mnemonic.type(0) == Type::Bf16x2 && isPair(mnemonic.type(1)) &&
      mnemonic.type(1) != Type::Ue8m0x2)
    return conversion.toScaledBfloats();
  return std::nullopt;
}

}  // namespace ocelot::lowering
