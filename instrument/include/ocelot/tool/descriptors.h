#pragma once

// How a compiled tool describes itself to Ocelot. Compiled tools outlive releases, so numbers and
// layouts here never change.

#ifdef __CUDACC__
#define OCELOT_CONSTEXPR __host__ __device__ constexpr
#else
#define OCELOT_CONSTEXPR constexpr
#endif

// NOLINTBEGIN(modernize-avoid-c-arrays, performance-enum-size): NVRTC has no standard library
namespace ocelot::tool {

using u32 = unsigned;
using u64 = unsigned long long;

inline constexpr u32 kVersion = 2;

/// An instruction has one of the classes up to `Other`, and may also be `Predicated`.
enum class Class : u32 {
  Any = 0,
  Load = 1U << 0,
  Store = 1U << 1,
  Atomic = 1U << 2,
  Copy = 1U << 3,     ///< Bulk copies, and `cp.async`, which filters also see as a load and a store
  Texture = 1U << 4,  ///< Texture and surface instructions
  Branch = 1U << 5,
  Call = 1U << 6,
  Return = 1U << 7,      ///< `ret`, `exit` and `trap`
  Barrier = 1U << 8,     ///< `bar` of every kind, and fences
  Collective = 1U << 9,  ///< Shuffles, votes and the like
  Arithmetic = 1U << 10,
  Logic = 1U << 11,
  Comparison = 1U << 12,  ///< Comparisons, `selp` and `slct`
  Conversion = 1U << 13,
  Move = 1U << 14,
  Matrix = 1U << 15,
  Other = 1U << 16,
  Predicated = 1U << 17,
  Access = Load | Store | Atomic,
};

enum class Space : u32 {
  Any = 0,
  Global = 1U << 0,
  Shared = 1U << 1,
  Local = 1U << 2,
  Constant = 1U << 3,
  Parameter = 1U << 4,
  Texture = 1U << 5,
};

enum class Type : u32 { Any = 0, Integer = 1U << 0, Float = 1U << 1, Predicate = 1U << 2 };

OCELOT_CONSTEXPR Class operator|(Class a, Class b) { return Class(u32(a) | u32(b)); }
OCELOT_CONSTEXPR Space operator|(Space a, Space b) { return Space(u32(a) | u32(b)); }
OCELOT_CONSTEXPR Type operator|(Type a, Type b) { return Type(u32(a) | u32(b)); }

template <class Flags>
OCELOT_CONSTEXPR bool overlap(Flags a, Flags b) {
  return (u32(a) & u32(b)) != 0;
}

template <u32 Room, u32 Size>
OCELOT_CONSTEXPR void copyText(char (&to)[Room], const char (&from)[Size]) {
  static_assert(Size <= Room, "this text is too long");
  for (u32 index = 0; index < Size; ++index) to[index] = from[index];
}

enum class Point : u32 { KernelEntry, KernelExit, BasicBlockEntry, BasicBlockExit, Before, After };

/// Where a probe runs. An instruction must pass each filter, and may have any of a filter's flags.
struct Where {
  Point point = Point::KernelEntry;
  Class classes = Class::Any;
  Space spaces = Space::Any;
  Type types = Type::Any;
  u32 includesDisabled = 0;
  u32 order = 0;
  char opcode[40] = {};

 private:
  // Clang evaluates a template only if it is defined before its use.
  template <class Field>
  OCELOT_CONSTEXPR Where with(Field Where::* field, Field value) const {
    Where changed = *this;
    changed.*field = value;
    return changed;
  }

