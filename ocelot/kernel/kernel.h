#pragma once

// The form in which the emulator and the translator both see a kernel: one control-flow graph with
// no calls, guards, symbols or implicit state, in which every operand has exactly its type's size.

#include <string>
#include <utility>
#include <vector>

#include "ocelot/kernel/geometry.h"
#include "ocelot/ptx/mnemonic.h"
#include "ocelot/support/bits.h"

namespace ocelot::kernel {

using ptx::Mnemonic;
using ptx::Modifier;
using ptx::Opcode;
using ptx::Space;
using ptx::Type;

using Register = uint32_t;
using BlockId = uint32_t;

/// The successor at which a thread ends.
inline constexpr BlockId kExit = ~BlockId{0};

/// The bytes that a kernel's parameters may take in all.
inline constexpr uint64_t kMaxParameterSize = 32764;

/// A block's shared and local memory lie in one window, addressed by 32-bit offsets.
namespace window {
/// Cooperative groups keep their scratch space below this offset.
inline constexpr uint32_t kSharedStart = 1024;
inline constexpr uint32_t kLocalStart = 1U << 20;
inline constexpr uint32_t kMaxStackSize = 512U << 10;
/// This much on either side of any valid address is mapped, so a vector access needs no mask.
inline constexpr uint32_t kSlack = 4096;
}  // namespace window

/// What `Opcode::ReadSpecial` can read. All but the first four are the same throughout a block.
enum class Input : uint8_t {
  ThreadX,
  ThreadY,
  ThreadZ,
  ThreadIndex,
  BlockSizeX,
  BlockSizeY,
  BlockSizeZ,
  BlockX,
  BlockY,
  BlockZ,
  GridSizeX,
  GridSizeY,
  GridSizeZ,
  WindowBase,
  WindowSize,
  ParameterBase,
  DataBase,
  ManagedBase,
  DynamicSharedSize,
  Multiprocessor,
  MultiprocessorCount,
  ToolBase,    ///< What the tools of a launch share
  WorkerBase,  ///< The counters of the worker that runs the block
  GridId,
  GridWorkspace,
};
inline constexpr size_t kInputCount = size_t(Input::GridWorkspace) + 1;

constexpr Input alongAxis(Input x, unsigned axis) { return Input(unsigned(x) + axis); }

/// Why an `Opcode::Fault` stops the kernel.
enum class FaultReason : uint8_t {
  Trap,
  Breakpoint,
  StackOverflow,
  BadCallTarget,
  BadBranchIndex,
  PureVirtualCall
};

/// What an `Opcode::Mark` tells a debugger.
enum class Mark : uint8_t { Instruction, FunctionEntry, FunctionExit };

/// A register or a constant.
struct Value {
  uint64_t payload = 0;
  uint8_t bits = 0;  ///< 1, 8, 16, 32 or 64
  bool isConstant = true;

  static Value constant(uint64_t value, unsigned bits) {
    return {value & lowBits(bits), uint8_t(bits), true};
  }
  static Value in(Register reg, unsigned bits) { return {reg, uint8_t(bits), false}; }

  Register reg() const { return static_cast<Register>(payload); }

  bool operator==(const Value&) const = default;
};

using Values = std::vector<Value>;

/// One instruction. Vector operands are spread out, in order.
///  - `ld`, `st` and `atom` take the address first. It is a window offset for shared and local
///    memory and a host address otherwise; any other instruction gets host addresses.
///  - A warp collective that waits for its members takes their mask last, and begins its block.
///  - `bar` fills its block.
struct Operation {
  Mnemonic mnemonic;
  std::vector<Register> results;
  Values sources;
  int64_t offset = 0;  ///< Added to the address
  Space space = Space::Generic;
  uint32_t origin = 0;  ///< Index into Kernel::origins

