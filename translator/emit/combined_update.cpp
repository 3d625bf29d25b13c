#include "translator/emit/combined_update.h"

#include <llvm/Support/SaveAndRestore.h>

#include "emulator/instructions/combined_updates.h"
#include "translator/emit/lane_loop.h"
#include "translator/emit/lane_spacing.h"
#include "translator/emit/reduction.h"

namespace ocelot::translator {
namespace {

using emulator::CombinedUpdates;
using llvm::Value;

class CombinedUpdateEmitter {
 public:
  CombinedUpdateEmitter(Emitter& emitter, const Operation& operation,
                        const Sources<LaneValue>& sources)
      : e_(emitter),
        operation_(operation),
        address_(sources.address()),
        operands_(e_.vectorOf(sources.data())),
        size_(bytesOf(operation.type())),
        number_(emulator::reductionNumber(operation.mnemonic.modifiers()[0], operation.type())),
        update_(updateOf(operation)),
        header_(e_.CreateIntToPtr(e_.input(kernel::Input::CombinedUpdates), e_.getPtrTy())) {}

  Value* emit() {
    lines_ = e_.load(e_.getPtrTy(), field(offsetof(Header, lines)), Memory::State);
    return ifSo(e_.CreateAnd(e_.CreateIsNotNull(lines_), areOperandsOrdinary()), [&] {
      Value* remaining = update();
      Value* credit = field(offsetof(Header, credit));
      Value* combined =
          e_.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, e_.CreateXor(e_.mask, remaining));
      e_.store(e_.CreateAdd(e_.load(e_.getInt64Ty(), credit, Memory::State),
                            e_.CreateZExt(combined, e_.getInt64Ty())),
               credit, Memory::State);
      return remaining;
    });
  }

 private:
  using Header = CombinedUpdates::Header;
  using Lines = CombinedUpdates::Lines;
  using Memory = Emitter::Memory;
  static constexpr uint64_t kLineSize = CombinedUpdates::kLineSize;

  Value* field(size_t offset) { return e_.offsetBy(header_, int64_t(offset)); }
  Value* tags() { return e_.offsetBy(lines_, offsetof(Lines, tags)); }
  Value* sums() { return e_.offsetBy(lines_, offsetof(Lines, sums)); }
  static Value* like(Value* model, uint64_t value) {
    return llvm::ConstantInt::get(model->getType(), value);
  }

  /// All lanes remain unless the condition holds.
  Value* ifSo(Value* condition, llvm::function_ref<Value*()> combine) {
    return e_.emitEither(condition, combine, [&] { return e_.mask; });
  }

  /// The routine sees to what flushes subnormals: an f32 that is one, or is -0.
  Value* areOperandsOrdinary() {
    if (operation_.type() != Type::F32) return e_.getTrue();
    Value* isTiny = e_.CreateAnd(e_.CreateIsNull(e_.CreateAnd(operands_, 0x7F800000)),
                                 e_.CreateIsNotNull(operands_));
    return e_.CreateIsNull(e_.CreateAnd(e_.toMask(isTiny), e_.mask));
  }

  // These three take a scalar or a vector, and follow CombinedUpdates.

  Value* slotOf(Value* address) {
    Value* line = e_.CreateTrunc(e_.CreateUDiv(address, like(address, kLineSize)),
                                 address->getType()->getWithNewBitWidth(32));
    Value* round = e_.CreateUDiv(line, like(line, CombinedUpdates::kSlots));
    return e_.CreateAnd(
        e_.CreateAdd(line, e_.CreateMul(round, like(line, CombinedUpdates::kSlotsBetweenRounds))),
        CombinedUpdates::kSlots - 1);
  }
  Value* tagOf(Value* address) {
    return e_.CreateXor(e_.CreateAnd(address, ~(kLineSize - size_)),
                        CombinedUpdates::tagOf(0, size_, number_));
  }
  /// The offset of the address's sum.
  Value* placeOf(Value* address, Value* slot) {
    return e_.CreateOr(e_.CreateMul(slot, like(slot, kLineSize)),
                       e_.CreateAnd(e_.CreateTrunc(address, slot->getType()), kLineSize - 1));
  }

