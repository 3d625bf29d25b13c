#include "ocelot/lowering/cluster.h"

#include "ocelot/lowering/bulk.h"
#include "ocelot/lowering/multimem.h"

namespace ocelot::lowering {
namespace {

using kernel::Input;
using kernel::window::kRankShift;

bool namesOtherBlocks(const Mnemonic& mnemonic) {
  switch (mnemonic.opcode()) {
  case Opcode::Mapa:
  case Opcode::Getctarank: return true;
  case Opcode::StAsync:
  case Opcode::RedAsync: return mnemonic.has(Modifier::CompleteTx);
  case Opcode::Fence: return false;
  default: return mnemonic.hasAny({Modifier::SharedCluster, Modifier::CtaGroup2});
  }
}

/// What turns a cluster address into the kind of address that `mapa` or `getctarank` takes.
Value clusterOriginFor(Builder& builder, const Mnemonic& mnemonic) {
  return builder.resize(
      mnemonic.has(Modifier::SharedCluster) ? u32(0) : builder.read(Input::ClusterBase),
      bitsOf(mnemonic.type()));
}

/// `mapa` or `getctarank`. A rank that the cluster lacks is mapped to just past its last block,
/// where any access faults.
Value lowerRankArithmetic(Builder& builder, Operands& operands,
                          const ptx::Instruction& instruction) {
  const Value origin = clusterOriginFor(builder, instruction.mnemonic);
  const Value given = operands.read(instruction.operands[1], instruction.mnemonic.type())[0];
  const Value address = builder.resize(builder.apply(Opcode::Sub, given, origin), 32);
  if (instruction.mnemonic.opcode() == Opcode::Getctarank)
    return builder.apply(Opcode::Shr, address, u32(kRankShift));
  const Value rank = builder.apply(
      Opcode::Min, operands.read(instruction.operands[2], Type::U32)[0], blocksInCluster(builder));
  const Value mapped =
      builder.add(builder.apply(Opcode::And, address, u32(kernel::window::kOffsetMask)),
                  builder.apply(Opcode::Shl, rank, u32(kRankShift)));
  return builder.add(builder.resize(mapped, origin.bits), origin);
}

/// `st.async` or `red.async`. Their forms for global memory are ordinary releases.
void lowerAsynchronousStore(Builder& builder, Operands& operands,
                            const ptx::Instruction& instruction) {
  Mnemonic mnemonic = instruction.mnemonic;
  Values sources = operands.read(instruction.operands[1], mnemonic.type());
  if (!mnemonic.has(Modifier::CompleteTx)) {
    mnemonic.setOpcode(mnemonic.opcode() == Opcode::StAsync ? Opcode::St : Opcode::Red);
    lowerAccess(builder, mnemonic, operands.address(instruction.operands[0], mnemonic.space()),
                std::move(sources));
    return;
  }
  if (mnemonic.type() == Type::B128) mnemonic.setType(0, Type::B64);  // It was read as two halves
  sources.insert(sources.begin(), hostAddressAt(builder, operands, instruction, 0));
  sources.push_back(hostAddressAt(builder, operands, instruction, 2));
  builder.emit(mnemonic, {}, std::move(sources));
}

/// Takes apart the response of TryCancel, which operations.inc describes.
Values lowerCancelQuery(Builder& builder, const Mnemonic& mnemonic, const Values& response) {
  const auto word = [&](unsigned index) {
    return builder.extract(response[index / 2], index % 2, 32);
  };
  if (mnemonic.has(Modifier::IsCanceled)) return {builder.compare(Modifier::Ne, word(3), u32(0))};
  if (mnemonic.has(Modifier::FirstCtaid)) return {word(0), word(1), word(2), u32(0)};
  if (mnemonic.has(Modifier::FirstCtaidX)) return {word(0)};
  return {word(mnemonic.has(Modifier::FirstCtaidY) ? 1 : 2)};
}

}  // namespace

bool usesClusterAddresses(const Context& context) {
  for (const ptx::FunctionId function : context.calls.functions())
    for (const ptx::Statement& statement : context.program.body(function).statements)
      if (const auto* instruction = std::get_if<ptx::Instruction>(&statement);
          instruction != nullptr && namesOtherBlocks(instruction->mnemonic))
        return true;
  return false;
}

Value blocksInCluster(Builder& builder) {
  Value blocks = builder.read(Input::ClusterSizeX);
  for (const Input axis : {Input::ClusterSizeY, Input::ClusterSizeZ})
    blocks = builder.apply(Opcode::Mul, blocks, builder.read(axis));
  return blocks;
}

Value hostAddressAt(Builder& builder, Operands& operands, const ptx::Instruction& instruction,
                    size_t index) {
  return toHostAddress(builder, operands.address(instruction.operands[index],
                                                 instruction.mnemonic.spaceOfOperand(index)));
}

Values lowerClusterInstruction(Builder& builder, Operands& operands,
                               const ptx::Instruction& instruction) {
  const Mnemonic& mnemonic = instruction.mnemonic;
  switch (mnemonic.opcode()) {
  case Opcode::Mapa:
  case Opcode::Getctarank: return {lowerRankArithmetic(builder, operands, instruction)};
  case Opcode::QueryCancel:
    return lowerCancelQuery(builder, mnemonic, operands.read(instruction.operands[1], Type::B128));
  case Opcode::StAsync:
  case Opcode::RedAsync: lowerAsynchronousStore(builder, operands, instruction); break;
  case Opcode::TryCancel: {
    const Value response = hostAddressAt(builder, operands, instruction, 0);
    builder.emit(mnemonic, {}, {response, hostAddressAt(builder, operands, instruction, 1)});
    break;
  }
  case Opcode::StBulk: {
    const Value start = hostAddressAt(builder, operands, instruction, 0);
    builder.emit(mnemonic, {}, {start, operands.read(instruction.operands[1], Type::U64)[0]});
    break;
  }
  case Opcode::CpAsyncBulk:
  case Opcode::CpReduceBulk:
    builder.emit(mnemonic, {}, sourcesOfBulkCopy(builder, operands, instruction));
    break;
  case Opcode::CpAsyncTensor:
  case Opcode::CpReduceTensor: lowerTensorCopy(builder, operands, instruction); break;
  case Opcode::TensormapReplace: lowerTensorMapReplace(builder, operands, instruction); break;
  case Opcode::TensormapCopy: lowerTensorMapCopy(builder, operands, instruction); break;
  default: return lowerMultimem(builder, operands, instruction);
  }
  return {};
}

}  // namespace ocelot::lowering
