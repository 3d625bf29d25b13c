#include "ocelot/lowering/memory.h"

namespace ocelot::lowering {
namespace {

using kernel::Input;

Value startOf(Builder& builder, Space space) {
  switch (space) {
  case Space::Shared:
  case Space::Local: return builder.read(Input::WindowBase);
  case Space::Const: return builder.read(Input::DataBase);
  case Space::Param: return builder.read(Input::ParameterBase);
  default: return u64(0);
  }
}

/// The cluster address of the block's own window.
Value ownClusterAddress(Builder& builder) {
  return builder.apply(Opcode::Shl, builder.read(Input::ClusterRank),
                       u32(kernel::window::kRankShift));
}

Value isInCluster(Builder& builder, Value address) {
  return builder.compare(Modifier::Lt,
                         builder.apply(Opcode::Sub, address, builder.read(Input::ClusterBase)),
                         builder.read(Input::ClusterExtent));
}

/// Whether a generic address is in the shared memory of any block of the cluster.
Value isInClusterShared(Builder& builder, Value address) {
  const Value offset = builder.apply(
      Opcode::And, builder.apply(Opcode::Sub, address, builder.read(Input::ClusterBase)),
      u64(kernel::window::kOffsetMask));
  return builder.apply(Opcode::And, isInCluster(builder, address),
                       builder.compare(Modifier::Lt, offset, u64(kernel::window::kLocalStart)));
}

Value isInSpace(Builder& builder, Space space, Value address, uint64_t constantSize) {
  const auto isWithin = [&](Space start, Value size) {
    return builder.compare(Modifier::Lt,
                           builder.apply(Opcode::Sub, address, startOf(builder, start)), size);
  };
  const auto isSharedOrLocal = [&] {
    return isWithin(Space::Shared, builder.read(Input::WindowSize));
  };
  const auto isShared = [&] { return isWithin(Space::Shared, u64(kernel::window::kLocalStart)); };
  const auto isConstant = [&] { return isWithin(Space::Const, u64(constantSize)); };
  switch (space) {
  case Space::Shared: return isShared();
  case Space::Local: return builder.apply(Opcode::Xor, isSharedOrLocal(), isShared());
  case Space::Const: return isConstant();
  case Space::Param: return isWithin(space, u64(builder.kernel().parameterSize));
  default:
    return builder.invert(builder.apply(Opcode::Or, isInCluster(builder, address), isConstant()));
  }
}

/// Copies the scope, unless it is the device, and the ordering semantics. Only the race checker
/// needs all of them.
void copyOrdering(Mnemonic& to, const Mnemonic& written) {
  using enum Modifier;
  if (const auto scope = written.firstOf({Cta, Cluster, Sys})) to.add(*scope);
  if (written.has(Relaxed)) to.add(Relaxed);
  if (written.hasAny({Acquire, AcqRel})) to.add(Acquire);
  if (written.hasAny({Release, AcqRel})) to.add(Release);
}

/// One host thread runs a whole thread block, so a fence of `.cta` scope is only a compiler
/// barrier.
void emitFence(Builder& builder, const Mnemonic& scope, bool isSequentiallyConsistent) {
  Mnemonic fence(Opcode::Fence);
  copyOrdering(fence, scope);
  if (isSequentiallyConsistent && !scope.has(Modifier::Cta)) fence.add(Modifier::Sc);
  builder.emit(fence, {}, {});
}

/// Drops the modifiers that mean nothing on a CPU. A 128-bit value becomes two 64-bit elements.
Mnemonic accessMnemonic(const Mnemonic& written) {
  using enum Modifier;
  Mnemonic access(written.opcode());
  if (written.opcode() == Opcode::Atom || written.opcode() == Opcode::Red) {
    access.setOpcode(Opcode::Atom);
    access.add(written.firstOf({And, Or, Xor, Add, Inc, Dec, Min, Max, Cas}).value_or(Exch));
    copyOrdering(access, written);
    if (written.has(SharedCluster)) access.add(SharedCluster);
    if (written.has(Noftz) && written.type() == Type::F32) access.add(Noftz);
    access.add(written.type());
    return access;
  }
  if (written.opcode() == Opcode::Ldu) access.setOpcode(Opcode::Ld);
  if (written.hasAny({Volatile, Relaxed, Acquire, Release, Cg, Cv}) && !written.has(Nc))
    access.add(Volatile);
  copyOrdering(access, written);
  if (written.has(SharedCluster)) access.add(SharedCluster);
  access.add(ptx::unsignedType(std::min(ptx::bitsOf(written.type()), 64U)));
  return access;
}

}  // namespace

Value toHostAddress(Builder& builder, const Address& address) {
  const Value offset =
      builder.add(address.base, Value::constant(uint64_t(address.offset), address.base.bits));
  const bool mayBeNegative =
      address.space == Space::Shared && builder.kernel().usesClusterAddresses;
  return builder.add(builder.resize(offset, 64, mayBeNegative), startOf(builder, address.space));
}

Value toSharedAddress(Builder& builder, Value offset) {
  if (!builder.kernel().usesClusterAddresses) return offset;
  return builder.add(builder.resize(ownClusterAddress(builder), offset.bits), offset);
}

Value toWindowOffset(Builder& builder, Value address) {
  if (!builder.kernel().usesClusterAddresses) return address;
  return builder.apply(Opcode::Sub, builder.resize(address, 32), ownClusterAddress(builder));
}

Value lowerAddressConversion(Builder& builder, const Mnemonic& mnemonic, Value address,
                             uint64_t constantSize) {
  const Space space = mnemonic.space();
  if (mnemonic.opcode() == Opcode::Isspacep && mnemonic.has(Modifier::SharedCluster))
    return isInClusterShared(builder, builder.resize(address, 64));
  if (mnemonic.opcode() == Opcode::Isspacep)
    return isInSpace(builder, space, builder.resize(address, 64), constantSize);
  if (space == Space::Global) return address;
  const Value start = space == Space::Shared && builder.kernel().usesClusterAddresses
                          ? builder.read(Input::ClusterBase)
                          : startOf(builder, space);
  return builder.apply(mnemonic.has(Modifier::To) ? Opcode::Sub : Opcode::Add, address,
                       builder.resize(start, address.bits));
}

Values lowerAccess(Builder& builder, const Mnemonic& mnemonic, Address address, Values data) {
  if (address.base.isConstant && (address.space == Space::Param || address.space == Space::Const))
    address.offset += int64_t(std::exchange(address.base.payload, 0));
  // In the kernel IR, only a generic access can reach another block's shared memory.
  if (mnemonic.has(Modifier::SharedCluster))
    address = {Space::Generic, toHostAddress(builder, {address.space, address.base}),
               address.offset};
  const Mnemonic access = accessMnemonic(mnemonic);
  const unsigned bits = std::min(ptx::bitsOf(mnemonic.type()), 64U);
  const size_t count = size_t{mnemonic.vectorWidth()} * ptx::bitsOf(mnemonic.type()) / bits;
  const bool isAtomic = access.opcode() == Opcode::Atom;

  // This drops the cache policy.
  data.resize(access.opcode() == Opcode::Ld ? 0 : count * (access.has(Modifier::Cas) ? 2 : 1));
  const bool isSharedOrLocal = address.space == Space::Shared || address.space == Space::Local;
  data.insert(data.begin(), isSharedOrLocal
                                ? builder.resize(address.base, 32)
                                : toHostAddress(builder, {address.space, address.base}));
  Values results;
  std::vector<Register> registers;
  if (mnemonic.opcode() != Opcode::St && mnemonic.opcode() != Opcode::Red)
    while (registers.size() < count)
      registers.push_back(results.emplace_back(builder.newValue(bits)).reg());

  if (!isAtomic && mnemonic.has(Modifier::Release)) emitFence(builder, mnemonic, false);
  Operation& operation = builder.emit(access, std::move(registers), std::move(data));
  operation.space = address.space;
  operation.offset = address.offset;
  if (!isAtomic && mnemonic.has(Modifier::Acquire)) emitFence(builder, mnemonic, false);
  return results;
}

void lowerFence(Builder& builder, const Mnemonic& mnemonic) {
  // All accesses go through one proxy here, so a proxy fence has nothing to order.
  if (mnemonic.has(Modifier::Proxy)) return;
  emitFence(builder, mnemonic, mnemonic.opcode() == Opcode::Membar || mnemonic.has(Modifier::Sc));
}

}  // namespace ocelot::lowering
