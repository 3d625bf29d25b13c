#include "ocelot/lowering/bulk.h"

#include "ocelot/kernel/tensor_map.h"
#include "ocelot/lowering/cluster.h"
#include "ocelot/lowering/special_registers.h"
#include "ocelot/lowering/synchronization.h"
#include "ocelot/support/error.h"

namespace ocelot::lowering {
namespace {

using kernel::TensorMap;

/// The mask of a multicast, which comes before any cache policy, or that of `.cp_mask`, which comes
/// after it. Zero if there is neither.
Value maskOperandOf(Builder& builder, Operands& operands, const ptx::Instruction& instruction) {
  const Mnemonic& mnemonic = instruction.mnemonic;
  if (!mnemonic.hasAny({Modifier::MulticastCluster, Modifier::CpMask})) return u32(0);
  const bool precedesPolicy =
      mnemonic.has(Modifier::MulticastCluster) && mnemonic.has(Modifier::L2CacheHint);
  const size_t index = instruction.operands.size() - (precedesPolicy ? 2 : 1);
  return builder.resize(operands.read(instruction.operands[index], Type::U16)[0], 32);
}

/// A field of TensorMap, or an array of them.
struct MapField {
  size_t offset;
  unsigned bits;
  unsigned count = 1;
};

MapField replacedField(const Mnemonic& mnemonic) {
  using enum Modifier;
  constexpr unsigned kAxes = TensorMap::kMaxRank;
  for (const Modifier modifier : mnemonic.modifiers()) {
    switch (modifier) {
    case Rank: return {offsetof(TensorMap, lastAxis), 8};
    case BoxDim: return {offsetof(TensorMap, box), 16, kAxes};
    case GlobalDim: return {offsetof(TensorMap, sizes), 64, kAxes};
    case GlobalStride: return {offsetof(TensorMap, strides), 64, kAxes - 1};
    case ElementStride: return {offsetof(TensorMap, steps), 8, kAxes};
    case Elemtype: return {offsetof(TensorMap, element), 8};
    case InterleaveLayout: return {offsetof(TensorMap, interleave), 8};
    case SwizzleMode: return {offsetof(TensorMap, swizzle), 8};
    case SwizzleAtomicity: return {offsetof(TensorMap, atomicity), 8};
    case FillMode: return {offsetof(TensorMap, fillsWithNan), 8};
    default: break;
    }
  }
  return {offsetof(TensorMap, address), 64};
}

}  // namespace

Values sourcesOfBulkCopy(Builder& builder, Operands& operands,
                         const ptx::Instruction& instruction) {
  const auto address = [&](size_t index) {
    return hostAddressAt(builder, operands, instruction, index);
  };
  const auto word = [&](size_t index) {
    return operands.read(instruction.operands[index], Type::U32)[0];
  };
  if (instruction.mnemonic.has(Modifier::IgnoreOob)) {
    const auto count = [&](size_t index) {
      return builder.resize(builder.apply(Opcode::Min, word(index), u32(UINT16_MAX)), 16);
    };
    return {address(0), address(1), word(2), address(5),
            builder.pack(Values{count(3), count(4)}, 16)};
  }
  return {address(0), address(1), word(2),
          instruction.mnemonic.has(Modifier::CompleteTx) ? address(3) : u64(0),
          maskOperandOf(builder, operands, instruction)};
}

void lowerTensorCopy(Builder& builder, Operands& operands, const ptx::Instruction& instruction) {
  const Mnemonic& mnemonic = instruction.mnemonic;
  const bool isLoad = mnemonic.has(Modifier::CompleteTx);
  const ptx::Operand& tensor = instruction.operands[isLoad ? 1 : 0];
  Values sources{hostAddressAt(builder, operands, instruction, isLoad ? 0 : 1),
                 toHostAddress(builder, operands.address(tensor, Space::Generic))};
  const auto append = [&](Values vector, size_t length) {
    vector.resize(length, u32(0));
    for (const Value& element : vector) sources.push_back(builder.resize(element, 32));
  };
  append(operands.read(tensor.elements[1], Type::S32), TensorMap::kMaxRank);
  const bool hasOffsets =
      mnemonic.hasAny({Modifier::Im2col, Modifier::Im2colW, Modifier::Im2colW128});
  append(hasOffsets ? operands.read(instruction.operands[3], Type::U16) : Values{}, 3);
  sources.push_back(isLoad ? hostAddressAt(builder, operands, instruction, 2) : u64(0));
  sources.push_back(maskOperandOf(builder, operands, instruction));
  builder.emit(mnemonic, {}, std::move(sources));
}

void lowerTensorMapReplace(Builder& builder, Operands& operands,
                           const ptx::Instruction& instruction) {
  const MapField field = replacedField(instruction.mnemonic);
  const auto ordinal = uint64_t(field.count > 1 ? instruction.operands[1].value : 0);
  if (ordinal >= field.count)
    throw UnsupportedError("a tensor map has no such dimension or stride to replace");
  Value value = operands.read(instruction.operands.back(), instruction.mnemonic.type())[0];
  // A value that is too large for its field must stay invalid.
  if (field.bits < value.bits) value = builder.apply(Opcode::Min, value, u32(lowBits(field.bits)));
  Address address = operands.address(instruction.operands[0], instruction.mnemonic.space());
  address.offset += int64_t(field.offset + ordinal * field.bits / 8);
  lowerAccess(builder, {Opcode::St, ptx::unsignedType(field.bits)}, address,
              {builder.resize(value, field.bits)});
}

void lowerTensorMapCopy(Builder& builder, Operands& operands, const ptx::Instruction& instruction) {
  Address target = operands.address(instruction.operands[0], Space::Global);
  Address source = operands.address(instruction.operands[1], Space::Shared);
  const Value lanes = builder.compute({Opcode::Activemask, Type::B32}, {});
  lowerCollective(builder, Opcode::BarWarp, {}, {lanes});
  const Value earlierLanes =
      builder.apply(Opcode::And, lanes, lowerSpecialRegister(builder, {ptx::Special::LanemaskLt}));
  const BlockId done = builder.newBlock();
  builder.branchIf(builder.compare(Modifier::Ne, earlierLanes, u32(0)), done);
  for (unsigned copied = 0; copied < TensorMap::kSize; copied += 16) {
    lowerAccess(builder, {Opcode::St, Type::B128}, target,
                lowerAccess(builder, {Opcode::Ld, Type::B128}, source, {}));
    target.offset += 16;
    source.offset += 16;
  }
  builder.continueIn(done);
  lowerCollective(builder, Opcode::BarWarp, {}, {lanes});
}

}  // namespace ocelot::lowering
