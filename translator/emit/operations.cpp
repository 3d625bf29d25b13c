#include "translator/emit/operations.h"

#include <llvm/Support/SaveAndRestore.h>

#include <numeric>

#include "translator/emit/combined_update.h"
#include "translator/emit/index_table.h"
#include "translator/emit/predicates.h"
#include "translator/emit/region_state.h"

namespace ocelot::translator {
namespace {

using kernel::Input;

/// Calls `compute(lane)` for the first lane of each group, or `compute(nullopt)` once if the
/// pattern is varying. Empty if `compute` returns null.
template <class Compute>
LaneGroups computeGroups(const Pattern& pattern, Compute compute) {
  LaneGroups groups;
  for (unsigned group = 0; group < Emitter::groupCount(pattern); ++group) {
    llvm::Value* value =
        compute(pattern.isVarying() ? std::nullopt : std::optional(group * pattern.groupSize()));
    if (value == nullptr) return {};
    groups.push_back(value);
  }
  return groups;
}

LaneValue readSpecial(Emitter& emitter, Input which, const Shape& shape) {
  if (which > Input::ThreadIndex)
    return emitter.uniform(
        emitter.CreateTrunc(emitter.input(which), emitter.getIntNTy(shape.main.bits())));

  Pattern::Offsets steps{};
  std::iota(steps.begin(), steps.end(), 0);
  const Pattern consecutive = Pattern::constant(emitter.lanes, 32, steps);
  const LaneGroups first{
      emitter.CreateNUWMul(emitter.slice, emitter.getInt32(emitter.plan.threadsPerSlice()))};
  const Dim3 blockDim = emitter.plan.blockDim();
  return {shape, computeGroups(shape.main, [&](std::optional<unsigned> lane) {
            llvm::Value* thread = lane ? emitter.laneOf(consecutive, first, *lane)
                                       : emitter.vectorOf(consecutive, first);
            if (which == Input::ThreadIndex) return thread;
            uint64_t below = 1;
            for (unsigned axis = 0; axis < unsigned(which); ++axis) below *= blockDim[axis];
            const uint32_t extent = blockDim[unsigned(which)];
            thread = emitter.CreateUDiv(thread, llvm::ConstantInt::get(thread->getType(), below));
            // As in the shape analysis, the last axis in use does not wrap.
            const bool isLastAxis =
                below * extent == blockDim.volume() && (extent > 1 || which == Input::ThreadX);
            return isLastAxis ? thread
                              : emitter.CreateURem(
                                    thread, llvm::ConstantInt::get(thread->getType(), extent));
          })};
}

/// The result, if it is a constant or must come from a table. That is so if the sources may lack a
/// value in the first lane of one of its groups.
std::optional<LaneValue> lookUp(Emitter& emitter, const Operation& operation,
                                const Sources<LaneValue>& sources, const Shape& shape) {
  if (shape.main.isKnown()) return emitter.constant(shape.main);
  const auto isLessRegular = [&](const LaneValue& source) {
    return source.shape.plain().groupSize() < shape.main.groupSize();
  };
  const analysis::IndexValues& indices = emitter.plan.divergence().indexValues();
  const Register reg = operation.results[0];
  if (indices.patternOf(reg) == nullptr ||
      (!indices.ignoresAbsentThreads(reg) && llvm::none_of(sources.all(), isLessRegular)))
    return std::nullopt;
  return emitIndexTable(emitter, shape.main, indices.valuesOf(reg));
}

/// The source in one lane, or else as a vector, for a result with the given shape.
llvm::Value* operandFor(Emitter& emitter, const LaneValue& source, std::optional<unsigned> lane,
                        const Shape& result) {
  if (!lane) return emitter.vectorOf(source);
  return result.hasIndex() ? emitter.laneOf(source.shape.main, source.main, *lane)
                           : emitter.laneOf(source, *lane);
}

std::optional<LaneValue> computeInline(Emitter& emitter, const Operation& operation,
                                       const Sources<LaneValue>& sources, const Shape& shape) {
  if (auto known = lookUp(emitter, operation, sources, shape)) return known;
  if (operation.opcode() == Opcode::Mov) return sources.a();
  if (operation.opcode() == Opcode::ReadSpecial)
    return readSpecial(emitter, Input(operation.input().payload), shape);
  if (operation.opcode() == Opcode::Setp && shape.isVarying())
    if (llvm::Value* outcome = compareWithBound(emitter, operation, sources))
      return emitter.varying(outcome);
  const auto* indexed =
      llvm::find_if(sources.all(), [](const LaneValue& source) { return source.shape.hasIndex(); });
  if (shape.hasIndex() && indexed == sources.all().end()) {
    // A widening `cvt` or `mul.wide` by a constant starts an index term.
    const LaneValue& widened = sources.a().shape.main.knownValue() ? sources.b() : sources.a();
    return LaneValue{shape, {emitter.getInt64(0)}, widened.main};
  }

  // An operation that keeps an index term is linear, so it applies to the main term alone.
  const bool isFloating = std::ranges::any_of(operation.mnemonic.types(), ptx::isFloat);
  const LaneGroups main = computeGroups(shape.main, [&](std::optional<unsigned> lane) {
    ValueList operands;
    for (const LaneValue& source : sources.all())
      operands.push_back(operandFor(emitter, source, lane, shape));
    return isFloating ? emitFloat(emitter, operation, {operation, operands})
                      : emitInteger(emitter, operation, {operation, operands});
  });
  if (main.empty()) return std::nullopt;
  if (shape.isVarying() && !isFloating) recordScalarFacts(emitter, operation, sources, main[0]);
  return LaneValue{shape, main, shape.hasIndex() ? indexed->index : LaneGroups{}};
}

void executeOn(llvm::Value* file, Emitter& emitter, const Operation& operation,
               uint32_t instruction, llvm::Value* active, llvm::BasicBlock* onFault) {
  llvm::Type* word = emitter.getInt32Ty();
  llvm::Type* pointer = emitter.getPtrTy();
  llvm::CallInst* succeeded = emitter.CreateCall(
      llvm::FunctionType::get(emitter.getInt8Ty(), {pointer, word, word, word, pointer}, false),
      emitter.statePointer(offsetof(RegionState, execute)),
      {emitter.state, emitter.getInt32(instruction), emitter.warp,
       emitter.CreateShl(active, emitter.firstLane), file});
  succeeded->setDoesNotThrow();
  if (operation.isPure() || isToolOpcode(operation.opcode())) return;
  llvm::BasicBlock* executed = emitter.newBlock("executed");
  emitter.branchLikely(emitter.CreateIsNotNull(succeeded), executed, onFault);
  emitter.SetInsertPoint(executed);
}

LaneValues callEmulator(Emitter& emitter, const Operation& operation, uint32_t instruction,
                        const Sources<LaneValue>& sources, llvm::BasicBlock* onFault) {
  emitter.attributeTo(operation, Note::CallsEmulator);
  llvm::Value* scratch = emitter.statePointer(offsetof(RegionState, scratch));
  for (const auto [operand, source] : llvm::zip_equal(operation.sources, sources.all()))
    if (!operand.isConstant)
      emitter.storeRegister(emitter.plan.isScalar() ? source.main[0] : emitter.vectorOf(source),
                            emitter.storageIn(scratch, operand.reg()));

  // A result that is not varying is needed in the first lane of each group, active or not, so those
  // are the lanes to execute. A convergent operation must keep the real mask; its uniform result is
  // read from an active lane.
  llvm::Value* active = emitter.mask;
  const analysis::Divergence& divergence = emitter.plan.divergence();
  if (const Pattern pattern =
          operation.results.empty() ? Pattern() : divergence.shapeOf(operation, 0).main;
      !pattern.isVarying() && !operation.isConvergent())
    active = emitter.getInt32(uint32_t(lowBits(emitter.lanes) / lowBits(pattern.groupSize())));
  if (emitter.plan.isScalar()) active = emitter.getInt32(1);

  executeOn(scratch, emitter, operation, instruction, active, onFault);

  LaneValues results;
  for (size_t index = 0; index < operation.results.size(); ++index) {
    const Shape shape = divergence.shapeOf(operation, index);
    llvm::Value* storage = emitter.storageIn(scratch, operation.results[index]);
    results.push_back({shape, computeGroups(shape.main, [&](std::optional<unsigned> lane) {
                         llvm::Value* from = emitter.getInt32(lane.value_or(0));
                         if (lane && operation.isConvergent()) from = emitter.firstActiveLane();
                         llvm::Type* element =
                             emitter.getIntNTy(8 * emulator::laneBytes(shape.main.bits()));
                         return emitter.loadRegister(emitter.groupType(shape.main),
                                                     emitter.CreateGEP(element, storage, from));
                       })});
  }
  return results;
}

void emitFence(Emitter& emitter, const Operation& fence) {
  emitter.CreateFence(
      fence.has(Modifier::Sc) ? llvm::AtomicOrdering::SequentiallyConsistent
                              : llvm::AtomicOrdering::AcquireRelease,
      fence.has(Modifier::Cta) ? llvm::SyncScope::SingleThread : llvm::SyncScope::System);
}

}  // namespace

void emitInPlace(Emitter& emitter, const Operation& operation, uint32_t instruction,
                 llvm::Value* file, llvm::BasicBlock* onFault) {
  executeOn(file, emitter, operation, instruction, emitter.mask, onFault);
}

LaneValues emitOperation(Emitter& emitter, const Operation& operation, uint32_t instruction,
                         const Sources<LaneValue>& sources, llvm::BasicBlock* onFault) {
  if (auto results = emitAtomic(emitter, operation, sources)) return std::move(*results);
  if (operation.opcode() == Opcode::Ld || operation.opcode() == Opcode::St ||
      (unlockedAtomicOf(operation) && !emitter.plan.isScalar()))
    return emitMemoryAccess(emitter, operation, sources);
  if (operation.opcode() == Opcode::Bar || operation.opcode() == Opcode::Mark) return {};
  if (operation.opcode() == Opcode::Fence) {
    emitFence(emitter, operation);
    return {};
  }
  const auto emulate = [&] {
    return callEmulator(emitter, operation, instruction, sources, onFault);
  };
  const auto emulateUnless = [&](llvm::Value* isDone) {
    emitter.emitEither(
        isDone, [] { return nullptr; },
        [&] {
          emulate();
          return nullptr;
        });
  };
  if (operation.opcode() == Opcode::Membar) {
    emulateUnless(emitHasNoPendingUpdates(emitter, sources.address()));
    return {};
  }
  if (operation.opcode() == Opcode::Red) {
    const llvm::SaveAndRestore remaining(emitter.mask,
                                         emitCombinedUpdate(emitter, operation, sources));
    emulateUnless(emitter.CreateIsNull(emitter.mask));
    return {};
  }
  if (isToolOpcode(operation.opcode())) {
    if (auto results = emitTool(emitter, operation, sources, emulate)) return std::move(*results);
  } else if (operation.isPure()) {
    if (auto result = computeInline(emitter, operation, sources,
                                    emitter.plan.divergence().shapeOf(operation, 0)))
      return {std::move(*result)};
  } else if (auto results = emitCollective(emitter, operation, sources)) {
    return std::move(*results);
  }
  return emulate();
}

}  // namespace ocelot::translator
