#pragma once

// The kernel IR, which both engines run: a kernel and all that it calls as one control-flow graph,
// with no calls, guards, symbols or implicit state. Registers may be written more than once, and
// every operand has exactly the width that operations.inc demands. printer.h shows an example, and
// verifier.h lists the invariants.

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "ocelot/kernel/geometry.h"
#include "ocelot/kernel/operation.h"
#include "ocelot/kernel/reshaping.h"
#include "ocelot/kernel/window.h"

namespace ocelot::kernel {

/// A basic block's position in Kernel::blocks.
using BlockId = uint32_t;

/// The successor at which a thread ends.
inline constexpr BlockId kExit = ~BlockId{0};

/// The bytes that a kernel's parameters may take in all.
inline constexpr uint64_t kMaxParameterSize = 32764;

/// Lanes can wait only at the start of a basic block. So a `bar` is alone in its block, and a
/// collective that waits for its members is the first operation of its block.
struct BasicBlock {
  std::vector<Operation> operations;
  /// Lanes go to `taken` where this predicate holds, and otherwise to `next`.
  Value condition = Value::constant(0, 1);
  BlockId taken = kExit;
  BlockId next = kExit;

  bool isBranch() const { return !condition.isConstant; }
  bool isBarrier() const { return !operations.empty() && operations[0].opcode() == Opcode::Bar; }
  bool keepsWarpsInStep() const {
    return !operations.empty() && operations[0].opcode() == Opcode::Mark &&
           Mark(operations[0].mark().payload) == Mark::KeepInStep;
  }
  bool waitsForWarp() const { return !operations.empty() && operations[0].waitsForWarp(); }

  /// Whether it is the header of a waterfall loop (passes/separate_rows.h).
  bool startsWaterfall() const {
    return !operations.empty() && operations[0].opcode() == Opcode::ReadFirstLane;
  }

  bool operator==(const BasicBlock&) const = default;

  /// Makes it end in an unconditional jump.
  void jumpTo(BlockId target) {
    condition = Value::constant(0, 1);
    taken = kExit;
    next = target;
  }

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
  bool isProbe = false;     ///< Whether the instruction is a tool's, not the program's
};

/// One copy of a PTX function in the kernel. A function that is inlined twice has two.
struct Scope {
  uint32_t module = 0;
  uint32_t function = 0;
  /// The IR register of each PTX register, if the kernel is lowered for debugging.
  std::vector<Register> registers{};
};

/// A variable's range of shared memory, or of a thread's stack.
struct Extent {
  uint32_t offset = 0;
  uint32_t size = 0;
  std::string name{};
};

struct Parameter {
  uint32_t offset = 0;
  uint32_t size = 0;
};

struct Kernel {
  std::string name;
  std::vector<BasicBlock> blocks;  ///< Threads start in the first
  std::vector<uint8_t> registerBits;
  std::vector<Origin> origins;  ///< The first is the kernel's own heading
  std::vector<Scope> scopes;
  std::vector<std::string> sourceFiles;

  std::vector<Parameter> parameters;
  uint32_t parameterSize = 0;
  uint32_t staticSharedSize = 0;  ///< With the padding that aligns dynamic shared memory
  uint32_t stackSize = 0;         ///< The local memory of each thread
  bool hasDynamicStack = false;   ///< Whether it recurses or calls `alloca`
  /// Whether its PTX can name other blocks' shared memory; see window.h.
  bool usesClusterAddresses = false;
  std::vector<Extent> sharedVariables;
  /// The size of each stack slot that a SlotAddress may name. Empty once frames are laid out.
  std::vector<uint32_t> slotSizes;
  /// The variables in the kernel's own frame, which is the first `frameSize` bytes of the stack.
  std::vector<Extent> frameSlots;
  uint32_t frameSize = 0;
  /// Under `--numerics exact`, the compute capability whose results it reproduces. Otherwise 0.
  uint32_t exactCapability = 0;
  /// Whether the CPU must read subnormal operands as zeros while it runs; see flush_in_hardware.h.
  bool readsSubnormalsAsZero = false;
  /// The size of its thread blocks, if it has been specialised for one.
  std::optional<Dim3> blockDim;
  /// Set if `blockDim` is not the size that the program asks for.
  std::optional<Reshaping> reshaping;

  Value value(Register reg) const { return Value::in(reg, registerBits[reg]); }
  Register newRegister(unsigned bits);
  size_t operationCount() const;

  /// Such as `scan.cu:12 (PTX line 80)`.
  std::string describe(uint32_t origin) const;

  /// Keeps the listed blocks, in that order, and renumbers the edges.
  void reorderBlocks(const std::vector<BlockId>& order);
};

}  // namespace ocelot::kernel