 public:
  OCELOT_CONSTEXPR Where in(Space wanted) const { return with(&Where::spaces, wanted); }
  OCELOT_CONSTEXPR Where of(Type wanted) const { return with(&Where::types, wanted); }
  /// Only instructions that begin with these words, such as "fma" or "ld.volatile".
  template <u32 Size>
  OCELOT_CONSTEXPR Where named(const char (&words)[Size]) const {
    Where narrowed = *this;
    copyText(narrowed.opcode, words);
    return narrowed;
  }
  /// Also runs the probe in lanes whose guard is false. A probe at a branch always runs in them.
  OCELOT_CONSTEXPR Where evenIfDisabled() const { return with(&Where::includesDisabled, 1U); }
  OCELOT_CONSTEXPR Where numbered(u32 number) const { return with(&Where::order, number); }
};

OCELOT_CONSTEXPR Where kernelEntry() { return {Point::KernelEntry}; }
OCELOT_CONSTEXPR Where kernelExit() { return {Point::KernelExit}; }
/// Probes at a basic block's entry or exit run only if one of its instructions passes the filters.
OCELOT_CONSTEXPR Where basicBlockEntry(Class classes = Class::Any) {
  return {Point::BasicBlockEntry, classes};
}
OCELOT_CONSTEXPR Where basicBlockExit(Class classes = Class::Any) {
  return {Point::BasicBlockExit, classes};
}
OCELOT_CONSTEXPR Where before(Class classes = Class::Any) { return {Point::Before, classes}; }
/// A probe never runs after a branch or a return.
OCELOT_CONSTEXPR Where after(Class classes = Class::Any) { return {Point::After, classes}; }

enum class ResultKind : u32 {
  Counter,
  SiteTable,
  Ratio,
  Range,
  Histogram,
  BlockTable,
  BlockSpan,
  Stream,
  Persistent
};

struct ResultDescriptor {
  template <u32 Size = 1>
  OCELOT_CONSTEXPR ResultDescriptor(u32 number, ResultKind resultKind, u32 a = 0, u32 b = 0,
                                    const char (&names)[Size] = "")
      : id(number), kind(resultKind), first(a), second(b) {
    copyText(fields, names);
  }

  u32 id;
  ResultKind kind;
  u32 first;   ///< A ratio's numerator, or the number of bins, of fields or of bytes
  u32 second;  ///< A ratio's denominator
  char fields[240] = {};
};

/// The start of a stream's memory, which the records follow. Each record is two 64-bit words and
/// then its fields. The first word has the site and, from bit 32 up, two bits of `FieldKind` for
/// each field. The second is 1024 * block + thread.
struct StreamHeader {
  u64 written;  ///< Counts the records that did not fit, too
  u64 capacity;
};
enum class FieldKind : u32 { Unsigned, Signed, Float };

/// What `tool.fact` can ask.
enum class Fact : u32 {
  Id,
  InstructionCount,
  BasicBlock,
  BasicBlockCount,
  InstructionsInBasicBlock,
  SourceLine,
  PtxLine,
  Classes,
  Types,
  FloatOperations,
  IsEnabled,
  BranchTarget,
  Space,
  Bytes,
  Address,
  Pointer,
  OperandCount,
  Operand,
  OperandFormat,
  ResultCount,
  Result,
  ResultFormat,
  OperandElementFormat,
  ResultElementFormat,
  NameWord,  ///< Eight characters of the instruction's name, the first in the lowest byte
  TensorCoreOperations,
  MergedBytes,
  IsWrite,
  Rows,
  RowBytes,
  RowStride,
  Option,  ///< The bits of the option with this id
};

/// What `tool.host` can ask. The request is in the lowest byte of its first source.
enum class HostRequest : u32 {
  AllocationStart,
  AllocationSize,
  Record,       ///< Above it, the stream's id. The value points to the record
  TraceBudget,  ///< Whether the cache model wants this warp's accesses
  Trace,  ///< Above it, a byte of `Class`, 16 bits of size and the site. Answers as TraceBudget
  // The rest concern what an instruction does through a texture, a tensor map or the like. On a GPU
  // they answer 0.
  WatchDescriptor,      ///< Before the instruction, and answers 1. The others follow it
  DescribedBytes,       ///< The distinct bytes of global memory
  DescribedSectors,     ///< The sectors in which those lie
  DescribedOperations,  ///< Of tensor cores
  TraceDescribed,       ///< As Trace, for those bytes
};

/// An option's default is in `integer` or in `real`, as its kind says.
struct OptionDescriptor {
  u32 id;
  FieldKind kind;
  long long integer;
  double real;
};

/// How to read a value's bits. A format is 256 * encoding + width in bits. Only the formats of
/// elements have the encodings after `Other`.
enum class Encoding : u32 {
  Unsigned,
  Signed,
  Float,
  BrainFloat,
  Other,
  E4m3,
  E5m2,
  E2m1,
  E2m3,
  E3m2
};

}  // namespace ocelot::tool
// NOLINTEND(modernize-avoid-c-arrays, performance-enum-size)