  Value* isInSlot(Value* address, Value* slot) {
    Value* tag =
        e_.load(e_.getInt64Ty(), e_.CreateGEP(e_.getInt64Ty(), tags(), slot), Memory::State);
    return e_.CreateICmpEQ(tag, tagOf(address));
  }

  Value* update() {
    if (address_.shape.isUniform()) return updateOneSum();
    const std::optional<LaneSpacing> spacing = spacingOf(address_.shape);
    bool isConsecutive = spacing && spacing->groupSize == e_.lanes;
    for (unsigned lane = 0; isConsecutive && lane < e_.lanes; ++lane)
      isConsecutive = spacing->deltas[lane] == int64_t(lane * size_);
    return isConsecutive ? updateConsecutiveSums() : updateScatteredSums();
  }

  Value* addressOfFirstLane() {
    return e_.CreateAdd(e_.laneOf(address_, 0), e_.getInt64(uint64_t(operation_.offset)));
  }

  // These three update the sums of the active lanes, and return that no lane remains.

  Value* addToOneSum(Value* place) {
    Value* pointer = e_.CreatePtrAdd(sums(), place);
    Value* old = e_.load(operands_->getType()->getScalarType(), pointer, Memory::State);
    e_.store(applyLanes(e_, update_, old, operands_), pointer, Memory::State);
    return e_.getInt32(0);
  }

  Value* addToConsecutiveSums(Value* place) {
    Value* pointer = e_.CreatePtrAdd(sums(), place);
    Value* old = e_.load(operands_->getType(), pointer, Memory::State);
    e_.store(e_.CreateSelect(e_.activeLanes(), applyUpdate(e_, update_, old, operands_), old),
             pointer, Memory::State);
    return e_.getInt32(0);
  }

  Value* addToAnySums(Value* places) {
    const auto laneByLane = [&] {
      emitLaneLoop(e_,
                   {.base = sums(),
                    .indices = places,
                    .areIndicesSigned = true,
                    .elementBits = unsigned(8 * size_),
                    .update = update_,
                    .returnsOldValues = false},
                   operands_);
      return e_.getInt32(0);
    };
    if (!e_.usesFastPaths) return laneByLane();
    // Sorted keys often give a whole warp one sum, and rows give it consecutive ones.
    Value* first = e_.CreateExtractElement(places, e_.firstActiveLane());
    Value* distances = e_.CreateSub(places, e_.CreateVectorSplat(e_.lanes, first));
    Value* areEqual =
        e_.CreateIsNull(e_.CreateAnd(e_.toMask(e_.CreateIsNotNull(distances)), e_.mask));
    return e_.emitEither(
        e_.CreateNot(areEqual),
        [&] {
          Value* steps = e_.CreateMul(e_.CreateStepVector(places->getType()), like(places, size_));
          Value* consecutive = e_.CreateAnd(e_.toMask(e_.CreateICmpEQ(distances, steps)), e_.mask);
          return e_.emitEither(e_.CreateICmpNE(consecutive, e_.allLanes()), laneByLane,
                               [&] { return addToConsecutiveSums(first); });
        },
        [&] { return addToOneSum(first); });
  }

  Value* updateOneSum() {
    Value* address = addressOfFirstLane();
    Value* slot = slotOf(address);
    return ifSo(isInSlot(address, slot), [&] { return addToOneSum(placeOf(address, slot)); });
  }

