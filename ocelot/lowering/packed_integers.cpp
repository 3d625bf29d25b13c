#include "ocelot/lowering/packed_integers.h"

namespace ocelot::lowering {
namespace {

Value lowerField(Builder& builder, const Mnemonic& mnemonic, const Values& widened) {
  const Type element = elementOf(mnemonic.type());
  if (mnemonic.opcode() == Opcode::Set) {
    const Type compared = isSigned(element) ? Type::S32 : Type::U32;
    return builder.select(builder.compare(mnemonic.comparison(), widened[0], widened[1], compared),
                          u32(UINT32_MAX), u32(0));
  }
  Value result = builder.compute({mnemonic.opcode(), Type::S32}, widened);
  const auto limit = [&](Opcode opcode, uint64_t bound) {
    result = builder.compute({opcode, Type::S32}, {result, u32(bound)});
  };
  if (mnemonic.has(Modifier::Relu)) limit(Opcode::Max, 0);
  if (mnemonic.has(Modifier::Sat)) {
    const uint64_t largest = lowBits(bitsOf(element) - (isSigned(element) ? 1 : 0));
    limit(Opcode::Max, isSigned(element) ? ~largest : 0);
    limit(Opcode::Min, largest);
  }
  return result;
}

}  // namespace

Value lowerPackedIntegers(Builder& builder, const Mnemonic& mnemonic, const Values& sources) {
  const Type element = elementOf(mnemonic.type());
  const unsigned bits = bitsOf(element);
  Values fields;
  for (unsigned index = 0; index < 32 / bits; ++index) {
    Values widened;
    for (const Value& source : sources)
      widened.push_back(
          builder.resize(builder.extract(source, index, bits), 32, isSigned(element)));
    fields.push_back(builder.resize(lowerField(builder, mnemonic, widened), bits));
  }
  return builder.pack(fields, bits);
}

}  // namespace ocelot::lowering