  Opcode opcode() const { return mnemonic.opcode(); }
  Type type(size_t index = 0) const { return mnemonic.type(index); }
  bool has(Modifier modifier) const { return mnemonic.has(modifier); }
  bool isPure() const { return effectOf(opcode()) == ptx::Effect::Pure; }
  bool isInWindow() const { return space == Space::Shared || space == Space::Local; }
  /// Whether its outcome depends on which lanes of the whole warp execute it together.
  bool seesWholeWarp() const {
    return effectOf(opcode()) == ptx::Effect::Collective || isForTools(opcode());
  }
  bool waitsForWarp() const {
    return effectOf(opcode()) == ptx::Effect::Collective && opcode() != Opcode::Activemask;
  }
};

/// Where the sources of a `bar` are.
namespace barrier_source {
inline constexpr size_t kId = 0;
inline constexpr size_t kThreadCount = 1;  ///< Its value is 0 for the whole block
inline constexpr size_t kPredicate = 2;    ///< Of `bar.red`
}  // namespace barrier_source

struct Block {
  std::vector<Operation> operations;
  /// Lanes go to `taken` where this predicate holds, and otherwise to `next`.
  Value condition = Value::constant(0, 1);
  BlockId taken = kExit;
  BlockId next = kExit;

  bool isBranch() const { return !condition.isConstant; }
  bool isBarrier() const { return !operations.empty() && operations[0].opcode() == Opcode::Bar; }
  bool waitsForWarp() const { return !operations.empty() && operations[0].waitsForWarp(); }

  /// Visits each successor, except the exit, by reference.
  template <class Self, class Visitor>
  static void forEachSuccessor(Self& block, Visitor visit) {
    if (block.next != kExit) visit(block.next);
    if (block.isBranch() && block.taken != kExit) visit(block.taken);
  }
};

/// The PTX instruction that an operation came from.
struct Origin {
  uint32_t ptxLine = 0;
  uint32_t sourceLine = 0;  ///< 0 if the PTX has no line information
  uint32_t sourceFile = 0;  ///< Index into Kernel::sourceFiles
  uint32_t scope = 0;       ///< Index into Kernel::scopes
  bool isProbe = false;     ///< It is a tool's code
};

/// One copy of a function of the linked program.
struct Scope {
  uint32_t module = 0;
  uint32_t function = 0;
  /// Where each of its PTX registers lives for good, if the kernel is lowered for debugging.
  std::vector<Register> registers{};
};

/// Part of the shared window, or of a thread's stack.
struct Extent {
  uint32_t offset = 0;
  uint32_t size = 0;
  std::string name{};
};

struct Parameter {
  uint32_t offset = 0;
  uint32_t size = 0;
};

/// Once lowering is done, blocks stand in the order in which lanes rejoin: the lowest-numbered
/// block with waiting lanes runs next. A loop is a range of blocks, and its only backward edge
/// leaves its last block, which is empty.
struct Kernel {
  std::string name;
  std::vector<Block> blocks;
  std::vector<uint8_t> registerBits;
  std::vector<Origin> origins;
  std::vector<Scope> scopes;
  std::vector<std::string> sourceFiles;

  std::vector<Parameter> parameters;
  uint32_t parameterSize = 0;
  uint32_t staticSharedSize = 0;  ///< With the padding that aligns dynamic shared memory
  uint32_t stackSize = 0;         ///< Local memory of each thread
  bool hasDynamicStack = false;   ///< It recurses or calls `alloca`
  std::vector<Extent> sharedVariables;
  /// What the stack holds below `frameSize`. The frames of callees lie above.
  std::vector<Extent> frameSlots;
  uint32_t frameSize = 0;

  Value value(Register reg) const { return Value::in(reg, registerBits[reg]); }
  Register newRegister(unsigned bits);
  size_t operationCount() const;

  /// Such as `scan.cu:12 (PTX line 80)`.
  std::string describe(uint32_t origin) const;

  /// Keeps the listed blocks, in that order.
  void reorderBlocks(const std::vector<BlockId>& order);
};

/// The type that says nothing of a value but its size.
constexpr Type plainType(unsigned bits) { return bits == 1 ? Type::Pred : ptx::unsignedType(bits); }

/// `mov target, source`.
Operation copyOperation(Register target, Value source, uint32_t origin);

/// The operation in the style of PTX, for people to read.
std::string toString(const Operation& operation);

}  // namespace ocelot::kernel
