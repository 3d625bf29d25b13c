#pragma once

// Decoded instructions, and `Issue`, through which a handler reads and writes a warp's operands.
//
// An operand is an array with one value for each lane. A handler for `add.u32` could be
//
//     const auto* a = issue.source<uint32_t>(OperandName::A);
//     const auto* b = issue.source<uint32_t>(OperandName::B);
//     for (const unsigned lane : issue.activeLanes()) issue.write(0, lane, a[lane] + b[lane]);
//
// Operands have the names of ocelot/kernel/operations.inc. A lookup by name costs a few loads more
// than one by position, so do it outside hot loops over lanes.

#include <array>
#include <cstring>

#include "emulator/launch.h"
#include "emulator/operand.h"
#include "ocelot/kernel/kernel.h"

namespace ocelot::emulator {

using kernel::OperandName;
using kernel::Operation;
using ptx::Modifier;
using ptx::Opcode;
using ptx::Type;

template <class T>
using Lanes = std::array<T, kWarpSize>;

/// A predicate is one byte in each lane, 0 or 1.
using Predicate = uint8_t;

/// The bytes that each lane of a register of this width takes.
constexpr unsigned laneBytes(unsigned bits) { return (bits + 7) / 8; }

struct Issue;

/// Executes an instruction for the active lanes of a warp. It may throw KernelFault.
using Handler = void (*)(const Issue&);

/// An operation of the kernel IR, with its handler chosen and its operands located.
struct Instruction {
  Handler handler = nullptr;  ///< Null for `bar`
  const Operand* results = nullptr;
  const Operand* sources = nullptr;  ///< Directly after the results, in the same array
  const Operation* operation = nullptr;
  /// What the decoder has worked out for the handler, in a type that only those two know.
  const void* details = nullptr;
  /// What `handler` calls, if it only changes the CPU's mode for that (subnormal_mode.h).
  Handler wrapped = nullptr;
};

/// The values that ReadSpecial reads in one thread block, indexed by kernel::Input.
using Inputs = std::array<uint64_t, kernel::kInputCount>;

inline Dim3 blockIndexIn(const Inputs& inputs) {
  using enum kernel::Input;
  return {uint32_t(inputs[size_t(BlockX)]), uint32_t(inputs[size_t(BlockY)]),
          uint32_t(inputs[size_t(BlockZ)])};
}

/// One warp executing one instruction, as in "instruction issue". A result may be the same register
/// as a source.
struct Issue {
  const Instruction* instruction = nullptr;
  std::byte* registers = nullptr;
  LaneMask active = 0;
  unsigned warp = 0;  ///< Its number in the thread block
  const Inputs* inputs = nullptr;
  const Launch* launch = nullptr;
  ThreadBlock* block = nullptr;

  const Operation& operation() const { return *instruction->operation; }
  bool isActive(unsigned lane) const { return (active >> lane & 1) != 0; }
  SetBits activeLanes() const { return SetBits(active); }
  uint64_t input(kernel::Input which) const { return (*inputs)[size_t(which)]; }
  /// Whether a host address is in the shared or local memory of the cluster, which only this host
  /// thread accesses.
  bool isInCluster(const void* address) const {
    return reinterpret_cast<uintptr_t>(address) - input(kernel::Input::ClusterBase) <
           input(kernel::Input::ClusterExtent);
  }
  Dim3 blockIndex() const { return blockIndexIn(*inputs); }
  Dim3 threadIndex(unsigned lane) const { return launch->block.pointAt(warp * kWarpSize + lane); }

  template <class T>
  const T* source(size_t index) const {
    return reinterpret_cast<const T*>(instruction->sources[index].in(registers));
  }
  template <class T>
  const T* source(OperandName name, size_t element = 0) const {
    return source<T>(operation().indexOf(name) + element);
  }
  template <class T>
  T* result(size_t index = 0) const {
    return reinterpret_cast<T*>(instruction->results[index].in(registers));
  }

  template <class T>
  T* result(OperandName name) const {
    return result<T>(operation().spec().results.indexOf(name, operation().results.size()));
  }

  /// Each lane's member mask, for an operation that waits for its warp.
  const LaneMask* memberMasks() const { return source<LaneMask>(OperandName::MemberMask); }

  /// One lane of a source of any width, zero-extended.
  uint64_t read(size_t index, unsigned lane) const {
    switch (instruction->sources[index].bytes) {
    case 1: return source<uint8_t>(index)[lane];
    case 2: return source<uint16_t>(index)[lane];
    case 4: return source<uint32_t>(index)[lane];
    default: return source<uint64_t>(index)[lane];
    }
  }

  uint64_t read(OperandName name, unsigned lane) const {
    return read(operation().indexOf(name), lane);
  }

  /// The value in the first active lane, for a source that should be the same in all.
  uint64_t readUniform(size_t index) const { return read(index, *activeLanes()); }
  uint64_t readUniform(OperandName name) const { return read(name, *activeLanes()); }

  /// Writes one lane of a result of any width. Does nothing if the instruction lacks that result.
  void write(size_t index, unsigned lane, uint64_t value) const {
    if (index >= operation().results.size()) return;
    switch (instruction->results[index].bytes) {
    case 1: result<uint8_t>(index)[lane] = uint8_t(value); break;
    case 2: result<uint16_t>(index)[lane] = uint16_t(value); break;
    case 4: result<uint32_t>(index)[lane] = uint32_t(value); break;
    default: result<uint64_t>(index)[lane] = value;
    }
  }

  /// One lane of a source that holds a host address.
  template <class T = std::byte>
  T* pointer(size_t index, unsigned lane) const {
    return reinterpret_cast<T*>(source<uint64_t>(index)[lane]);
  }
  template <class T = std::byte>
  T* pointer(OperandName name, unsigned lane) const {
    return pointer<T>(operation().indexOf(name), lane);
  }

  /// The lane's thread, such as `block (1,0,0), thread (33,0,0)`.
  std::string describeThread(unsigned lane) const;
  /// Throws a KernelFault that names the lane's thread and this instruction's line.
  [[noreturn]] void fail(KernelFault::Kind kind, unsigned lane, std::string_view what) const;
};

/// The lanes in which a predicate holds.
inline LaneMask maskOf(const Predicate* predicates) {
  // The product gathers the lowest bit of each of eight bytes in its top byte.
  constexpr uint64_t kGather = 0x0102040810204080;
  LaneMask mask = 0;
  for (unsigned first = 0; first < kWarpSize; first += 8) {
    uint64_t bytes = 0;
    std::memcpy(&bytes, predicates + first, sizeof bytes);
    mask |= LaneMask((bytes & 0x0101010101010101) * kGather >> 56) << first;
  }
  return mask;
}

}  // namespace ocelot::emulator
