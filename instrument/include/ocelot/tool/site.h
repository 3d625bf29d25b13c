#pragma once

#include "position.h"
#include "value.h"

namespace ocelot::tool {

/// An instruction's name, such as `ld.global.f32`, cut short if it does not fit.
struct InstructionName {
  char text[96];  // NOLINT(modernize-avoid-c-arrays): NVRTC has no standard library
};

/// One lane's part of a request to memory.
struct LaneAccess {
  u64 address;
  bool isMade;  ///< False in a lane that has no part in it
};

/// The allocation in which an address lies. Both are 0 if there is none.
struct AllocationExtent {
  u64 start;
  u64 size;
};

/// Finds device, managed, pinned and registered memory. It needs a CPU back end.
OCELOT_INLINE AllocationExtent allocationOf(const void* pointer) {
  return {detail::askHost(u32(HostRequest::AllocationStart), reinterpret_cast<u64>(pointer)),
          detail::askHost(u32(HostRequest::AllocationSize), reinterpret_cast<u64>(pointer))};
}

/// The instruction at which a probe runs. At a basic block's entry or exit it is the block's first
/// or last instruction, and at the kernel's entry the kernel's first. A fact that is known before
/// the kernel runs is a constant, and costs nothing to ask or to test.
struct Site {
  /// Instructions and basic blocks are numbered through the kernel and then its device functions.
  OCELOT_INLINE u32 id() { return u32(detail::fact<Fact::Id>()); }
  OCELOT_INLINE u32 instructionCount() { return u32(detail::fact<Fact::InstructionCount>()); }
  OCELOT_INLINE u32 basicBlock() { return u32(detail::fact<Fact::BasicBlock>()); }
  OCELOT_INLINE u32 basicBlockCount() { return u32(detail::fact<Fact::BasicBlockCount>()); }
  /// How many instructions of the basic block pass the probe's filters. A generic access passes the
  /// filter for any space that it could lie in.
  OCELOT_INLINE u32 instructionsInBasicBlock() {
    return u32(detail::fact<Fact::InstructionsInBasicBlock>());
  }
  /// The source line, or 0 unless the program was built with -lineinfo.
  OCELOT_INLINE u32 line() { return u32(detail::fact<Fact::SourceLine>()); }
  OCELOT_INLINE u32 ptxLine() { return u32(detail::fact<Fact::PtxLine>()); }

  OCELOT_INLINE InstructionName name() {
    InstructionName copy{};
#pragma unroll
    for (u32 at = 0; at + 1 < sizeof copy.text; ++at) copy.text[at] = characterOfName(at);
    return copy;
  }
  /// Whether the instruction's name begins with these words, such as "fma" or "ld.volatile".
  template <u32 Size>
  OCELOT_INLINE bool isNamed(const char (&words)[Size]) {  // NOLINT(modernize-avoid-c-arrays)
    bool matches = characterOfName(Size - 1) == '\0' || characterOfName(Size - 1) == '.';
#pragma unroll
    for (u32 at = 0; at + 1 < Size; ++at) matches &= characterOfName(at) == words[at];
    return matches;
  }
  OCELOT_INLINE bool is(Class any) { return overlap(Class(detail::fact<Fact::Classes>()), any); }
  OCELOT_INLINE bool has(Type any) { return overlap(Type(detail::fact<Fact::Types>()), any); }
  /// Whether the instruction reaches memory through a texture, a surface or a tensor map, so that
  /// no operand has its addresses.
  OCELOT_INLINE bool usesDescriptor() {
    return is(Class::Texture) || isNamed("cp.async.bulk.tensor") ||
           isNamed("cp.reduce.async.bulk.tensor");
  }
  /// The floating-point operations of one thread. A fused multiply-add counts twice.
  OCELOT_INLINE u32 floatOperations() { return u32(detail::fact<Fact::FloatOperations>()); }
  /// One thread's share of the multiplications and additions of a matrix product, of any type.
  OCELOT_INLINE u32 tensorCoreOperations() {
    return u32(detail::fact<Fact::TensorCoreOperations>());
  }

