#include "ocelot/lowering/arithmetic.h"

#include "ocelot/lowering/floating_point.h"
#include "ocelot/lowering/packed_integers.h"

namespace ocelot::lowering {
namespace {

using ptx::bitsOf;
using ptx::elementOf;

Values halvesOf(Builder& builder, const Values& sources, Type pair, unsigned half) {
  Values halves;
  for (const Value& source : sources)
    halves.push_back(source.bits == 1 ? source
                                      : builder.extract(source, half, bitsOf(elementOf(pair))));
  return halves;
}

Opcode combinerOf(const Mnemonic& mnemonic) {
  if (mnemonic.has(Modifier::And)) return Opcode::And;
  return mnemonic.has(Modifier::Or) ? Opcode::Or : Opcode::Xor;
}

Value compare(Builder& builder, const Mnemonic& mnemonic, Type type, const Values& sources) {
  return builder.compare(mnemonic.comparison(), flushedIfAsked(builder, mnemonic, type, sources[0]),
                         flushedIfAsked(builder, mnemonic, type, sources[1]), type);
}

/// The two predicates of `setp`. The second is dropped later if nothing reads it.
Values lowerComparison(Builder& builder, const Mnemonic& mnemonic, Type type,
                       const Values& sources) {
  Values outcomes;
  if (isPair(type)) {
    for (const unsigned half : {0U, 1U})
      outcomes.push_back(
          compare(builder, mnemonic, elementOf(type), halvesOf(builder, sources, type, half)));
  } else {
    outcomes.push_back(compare(builder, mnemonic, type, sources));
    outcomes.push_back(builder.invert(outcomes[0]));
  }
  if (sources.size() > 2)
    for (Value& outcome : outcomes)
      outcome = builder.apply(combinerOf(mnemonic), outcome, sources[2]);
  return outcomes;
}

Value lowerSet(Builder& builder, const Mnemonic& mnemonic, const Values& sources) {
  const bool isPacked = isPair(mnemonic.type(1));
  const Type element = elementOf(mnemonic.type());
  const unsigned bits = bitsOf(mnemonic.type()) / (isPacked ? 2 : 1);
  const Value trueValue =
      isFloat(element) ? floatOne(element) : Value::constant(~uint64_t{0}, bits);
  Values fields = lowerComparison(builder, mnemonic, mnemonic.type(1), sources);
  fields.resize(isPacked ? 2 : 1);
  for (Value& field : fields)
    field = builder.select(field, builder.resize(trueValue, bits), Value::constant(0, bits));
  return builder.pack(fields, bits);
}

Value lowerSlct(Builder& builder, const Mnemonic& mnemonic, const Values& sources) {
  const Type type = mnemonic.type(1);
  const Value selector = flushedIfAsked(builder, mnemonic, type, sources[2]);
  return builder.select(builder.compare(Modifier::Ge, selector, u32(0), type), sources[0],
                        sources[1]);
}

/// The addition or subtraction of `add.cc`, `addc` and their relatives. A GPU subtracts by adding
/// the complement, so after a subtraction its carry flag means "no borrow". The manual says the
/// opposite, which shows only in a chain that mixes the two, such as nvcc's 128-bit division.
Value lowerWithCarry(Builder& builder, const Mnemonic& mnemonic, Value a, Value b, Value carry) {
  const Opcode written = mnemonic.opcode();
  const bool subtracts = written == Opcode::Sub || written == Opcode::Subc;
  const auto invertedIfSubtracting = [&](Value flag) {
    return subtracts ? builder.invert(flag) : flag;
  };
  const auto step = [&](Value left, Value right) {
    const Value result = builder.apply(subtracts ? Opcode::Sub : Opcode::Add, left, right);
    return std::pair(result, subtracts ? builder.compare(Modifier::Lt, left, right)
                                       : builder.compare(Modifier::Lt, result, left));
  };
  auto [result, carryOut] = step(a, b);
  if (written == Opcode::Addc || written == Opcode::Subc || written == Opcode::Madc) {
    const auto [total, secondCarry] =
        step(result, builder.select(invertedIfSubtracting(carry), Value::constant(1, a.bits),
                                    Value::constant(0, a.bits)));
    result = total;
    carryOut = builder.apply(Opcode::Or, carryOut, secondCarry);
  }
  if (mnemonic.has(Modifier::Cc)) builder.assign(carry, invertedIfSubtracting(carryOut));
  return result;
}

Value lowerMultiplyAdd(Builder& builder, const Mnemonic& mnemonic, const Values& sources,
                       Value carry) {
  Mnemonic multiply = mnemonic;
  multiply.setOpcode(mnemonic.opcode() == Opcode::Mad24 ? Opcode::Mul24 : Opcode::Mul);
  multiply.remove(Modifier::Sat);
  multiply.remove(Modifier::Cc);
  const Value product = builder.compute(multiply, {sources[0], sources[1]}, sources[2].bits);
  if (mnemonic.has(Modifier::Cc) || mnemonic.opcode() == Opcode::Madc)
    return lowerWithCarry(builder, mnemonic, product, sources[2], carry);
  if (!mnemonic.has(Modifier::Sat)) return builder.add(product, sources[2]);
  return builder.compute({Opcode::Add, Type::S32, {Modifier::Sat}}, {product, sources[2]});
}

/// `bfe` and `bfi`, whose last two sources are a position and a length. The manual, the kernel IR
/// and a GPU's 32-bit forms read only the low byte of each. A GPU's 64-bit forms read all 32 bits.
Value lowerBitField(Builder& builder, const Mnemonic& mnemonic, Values sources) {
  constexpr uint64_t kLargestByte = 0xFF;
  if (bitsOf(mnemonic.type()) == 64)
    for (Value& amount : std::span(sources).last(2))
      amount = amount.isConstant
                   ? u32(std::min(amount.payload, kLargestByte))
                   : builder.compute({Opcode::Min, Type::U32}, {amount, u32(kLargestByte)});
  return builder.compute(mnemonic, std::move(sources));
}

/// The low half of a carry-less product. Each factor is split into four parts that keep every
/// fourth bit. In an ordinary product of two parts, carries then reach only the bits between.
Value lowerCarrylessProduct(Builder& builder, Value a, Value b) {
  const auto partOf = [&](Value whole, unsigned part) {
    return builder.apply(Opcode::And, whole, u64(uint64_t{0x1111111111111111} << part % 4));
  };
  Values partsOfA;
  Values partsOfB;
  for (unsigned part = 0; part < 4; ++part) {
    partsOfA.push_back(partOf(a, part));
    partsOfB.push_back(partOf(b, part));
  }
  Value product = u64(0);
  for (unsigned part = 0; part < 4; ++part) {
    Value sum = u64(0);
    for (unsigned ofA = 0; ofA < 4; ++ofA)
      sum = builder.apply(Opcode::Xor, sum,
                          builder.apply(Opcode::Mul, partsOfA[ofA], partsOfB[(part - ofA) % 4]));
    product = builder.apply(Opcode::Or, product, partOf(sum, part));
  }
  return product;
}

/// Reversing the factors reverses the 127 bits of their product, which gives the high half.
Value lowerClmad(Builder& builder, const Mnemonic& mnemonic, const Values& sources) {
  const bool isHigh = mnemonic.has(Modifier::Hi);
  const auto reversedIfHigh = [&](Value value) {
    return isHigh ? builder.compute({Opcode::Brev, Type::B64}, {value}) : value;
  };
  const Value a = reversedIfHigh(sources[0]);
  const Value b = reversedIfHigh(sources[1]);
  const Value product = reversedIfHigh(lowerCarrylessProduct(builder, a, b));
  return builder.apply(Opcode::Xor, builder.apply(Opcode::Shr, product, u32(isHigh ? 1 : 0)),
                       sources[2]);
}

Value lowerInteger(Builder& builder, Mnemonic mnemonic, Values sources, Value carry) {
  const Value first = sources[0];
  const Value zero = Value::constant(0, first.bits);
  switch (mnemonic.opcode()) {
  case Opcode::Clmad: return lowerClmad(builder, mnemonic, sources);
  case Opcode::Add:
    if (mnemonic.has(Modifier::Sat) && mnemonic.type() == Type::U32)
      return builder.add(first, builder.apply(Opcode::Min, sources[1], builder.invert(first)));
    [[fallthrough]];
  case Opcode::Sub:
    if (!mnemonic.has(Modifier::Cc)) break;
    [[fallthrough]];
  case Opcode::Addc:
  case Opcode::Subc: return lowerWithCarry(builder, mnemonic, first, sources[1], carry);
  case Opcode::Mad:
  case Opcode::Madc:
  case Opcode::Mad24: return lowerMultiplyAdd(builder, mnemonic, sources, carry);
  case Opcode::Bfe:
  case Opcode::Bfi: return lowerBitField(builder, mnemonic, std::move(sources));
  case Opcode::Cnot:
    return builder.select(builder.compare(Modifier::Eq, first, zero),
                          Value::constant(1, first.bits), zero);
  case Opcode::Popc:
  case Opcode::Clz:
  case Opcode::Bfind:
  case Opcode::MbarrierPending: return builder.compute(mnemonic, std::move(sources), 32);
  default: break;
  }
  if (mnemonic.has(Modifier::Relu)) {
    mnemonic.remove(Modifier::Relu);
    return builder.compute({Opcode::Max, mnemonic.type()},
                           {builder.compute(mnemonic, std::move(sources)), zero});
  }
  return builder.compute(mnemonic, std::move(sources),
                         mnemonic.has(Modifier::Wide) ? 2U * first.bits : 0);
}

Value lowerElementwise(Builder& builder, const Mnemonic& mnemonic, Values sources, Value carry) {
  const Type type = mnemonic.type();
  if (isFloat(type)) return lowerFloat(builder, mnemonic, std::move(sources));
  if (!isPair(type)) return lowerInteger(builder, mnemonic, std::move(sources), carry);
  Mnemonic single = mnemonic;
  single.setType(0, elementOf(type));
  Values halves;
  for (const unsigned half : {0U, 1U})
    halves.push_back(
        lowerElementwise(builder, single, halvesOf(builder, sources, type, half), carry));
  return builder.pack(halves, bitsOf(elementOf(type)));
}

Values lowerLop3(Builder& builder, const Mnemonic& mnemonic, const Values& sources) {
  const Value result =
      builder.compute({Opcode::Lop3, Type::B32}, {sources.begin(), sources.begin() + 4});
  if (sources.size() == 4) return {result};
  return {result, builder.apply(combinerOf(mnemonic), builder.compare(Modifier::Ne, result, u32(0)),
                                sources[4])};
}

}  // namespace

Values lowerArithmetic(Builder& builder, const Mnemonic& mnemonic, Values sources, Value carry) {
  if (const Type element = elementOf(mnemonic.type());
      element != mnemonic.type() && isInteger(element))
    return {lowerPackedIntegers(builder, mnemonic, sources)};
  switch (mnemonic.opcode()) {
  case Opcode::Setp: return lowerComparison(builder, mnemonic, mnemonic.type(), sources);
  case Opcode::Set: return {lowerSet(builder, mnemonic, sources)};
  case Opcode::Selp: return {builder.select(sources[2], sources[0], sources[1])};
  case Opcode::Slct: return {lowerSlct(builder, mnemonic, sources)};
  case Opcode::Lop3: return lowerLop3(builder, mnemonic, sources);
  case Opcode::Cvt: return {lowerConversion(builder, mnemonic, std::move(sources))};
  case Opcode::CvtPack: return {builder.compute(mnemonic, std::move(sources), 32)};
  case Opcode::Createpolicy: return {u64(0)};
  default: return {lowerElementwise(builder, mnemonic, std::move(sources), carry)};
  }
}

}  // namespace ocelot::lowering
