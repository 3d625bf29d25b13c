// The inline forms of atomics whose lanes all have one address.
//
// For an integer `atom.add`, as when threads take places in a queue, the slice adds the sum of its
// lanes at once. Each lane's result is the old value plus what the lanes before it add. Other
// atomics on shared memory that have no result, such as a thread block's total or maximum, are
// reduced in a register.
//
// Also the quick part of `membar`, which has nothing to do outside the range of combined updates.

#include <llvm/Analysis/VectorUtils.h>

#include "emulator/instructions/combined_updates.h"
#include "translator/emit/access.h"
#include "translator/emit/lane_spacing.h"
#include "translator/emit/operations.h"
#include "translator/emit/reduction.h"

namespace ocelot::translator {
namespace {

using llvm::Value;

/// In each lane, the sum of its own value and those of the lanes before it.
Value* runningSums(Emitter& e, Value* values) {
  Value* zero = llvm::Constant::getNullValue(values->getType());
  for (unsigned distance = 1; distance < e.lanes; distance *= 2)
    values = e.CreateAdd(
        values, e.CreateShuffleVector(zero, values,
                                      llvm::createSequentialMask(e.lanes - distance, e.lanes, 0)));
  return values;
}

using Update = llvm::AtomicRMWInst::BinOp;

/// A few lanes that a test of data has chosen are quicker one at a time.
void reduceInRegister(Emitter& e, const Operation& operation, const Sources<LaneValue>& sources,
                      Update update) {
  const auto together = [&] {
    const Access access(e, operation, sources);
    Value* old = access.load(e.getIntNTy(access.bits), access.pointerOf(0));
    access.store(applyLanes(e, update, old, e.vectorOf(sources.data())), access.pointerOf(0));
    return nullptr;
  };
  Value* repays = e.CreateOr(e.areAllPossibleActive(),
                             e.CreateICmpUGT(e.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, e.mask),
                                             e.getInt32(kFewLanes)));
  e.emitEither(repays, together, [&] {
    emitMemoryAccess(e, operation, sources);
    return nullptr;
  });
}

}  // namespace

Value* emitHasNoPendingUpdates(Emitter& e, const LaneValue& address) {
  using Range = emulator::CombinedUpdates::Range;
  Value* range = e.CreateIntToPtr(e.input(kernel::Input::CombinedUpdates), e.getPtrTy());
  const auto field = [&](size_t offset) {
    return e.load(e.getInt64Ty(), e.offsetBy(range, int64_t(offset)), Emitter::Memory::State);
  };
  Value* start = field(offsetof(Range, start));
  Value* size = field(offsetof(Range, size));
  const std::optional<LaneSpacing> spacing = spacingOf(address.shape);
  const auto isFar = [](int64_t delta) { return delta < INT32_MIN || delta > INT32_MAX; };
  if (!spacing || std::ranges::any_of(spacing->deltas, isFar)) {
    Value* distances = e.CreateSub(e.vectorOf(address), e.CreateVectorSplat(e.lanes, start));
    return e.CreateAndReduce(e.CreateICmpUGE(distances, e.CreateVectorSplat(e.lanes, size)));
  }
  Value* holds = doesNotWrap(e, address);
  for (unsigned first = 0; first < e.lanes; first += spacing->groupSize) {
    const auto [lowest, highest] =
        std::ranges::minmax(std::span(spacing->deltas).subspan(first, spacing->groupSize));
    Value* last = e.CreateAdd(e.laneOf(address, first), e.getInt64(uint64_t(highest)));
    holds = e.CreateAnd(holds,
                        e.CreateICmpUGE(e.CreateSub(last, start),
                                        e.CreateAdd(size, e.getInt64(uint64_t(highest - lowest)))));
  }
  return holds;
}

std::optional<LaneValues> emitAtomic(Emitter& e, const Operation& operation,
                                     const Sources<LaneValue>& sources) {
  if (operation.opcode() != Opcode::Atom || e.plan.isScalar() ||
      !sources.address().shape.isUniform())
    return std::nullopt;
  if (const std::optional<Update> update = unlockedAtomicOf(operation);
      update && operation.results.empty() && update != Update::Add && update != Update::Xchg) {
    reduceInRegister(e, operation, sources, *update);
    return LaneValues{};
  }
  // Adding zero is a way to poll, which the emulator does without taking the cache line.
  if (!operation.has(Modifier::Add) || !isInteger(operation.type()) ||
      sources.data().shape.plain().knownValue() == 0)
    return std::nullopt;
  const Access access(e, operation, sources);
  Value* data = e.vectorOf(sources.data());
  Value* addends =
      e.CreateSelect(e.activeLanes(), data, llvm::Constant::getNullValue(data->getType()));
  llvm::Type* type = e.getIntNTy(access.bits);
  Value* total =
      sources.data().shape.isUniform()
          ? e.CreateMul(sources.data().main[0],
                        e.CreateZExt(e.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, e.mask), type))
          : e.CreateAddReduce(addends);
  Value* old = nullptr;
  if (operation.isSharedOrLocal()) {
    old = access.load(type, access.pointerOf(0));
    access.store(e.CreateAdd(old, total), access.pointerOf(0));
  } else {
    old = e.CreateAtomicRMW(llvm::AtomicRMWInst::Add, access.pointerOf(0), total,
                            llvm::Align(access.bits / 8),
                            llvm::AtomicOrdering::SequentiallyConsistent);
  }
  if (operation.results.empty()) return LaneValues{};
  return LaneValues{e.varying(e.CreateAdd(e.CreateVectorSplat(e.lanes, old),
                                          e.CreateSub(runningSums(e, addends), addends)))};
}

}  // namespace ocelot::translator