  Value* updateConsecutiveSums() {
    Value* first = addressOfFirstLane();
    Value* slot = slotOf(first);
    const uint64_t span = e_.lanes * size_;
    Value* areAllThere = e_.CreateAnd(doesNotWrap(e_, address_), isInSlot(first, slot));
    for (uint64_t end = kLineSize; end < span + kLineSize; end += kLineSize) {
      // Asking for the slot that follows also refuses lines whose slots are not adjacent.
      Value* distance = e_.getInt64(std::min(end, span - size_));
      Value* linesOn = e_.CreateUDiv(e_.CreateAdd(e_.CreateAnd(first, kLineSize - 1), distance),
                                     e_.getInt64(kLineSize));
      Value* following = e_.CreateBinaryIntrinsic(
          llvm::Intrinsic::umin, e_.CreateAdd(slot, e_.CreateTrunc(linesOn, slot->getType())),
          like(slot, CombinedUpdates::kSlots - 1));
      areAllThere = e_.CreateAnd(areAllThere, isInSlot(e_.CreateAdd(first, distance), following));
    }
    return ifSo(areAllThere, [&] { return addToConsecutiveSums(placeOf(first, slot)); });
  }

  /// Whether the active lanes' addresses lie in a range whose lines need no look-up.
  Value* areInWholeRange(Value* addresses) {
    const auto ofRange = [&](size_t offset) {
      return e_.CreateVectorSplat(
          e_.lanes,
          e_.load(e_.getInt64Ty(), field(offsetof(Header, range) + offset), Memory::State));
    };
    // The rotation makes a misaligned distance a great one.
    Value* distances = e_.CreateSub(addresses, ofRange(offsetof(CombinedUpdates::Range, start)));
    Value* shift = like(distances, std::countr_zero(size_));
    Value* elements = e_.CreateIntrinsic(llvm::Intrinsic::fshr, {distances->getType()},
                                         {distances, distances, shift});
    Value* outside = e_.toMask(e_.CreateICmpUGE(
        elements, e_.CreateLShr(ofRange(offsetof(CombinedUpdates::Range, size)), shift)));
    Value* number =
        e_.load(e_.getInt8Ty(), field(offsetof(Header, reductionOfRange)), Memory::State);
    return e_.CreateAnd(e_.CreateICmpEQ(number, e_.getInt8(number_)),
                        e_.CreateIsNull(e_.CreateAnd(outside, e_.mask)));
  }

  Value* lanesWithSlots(Value* addresses, Value* slots) {
    Value* found = emitLaneLoop(
        e_,
        {.base = tags(), .indices = slots, .areIndicesSigned = true, .scale = 8, .elementBits = 64},
        nullptr);
    return e_.CreateAnd(e_.toMask(e_.CreateICmpEQ(found, tagOf(addresses))), e_.mask);
  }

  Value* updateScatteredSums() {
    Value* addresses = e_.vectorOf(address_);
    addresses = e_.CreateAdd(addresses, like(addresses, uint64_t(operation_.offset)));
    Value* slots = slotOf(addresses);
    Value* hits = e_.emitEither(
        areInWholeRange(addresses), [&] { return e_.mask; },
        [&] { return lanesWithSlots(addresses, slots); });
    return ifSo(e_.CreateIsNotNull(hits), [&] {
      Value* misses = e_.CreateXor(e_.mask, hits);
      const llvm::SaveAndRestore active(e_.mask, hits);
      addToAnySums(placeOf(addresses, slots));
      return misses;
    });
  }

  Emitter& e_;
  const Operation& operation_;
  const LaneValue& address_;
  Value* operands_;
  uint64_t size_;
  uint8_t number_;
  llvm::AtomicRMWInst::BinOp update_;
  Value* header_;
  Value* lines_ = nullptr;
};

}  // namespace

Value* emitCombinedUpdate(Emitter& e, const Operation& operation,
                          const Sources<LaneValue>& sources) {
  // In that mode of the CPU, a sum of doubles would lose its subnormal terms.
  if (e.plan.isScalar() || sources.allNamed(OperandName::Data).size() != 1 ||
      (operation.type() == Type::F64 && e.plan.kernel().readsSubnormalsAsZero))
    return e.mask;
  return CombinedUpdateEmitter(e, operation, sources).emit();
}

}  // namespace ocelot::translator
