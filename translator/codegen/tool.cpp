// Inline forms of the instructions that only tools have. Where the lanes' addresses have a known
// spacing, the cost of an access depends only on the low bits of the first, so it is tabulated.

#include <llvm/IR/Module.h>

#include "emulator/instructions/access_cost.h"
#include "translator/codegen/operations.h"
#include "translator/codegen/spacing.h"

namespace ocelot::translator {
namespace {

using emulator::kSegmentSize;
using llvm::Value;

constexpr int64_t kFarthestDelta = int64_t{1} << 30;

void update(Emitter& e, const Operation& operation, Value* address, const LaneValue& value) {
  const bool isMaximum = operation.has(Modifier::Max);
  Value* amount = value.main[0];
  if (value.shape.isUniform()) {
    if (!isMaximum && !operation.has(Modifier::Uni))
      amount = e.CreateMul(
          amount,
          e.CreateZExt(e.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, e.mask), e.getInt64Ty()));
  } else if (operation.has(Modifier::Uni)) {
    amount = e.CreateExtractElement(e.vectorOf(value), e.firstActiveLane());
  } else {
    Value* amounts = e.CreateSelect(e.activeLanes(), e.vectorOf(value),
                                    llvm::Constant::getNullValue(e.vectorType(64)));
    amount = isMaximum ? e.CreateIntMaxReduce(amounts) : e.CreateAddReduce(amounts);
  }
  Value* cell = e.CreateIntToPtr(address, e.getPtrTy());
  Value* old = e.load(e.getInt64Ty(), cell, Emitter::Memory::Counters);
  e.store(isMaximum ? e.CreateBinaryIntrinsic(llvm::Intrinsic::umax, old, amount)
                    : e.CreateAdd(old, amount),
          cell, Emitter::Memory::Counters);
}

/// `cost(addresses)` for the lanes of a group whose first address is `first`.
template <class Address, class Cost>
Value* tabulate(Emitter& e, const Spacing& spacing, Value* first, Cost cost) {
  std::array<Address, kSegmentSize> table{};
  for (unsigned low = 0; low < table.size(); ++low) {
    emulator::Lanes<Address> addresses{};
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      addresses[lane] = Address(kFarthestDelta + low + spacing.deltas[lane]);
    table[low] = cost(addresses.data());
  }
  if (llvm::all_equal(table)) return llvm::ConstantInt::get(first->getType(), table[0]);
  llvm::Constant* costs = llvm::ConstantDataArray::get(e.getContext(), table);
  auto* global = new llvm::GlobalVariable(e.module(), costs->getType(), true,
                                          llvm::GlobalValue::PrivateLinkage, costs, "costs");
  global->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::Global);
  return e.loadFixed(first->getType(),
                     e.CreateGEP(first->getType(), global, e.CreateAnd(first, kSegmentSize - 1)));
}

/// The cost if the whole warp is active and `holds`.
struct Guess {
  Value* cost;
  Value* holds;
};

/// The costs of groups add up if each lies well above the one before it.
Guess guessFootprint(Emitter& e, const Spacing& spacing, const LaneValue& address, unsigned bytes) {
  const auto [lowest, highest] = std::ranges::minmax(spacing.deltas);
  Guess guess{e.getInt64(uint64_t{2} << emulator::kHalfWarpsShift), doesNotWrap(e, address)};
  for (unsigned first = 0; first < kWarpSize; first += spacing.groupSize) {
    Value* start = e.laneOf(address, first);
    const auto costOfGroup = [&](const uint64_t* addresses) {
      return emulator::footprintOf(addresses, LaneMask(lowBits(spacing.groupSize) << first),
                                   bytes) &
             lowBits(emulator::kHalfWarpsShift);
    };
    guess.cost = e.CreateAdd(guess.cost, tabulate<uint64_t>(e, spacing, start, costOfGroup));
    if (first == 0) continue;
    Value* distance = e.CreateSub(start, e.laneOf(address, first - spacing.groupSize));
    guess.holds = e.CreateAnd(
        guess.holds,
        e.CreateICmpSGE(distance, e.getInt64(uint64_t(highest - lowest) + kSegmentSize)));
  }
  return guess;
}

std::optional<Guess> guessCost(Emitter& e, const Operation& operation,
                               llvm::ArrayRef<LaneValue> sources) {
  const std::optional<Spacing> spacing = spacingOf(sources[0].shape);
  const uint64_t bytes = sources[1].shape.plain().knownValue().value_or(0);
  const auto isFar = [](int64_t delta) {
    return delta <= -kFarthestDelta || delta >= kFarthestDelta;
  };
  if (!spacing || !std::has_single_bit(bytes) || bytes > 32 ||
      std::ranges::any_of(spacing->deltas, isFar))
    return std::nullopt;
  if (operation.opcode() == Opcode::ToolFootprint) {
    const Guess guess = guessFootprint(e, *spacing, sources[0], unsigned(bytes));
    return Guess{guess.cost, e.CreateAnd(guess.holds, e.areAllActive())};
  }
  const auto isLoad = sources[2].shape.plain().knownValue();
  if (!isLoad || spacing->groupSize != kWarpSize) return std::nullopt;
  Value* cost =
      tabulate<uint32_t>(e, *spacing, e.laneOf(sources[0], 0), [&](const uint32_t* addresses) {
        return emulator::bankConflictsOf(addresses, kAllLanes, unsigned(bytes), *isLoad != 0);
      });
  // With one group of lanes, fewer of them cannot have more conflicts.
  return Guess{cost, cost == e.getInt32(0) && bytes <= 4 ? e.getTrue() : e.areAllActive()};
}

}  // namespace

std::optional<LaneValues> emitTool(Emitter& emitter, const Operation& operation,
                                   llvm::ArrayRef<LaneValue> sources,
                                   llvm::function_ref<LaneValues()> callEmulator) {
  if (operation.opcode() == Opcode::ToolUpdate) {
    if (!sources[0].shape.isUniform()) return std::nullopt;
    update(emitter, operation, sources[0].main[0], sources[1]);
    return LaneValues{};
  }
  const std::optional<Guess> guess = guessCost(emitter, operation, sources);
  if (!guess) return std::nullopt;
  if (guess->holds == emitter.getTrue()) return LaneValues{emitter.uniform(guess->cost)};

  llvm::BasicBlock* guessed = emitter.GetInsertBlock();
  llvm::BasicBlock* general = emitter.newBlock("general");
  llvm::BasicBlock* measured = emitter.newBlock("measured");
  emitter.branchLikely(guess->holds, measured, general);
  emitter.SetInsertPoint(general);
  Value* computed = callEmulator()[0].main[0];
  emitter.CreateBr(measured);
  emitter.SetInsertPoint(measured);
  llvm::PHINode* cost = emitter.CreatePHI(computed->getType(), 2);
  cost->addIncoming(guess->cost, guessed);
  cost->addIncoming(computed, general);
  return LaneValues{emitter.uniform(cost)};
}

}  // namespace ocelot::translator
