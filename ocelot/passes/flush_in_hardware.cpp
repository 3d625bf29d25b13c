#include "ocelot/passes/flush_in_hardware.h"

#include "ocelot/analysis/reachable.h"
#include "ocelot/analysis/subnormals.h"
#include "ocelot/analysis/use_counts.h"
#include "ocelot/analysis/warp_shapes.h"
#include "ocelot/passes/drop_flushes.h"
#include "ocelot/passes/schedule_blocks.h"

namespace ocelot::passes {
namespace {

using namespace kernel;

bool roundsInOneDirection(const Operation& operation) {
  return operation.mnemonic.hasAny({Modifier::Rz, Modifier::Rm, Modifier::Rp});
}

/// Whether the conversion gives the same result for a subnormal f32 as for a zero of its sign.
bool narrowsSubnormalsToZero(const Operation& conversion) {
  return conversion.type(1) == Type::F32 &&
         conversion.mnemonic.hasAny({Modifier::Rn, Modifier::Rni, Modifier::Rzi}) &&
         (conversion.type(0) == Type::F16 || conversion.type(0) == Type::F32 ||
          isInteger(conversion.type(0)));
}

bool isSameConversionInBothModes(const Operation& conversion,
                                 const analysis::Subnormals& subnormals) {
  const Type to = conversion.type(0);
  const Type from = conversion.type(1);
  if (isInteger(from) || from == Type::F16) return true;
  // These two are expanded into operations on integers.
  if (from == Type::Bf16) return to == Type::F32;
  if (from == Type::F32 && to == Type::Bf16 && conversion.has(Modifier::Rn)) return true;
  return from == Type::F32 &&
         (narrowsSubnormalsToZero(conversion) || !subnormals.mayBeIn(conversion.a()));
}

bool isSameInBothModes(const Operation& operation, const analysis::Subnormals& subnormals) {
  if (std::ranges::none_of(operation.mnemonic.types(), ptx::isFloat)) return true;
  const auto mayBeSubnormal = [&](const Value& source) { return subnormals.mayBeIn(source); };
  if (operation.opcode() == Opcode::Atom)
    return !operation.isSharedOrLocal() && !operation.has(Modifier::Noftz);
  if (!operation.isPure())
    return std::ranges::none_of(analysis::sumsOfHalfProduct(operation), mayBeSubnormal);
  switch (operation.opcode()) {
  case Opcode::Abs:
  case Opcode::Neg:
  case Opcode::Copysign:
  case Opcode::Flush:
  case Opcode::Testp: return true;
  case Opcode::Cvt: return isSameConversionInBothModes(operation, subnormals);
  default: break;
  }
  // No f16, and no product of two, is subnormal as an f32. The error of a rounded f32 can be.
  if (operation.type() != Type::F32) return operation.type() == Type::F16;
  if (roundsInOneDirection(operation)) return false;
  // `tanh` returns a small operand as it is.
  if (operation.opcode() == Opcode::Ex2 || operation.opcode() == Opcode::Tanh) return true;
  if (operation.opcode() == Opcode::Setp && operation.b().isConstant &&
      (operation.b().payload & lowBits(31)) != 0)
    return !mayBeSubnormal(operation.b());
  return std::ranges::none_of(operation.sources, mayBeSubnormal);
}

/// What becomes of a subnormal source when the CPU reads subnormals as zero.
enum class SubnormalSource : uint8_t {
  CountsAsZero,
  /// As CountsAsZero, except that it may become the result. LLVM can turn arithmetic into a copy.
  MayPassThrough,
  Counts,
};

SubnormalSource fateOfSubnormal(const Operation& operation, const Value& source) {
  using enum SubnormalSource;
  if (operation.has(Modifier::Noftz)) return Counts;
  if (operation.opcode() == Opcode::Mov || operation.opcode() == Opcode::Selp ||
      (operation.opcode() == Opcode::Shfl && &source == &operation.a()))
    return MayPassThrough;
  if (operation.opcode() == Opcode::Cvt)
    return narrowsSubnormalsToZero(operation) ? CountsAsZero : Counts;
  if (operation.mnemonic.types().empty() || operation.type() != Type::F32) return Counts;
  switch (operation.opcode()) {
  case Opcode::Flush:
  case Opcode::Setp:
  case Opcode::Sqrt:
  case Opcode::Ex2: return CountsAsZero;
  case Opcode::Add:
  case Opcode::Sub:
  case Opcode::Mul:
  case Opcode::Fma:
  case Opcode::Div:
  case Opcode::Abs:
  case Opcode::Neg:
  case Opcode::Copysign:
  case Opcode::Min:
  case Opcode::Max:
  case Opcode::Tanh: return MayPassThrough;
  default: return Counts;
  }
}

/// The registers that flushes write, or that copies of those do, among other writers.
std::vector<bool> findFlushedSums(const Kernel& kernel) {
  const std::vector<analysis::UseCount> uses = analysis::countUses(kernel);
  std::vector<bool> isFlushed(uses.size());
  std::vector<bool> isSum(uses.size());
  for (const BasicBlock& block : kernel.blocks) {
    for (const Operation& operation : block.operations) {
      const bool isCopy = operation.opcode() == Opcode::Mov && !operation.a().isConstant;
      if (isCopy ? !isFlushed[operation.a().reg()] : !analysis::isSingleFlush(operation)) continue;
      const Register result = operation.results[0];
      isFlushed[result] = true;
      if (uses[result].writes > 1 || (isCopy && isSum[operation.a().reg()])) isSum[result] = true;
    }
  }
  return isSum;
}

/// Flushes a sum again where its bits are used, so that a loop need not do so in each iteration.
void flushSumsAtUses(Kernel& kernel, const analysis::Subnormals& subnormals) {
  const std::vector<bool> isSum = findFlushedSums(kernel);
  for (BasicBlock& block : kernel.blocks) {
    if (block.isBarrier()) continue;
    for (Operation& operation : std::exchange(block.operations, {})) {
      for (Value& source : operation.sources) {
        // A collective must start its basic block.
        if (operation.waitsForWarp() || source.isConstant || !isSum[source.reg()] ||
            subnormals.mayBeIn(source) ||
            fateOfSubnormal(operation, source) != SubnormalSource::Counts)
          continue;
        const Register flushed = kernel.newRegister(32);
        block.operations.push_back({.mnemonic = {Opcode::Flush, Type::F32},
                                    .results = {flushed},
                                    .sources = {std::exchange(source, kernel.value(flushed))},
                                    .origin = operation.origin});
      }
      block.operations.push_back(std::move(operation));
    }
  }
}

/// The registers in which a subnormal would have another effect than a zero.
std::vector<bool> findRegistersToFlush(const Kernel& kernel) {
  std::vector<Register> roots;
  std::vector<std::vector<Register>> passedInto(kernel.registerBits.size());
  for (const BasicBlock& block : kernel.blocks) {
    for (const Operation& operation : block.operations) {
      for (const Value& source : operation.sources) {
        if (source.isConstant) continue;
        const SubnormalSource fate = fateOfSubnormal(operation, source);
        if (fate == SubnormalSource::Counts) roots.push_back(source.reg());
        if (fate == SubnormalSource::MayPassThrough)
          passedInto[operation.results[0]].push_back(source.reg());
      }
    }
  }
  return analysis::findReachable(std::move(roots), passedInto);
}

/// Whether the emulator has a quick handler for it, which no later pass replaces.
bool mayLeaveMode(const Operation& operation) {
  const auto isNative = [](Type type) {
    return type == Type::F32 || type == Type::F64 || isInteger(type);
  };
  return operation.isPure() && std::ranges::all_of(operation.mnemonic.types(), isNative) &&
         !roundsInOneDirection(operation) && !operation.has(Modifier::KeepNan);
}

/// Whether the dropped flushes outweigh the calls for the operations that leave the mode.
bool repaysLeavingMode(Kernel kernel, const std::vector<bool>& needsFlush) {
  constexpr double kFlushesPerCall = 60;
  // The emulator is called for these anyway. Many run in one lane of a warp, or in a batch.
  constexpr double kFlushesPerSwitch = 4;
  scheduleBlocks(kernel);
  const analysis::Loops loops(kernel);
  double balance = 0;
  for (BlockId id = 0; id < kernel.blocks.size(); ++id) {
    for (const Operation& operation : kernel.blocks[id].operations) {
      if (analysis::isSingleFlush(operation) && !needsFlush[operation.results[0]])
        balance += assumedExecutionsOf(loops, id);
      if (!analysis::needsSubnormals(operation)) continue;
      balance -= assumedExecutionsOf(loops, id) *
                 (operation.isPure() ? kFlushesPerCall : kFlushesPerSwitch);
    }
  }
  return balance > 0;
}

}  // namespace

void flushInHardware(Kernel& kernel) {
  const auto hasFlush = [](const BasicBlock& block) {
    return std::ranges::any_of(block.operations, analysis::isSingleFlush);
  };
  if (std::ranges::none_of(kernel.blocks, hasFlush)) return;
  const analysis::Subnormals subnormals(kernel);
  Kernel changed = kernel;
  for (BasicBlock& block : changed.blocks) {
    for (Operation& operation : block.operations) {
      if (isSameInBothModes(operation, subnormals)) continue;
      if (!mayLeaveMode(operation)) return;
      operation.mnemonic.add(Modifier::Noftz);
    }
  }
  flushSumsAtUses(changed, subnormals);
  const std::vector<bool> needsFlush = findRegistersToFlush(changed);
  if (!repaysLeavingMode(changed, needsFlush)) return;
  dropFlushes(changed, [&](const Operation& flush) { return !needsFlush[flush.results[0]]; });
  changed.readsSubnormalsAsZero = true;
  kernel = std::move(changed);
}

}  // namespace ocelot::passes
