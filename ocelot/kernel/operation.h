#pragma once

#include <vector>

#include "ocelot/kernel/enumerations.h"
#include "ocelot/kernel/operation_table.h"
#include "ocelot/support/bits.h"

namespace ocelot::kernel {

using ptx::Mnemonic;
using ptx::Modifier;
using ptx::Opcode;
using ptx::Space;
using ptx::Type;

/// A virtual register, which has one value in each thread. Kernel::registerBits gives its width.
using Register = uint32_t;

/// A register or a constant.
struct Value {
  uint64_t payload = 0;  ///< The register's number, or the constant's bits
  uint8_t bits = 0;      ///< 1, 8, 16, 32 or 64
  bool isConstant = true;

  static Value constant(uint64_t value, unsigned bits) {
    return {value & lowBits(bits), uint8_t(bits), true};
  }
  static Value in(Register reg, unsigned bits) { return {reg, uint8_t(bits), false}; }

  Register reg() const { return static_cast<Register>(payload); }

  bool operator==(const Value&) const = default;
};

using Values = std::vector<Value>;

/// One instruction of the kernel IR. operations.inc names its operands and lists its effects.
///
///     store.address()                          the source named `address`
///     fetch.coordinate(2)                      one element of a source that has several
///     store.sourcesNamed(OperandName::Data)    all of its elements
///     shuffle.indexOf(OperandName::B)          its position, for arrays that parallel `sources`
struct Operation {
  Mnemonic mnemonic;
  std::vector<Register> results;
  Values sources;
  int64_t offset = 0;            ///< Of `ld`, `st` and `atom`: added to the address
  Space space = Space::Generic;  ///< Of `ld`, `st` and `atom`
  uint32_t origin = 0;           ///< Index into Kernel::origins

  Opcode opcode() const { return mnemonic.opcode(); }
  Type type(size_t index = 0) const { return mnemonic.type(index); }
  bool has(Modifier modifier) const { return mnemonic.has(modifier); }
  const OperationSpec& spec() const { return specOf(opcode()); }

  /// The position in `sources` of a source that this kind of operation has.
  size_t indexOf(OperandName name) const { return spec().sources.indexOf(name, sources.size()); }
  /// Empty if the operation has no such source.
  std::span<const Value> sourcesNamed(OperandName name) const {
    return {sources.data() + indexOf(name), spec().sources.countOf(name, sources.size())};
  }
  bool has(OperandName source) const { return !sourcesNamed(source).empty(); }

#define OPERAND(enumerator, name)                               \
  const Value& name(size_t element = 0) const {                 \
    return sources[indexOf(OperandName::enumerator) + element]; \
  }
#include "ocelot/kernel/operand_names.inc"
#undef OPERAND

  /// The width in bits that the table demands of an operand, or 0 if any will do.
  unsigned widthOf(const OperandSpec& operand) const;

  Effects effects() const;
  /// Whether each lane's results depend on its sources alone, and nothing else happens.
  bool isPure() const { return spec().isPure; }
  /// Whether it is an `ld`, `st` or `atom`, and so has a `space` and an `offset`.
  bool isAccess() const { return spec().readsOwnSpace || spec().writesOwnSpace; }
  /// Whether it is an access whose address is a 32-bit window offset.
  bool isSharedOrLocal() const { return space == Space::Shared || space == Space::Local; }
  /// Whether its outcome depends on which lanes of the warp execute it together.
  bool isConvergent() const {
    return spec().effects.convergence == Convergence::Convergent || waitsForWarp();
  }
  bool waitsForWarp() const { return spec().effects.convergence == Convergence::WaitsForWarp; }

  /// Whether it has the same effect whichever lanes run it together, and whenever the others do.
  bool ignoresOtherLanes() const;

  bool operator==(const Operation&) const = default;
};

/// The type that says nothing of a value but its width.
constexpr Type plainType(unsigned bits) { return bits == 1 ? Type::Pred : ptx::unsignedType(bits); }

/// The width of the register that holds a value of this type.
constexpr unsigned registerBitsFor(Type type) {
  return type == Type::Pred ? 1 : 8 * ptx::bytesOf(type);
}

/// `mov target, source`.
Operation copyOperation(Register target, Value source, uint32_t origin);

}  // namespace ocelot::kernel