  /// Whether the guard is true or absent. At a branch, whether it is taken.
  OCELOT_INLINE bool isEnabled() { return detail::fact<Fact::IsEnabled>() != 0; }
  /// At a branch, a number that is equal in lanes that go to the same label.
  OCELOT_INLINE u32 branchTarget() { return u32(detail::fact<Fact::BranchTarget>()); }

  /// The state space of the access. For a generic address, the space that it lies in at run time.
  OCELOT_INLINE Space space() { return Space(detail::fact<Fact::Space>()); }
  /// The bytes that each thread accesses, or 0 if the instruction is not an access.
  OCELOT_INLINE u32 bytes() { return u32(detail::fact<Fact::Bytes>()); }
  /// The address within its space: an offset, except in global memory.
  OCELOT_INLINE u64 address() { return detail::fact<Fact::Address>(); }
  /// The accessed address as a generic pointer. Null for a parameter.
  OCELOT_INLINE void* pointer() { return reinterpret_cast<void*>(detail::fact<Fact::Pointer>()); }

  OCELOT_INLINE bool isWrite() { return detail::fact<Fact::IsWrite>() != 0; }
  /// The size of the vector access into which ptxas would merge this one and its neighbours. It is
  /// `bytes()` for an access that stays alone, and 0 for all but the first of a merged one.
  OCELOT_INLINE u32 mergedBytes() { return u32(detail::fact<Fact::MergedBytes>()); }

  /// An instruction that loads or stores a matrix makes several requests, in each of which a lane
  /// accesses `bytes()`. Any other access makes one.
  OCELOT_INLINE u32 requestCount() {
    return rows() == 0 ? u32(bytes() != 0) : (rows() * piecesInRow() + 31) / 32;
  }
  OCELOT_INLINE LaneAccess request(u32 index) {
    if (rows() == 0) return {address(), true};
    const u32 piece = index * 32 + laneInWarp();
    const u32 row = piece / piecesInRow();
    return {
        address() + row * detail::fact<Fact::RowStride>() + u64{piece % piecesInRow()} * bytes(),
        row < rows()};
  }

  /// Operands are the sources other than addresses and labels, with their values from before the
  /// instruction.
  OCELOT_INLINE u32 operandCount() { return u32(detail::fact<Fact::OperandCount>()); }
  OCELOT_INLINE Value operand(u32 index = 0) {
    return {detail::fact<Fact::Operand>(index), detail::fact<Fact::OperandFormat>(index),
            detail::fact<Fact::OperandElementFormat>(index)};
  }
  /// Before the instruction, makes it read these bits in place of an operand that is a register.
  /// The register keeps its value.
  OCELOT_INLINE void replaceOperand(u32 index, u64 bits) { detail::substitute(index, bits); }
  /// Before the instruction, makes this thread pass over it, as if its guard were false.
  OCELOT_INLINE void skipInstruction() { detail::skip(); }

  /// Only a probe that runs after the instruction has results.
  OCELOT_INLINE u32 resultCount() { return u32(detail::fact<Fact::ResultCount>()); }
  OCELOT_INLINE Value result(u32 index = 0) {
    return {detail::fact<Fact::Result>(index), detail::fact<Fact::ResultFormat>(index),
            detail::fact<Fact::ResultElementFormat>(index)};
  }
  /// Overwrites a result of the instruction. The program and later probes see the new bits.
  OCELOT_INLINE void replaceResult(u32 index, u64 bits) { detail::replace(index, bits); }

 private:
  OCELOT_INLINE char characterOfName(u32 at) {
    return char(detail::fact<Fact::NameWord>(at / 8) >> at % 8 * 8);
  }
  OCELOT_INLINE u32 rows() { return u32(detail::fact<Fact::Rows>()); }
  OCELOT_INLINE u32 piecesInRow() { return u32(detail::fact<Fact::RowBytes>()) / bytes(); }
};

}  // namespace ocelot::tool
