#include "translator/emit/predicates.h"

#include <ranges>

namespace ocelot::translator {
namespace {

using llvm::Value;

bool countsUpWithoutWrapping(const Shape& shape) {
  const Pattern exact = shape.plain().extended(64, true);
  for (unsigned lane = 0; lane < exact.lanes(); ++lane)
    if (exact.groups() != 1 || exact.delta(lane) != lane ||
        (exact.offset(lane) < 0) != (exact.offset(0) < 0))
      return false;
  return true;
}

Value* isLess(Emitter& e, Value* a, Value* b, bool hasSign) {
  return hasSign ? e.CreateICmpSLT(a, b) : e.CreateICmpULT(a, b);
}

Value* extreme(Emitter& e, bool isMax, Value* a, Value* b, bool hasSign) {
  using namespace llvm::Intrinsic;
  if (isMax) return e.CreateBinaryIntrinsic(hasSign ? smax : umax, a, b);
  return e.CreateBinaryIntrinsic(hasSign ? smin : umin, a, b);
}

LaneBounds boundsOfGroup(Emitter& e, const LaneValue& value, unsigned first, bool hasSign) {
  const Pattern& pattern = value.shape.main;
  const auto [lowest, highest] =
      std::ranges::minmax(std::views::iota(first, first + pattern.groupSize()), {},
                          [&](unsigned lane) { return pattern.delta(lane); });
  Value* least = e.laneOf(value, lowest);
  Value* greatest = e.laneOf(value, highest);
  // Lanes cannot wrap around if they differ only in bits that are clear in the base.
  const bool cannotWrap =
      lowest == highest || (pattern.alignment() < pattern.bits() && pattern.offset(lowest) >= 0 &&
                            uint64_t(pattern.offset(highest)) <= lowBits(pattern.alignment()));
  return {least, greatest,
          cannotWrap ? e.getTrue() : e.CreateNot(isLess(e, greatest, least, hasSign)), hasSign};
}

std::optional<LaneBounds> boundsOf(Emitter& e, const LaneValue& value, bool hasSign) {
  if (value.shape.hasIndex()) return std::nullopt;
  if (value.shape.isVarying()) {
    const std::optional<LaneBounds> recorded = e.factsOf(value.main[0]).bounds;
    return recorded && recorded->hasSign == hasSign ? recorded : std::nullopt;
  }
  LaneBounds all = boundsOfGroup(e, value, 0, hasSign);
  const unsigned groupSize = value.shape.main.groupSize();
  for (unsigned first = groupSize; first < e.lanes; first += groupSize) {
    const LaneBounds own = boundsOfGroup(e, value, first, hasSign);
    all = {extreme(e, false, all.least, own.least, hasSign),
           extreme(e, true, all.greatest, own.greatest, hasSign), e.CreateAnd(all.hold, own.hold),
           hasSign};
  }
  return all;
}

/// nvcc turns `x < 1 || y < 1` into `min(x, y) < 1`, and `x < 0 || y < 0` into `(x | y) < 0`.
std::optional<LaneBounds> boundsOfResult(Emitter& e, const Operation& operation,
                                         const Sources<LaneValue>& sources) {
  const bool isOr = operation.opcode() == Opcode::Or;
  const bool hasSign = isOr || isSigned(operation.type());
  const auto a = boundsOf(e, sources.a(), hasSign);
  const auto b = a ? boundsOf(e, sources.b(), hasSign) : std::nullopt;
  if (!a || !b) return std::nullopt;
  const bool isMax = operation.opcode() == Opcode::Max;
  const unsigned bits = bitsOf(operation.type());
  return LaneBounds{extreme(e, isMax, a->least, b->least, hasSign),
                    isOr ? e.getIntN(bits, lowBits(bits - 1))
                         : extreme(e, isMax, a->greatest, b->greatest, hasSign),
                    e.CreateAnd(a->hold, b->hold), hasSign};
}

std::optional<AllOrNone> compareBounds(Emitter& e, const Operation& operation,
                                       const Sources<LaneValue>& sources) {
  using enum Modifier;
  const bool hasSign = isSigned(operation.type());
  auto a = boundsOf(e, sources.a(), hasSign);
  auto b = a ? boundsOf(e, sources.b(), hasSign) : std::nullopt;
  if (!a || !b) return std::nullopt;
  const Modifier comparison = operation.mnemonic.comparison();
  if (comparison == Gt || comparison == Le) std::swap(*a, *b);
  const auto given = [&, hold = e.CreateAnd(a->hold, b->hold)](Value* test) {
    return e.CreateAnd(test, hold);
  };
  Value* areAllLess = isLess(e, a->greatest, b->least, hasSign);
  if (comparison == Eq || comparison == Ne) {
    Value* differ = given(e.CreateOr(areAllLess, isLess(e, b->greatest, a->least, hasSign)));
    return comparison == Eq ? AllOrNone{e.getFalse(), differ} : AllOrNone{differ, e.getFalse()};
  }
  const AllOrNone less{given(areAllLess),
                       given(e.CreateNot(isLess(e, a->least, b->greatest, hasSign)))};
  return comparison == Lt || comparison == Gt ? less : less.negated();
}

LaneFacts factsOfPredicate(Emitter& e, const LaneValue& predicate) {
  Value* value = predicate.main[0];
  if (!predicate.shape.isVarying())
    return {.mask = e.CreateSelect(value, e.allLanes(), e.getInt32(0)),
            .allOrNone = AllOrNone{value, e.CreateNot(value)}};
  LaneFacts facts = e.factsOf(value);
  if (facts.mask != nullptr && !facts.allOrNone)
    facts.allOrNone = {e.CreateICmpEQ(facts.mask, e.allLanes()), e.CreateIsNull(facts.mask)};
  return facts;
}

LaneFacts factsOfLogic(Emitter& e, Opcode opcode, const Sources<LaneValue>& sources) {
  const LaneFacts a = factsOfPredicate(e, sources.a());
  LaneFacts result;
  if (opcode == Opcode::Not) {
    if (a.mask != nullptr) result.mask = e.CreateXor(a.mask, e.allLanes());
    if (a.allOrNone) result.allOrNone = a.allOrNone->negated();
    return result;
  }
  const LaneFacts b = factsOfPredicate(e, sources.b());
  const auto own = opcode == Opcode::And ? llvm::Instruction::And : llvm::Instruction::Or;
  const auto dual = opcode == Opcode::And ? llvm::Instruction::Or : llvm::Instruction::And;
  if (a.mask != nullptr || b.mask != nullptr) {
    Value* left = a.mask != nullptr ? a.mask : e.toMask(sources.a().main[0]);
    result.mask =
        e.CreateBinOp(own, left, b.mask != nullptr ? b.mask : e.toMask(sources.b().main[0]));
  }
  if (a.allOrNone && b.allOrNone)
    result.allOrNone = {e.CreateBinOp(own, a.allOrNone->all, b.allOrNone->all),
                        e.CreateBinOp(dual, a.allOrNone->none, b.allOrNone->none)};
  return result;
}

}  // namespace

Value* compareWithBound(Emitter& e, const Operation& operation, const Sources<LaneValue>& sources) {
  using enum Modifier;
  const Modifier comparison = operation.mnemonic.comparison();
  if (!isInteger(operation.type()) || bitsOf(operation.type()) != 32 || comparison == Eq ||
      comparison == Ne)
    return nullptr;
  const bool isCounterFirst = sources.b().shape.isUniform();
  const LaneValue& counter = isCounterFirst ? sources.a() : sources.b();
  const LaneValue& bound = isCounterFirst ? sources.b() : sources.a();
  if (!bound.shape.isUniform() || !countsUpWithoutWrapping(counter.shape)) return nullptr;

  const bool passesBelow = (comparison == Lt || comparison == Le) == isCounterFirst;
  const bool boundIsBelow = (comparison == Le || comparison == Ge) == passesBelow;
  const auto widened = [&](const LaneValue& source) {
    return e.CreateIntCast(source.main[0], e.getInt64Ty(), isSigned(operation.type()));
  };
  Value* below =
      e.CreateAdd(e.CreateSub(widened(bound), widened(counter)), e.getInt64(boundIsBelow ? 1 : 0));
  const AllOrNone areBelow{e.CreateICmpSGE(below, e.getInt64(e.lanes)),
                           e.CreateICmpSLE(below, e.getInt64(0)), true};
  below = e.CreateBinaryIntrinsic(llvm::Intrinsic::smax, below, e.getInt64(0));
  below = e.CreateBinaryIntrinsic(llvm::Intrinsic::umin, below, e.getInt64(e.lanes));
  Value* above = e.CreateTrunc(e.CreateShl(e.getInt64(~uint64_t{0}), below), e.getInt32Ty());
  Value* mask = e.CreateAnd(passesBelow ? e.CreateNot(above) : above, e.allLanes());
  Value* passes = e.toPredicates(mask);
  e.recordFacts(passes, {.mask = mask, .allOrNone = passesBelow ? areBelow : areBelow.negated()});
  return passes;
}

void recordScalarFacts(Emitter& e, const Operation& operation, const Sources<LaneValue>& sources,
                       Value* result) {
  const Opcode opcode = operation.opcode();
  if (operation.type() == Type::Pred) {
    if (opcode == Opcode::And || opcode == Opcode::Or || opcode == Opcode::Not)
      e.recordFacts(result, factsOfLogic(e, opcode, sources));
  } else if (e.plan.isSmall()) {  // Only converged code asks whether lanes agree
    if (opcode == Opcode::Setp)
      e.recordFacts(result, {.allOrNone = compareBounds(e, operation, sources)});
    if (opcode == Opcode::Min || opcode == Opcode::Max || opcode == Opcode::Or)
      e.recordFacts(result, {.bounds = boundsOfResult(e, operation, sources)});
  }
}

}  // namespace ocelot::translator
