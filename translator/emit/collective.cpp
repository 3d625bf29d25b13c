// Inline forms of shuffles, votes, reductions, `elect` and `match`. A kernel with any
// collective has slices of 32 lanes. A slice parks before a collective whose members wait
// elsewhere, so here all live members are active.
//
// A shuffle becomes one `extractelement` if all lanes read the same lane, a `shufflevector` if the
// source lanes are known, as in `__shfl_down_sync(~0, x, 4)`, and otherwise a table look-up.

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsAArch64.h>
#include <llvm/IR/IntrinsicsX86.h>

#include "ocelot/kernel/shuffle.h"
#include "translator/emit/operations.h"
#include "translator/emit/packets.h"
#include "translator/emit/reduction.h"

namespace ocelot::translator {
namespace {

using llvm::Value;

/// The member mask must be uniform.
Value* activeMembers(Emitter& e, const Sources<LaneValue>& sources) {
  return e.CreateAnd(sources.memberMask().main[0], e.mask);
}

/// The result is a vector if the member mask varies, as it does for tiles of cooperative groups.
LaneValue vote(Emitter& e, const Operation& operation, const Sources<LaneValue>& sources) {
  const bool isUniform = sources.memberMask().shape.isUniform();
  const auto inEachLane = [&](Value* bits) {
    return isUniform ? bits : e.CreateVectorSplat(e.lanes, bits);
  };
  const auto result = [&](Value* value) { return isUniform ? e.uniform(value) : e.varying(value); };
  Value* members = isUniform ? activeMembers(e, sources)
                             : e.CreateAnd(e.vectorOf(sources.memberMask()), inEachLane(e.mask));
  Value* trueLanes = e.CreateAnd(inEachLane(e.toMask(e.vectorOf(sources.a()))), members);
  if (operation.has(Modifier::Ballot)) return result(trueLanes);
  if (operation.has(Modifier::Any)) return result(e.CreateIsNotNull(trueLanes));
  Value* all = e.CreateICmpEQ(trueLanes, members);
  return result(operation.has(Modifier::All) ? all : e.CreateOr(all, e.CreateIsNull(trueLanes)));
}

/// `redux` of integers.
Value* reduceMembers(Emitter& e, const Operation& operation, const Sources<LaneValue>& sources) {
  return reduceLanes(e, updateOf(operation), e.vectorOf(sources.a()), activeMembers(e, sources));
}

/// `redux` of floats. Flipping the magnitudes of negative numbers orders all numbers as signed
/// integers. Flipping every bit reverses that order, and NaNs go to one of its ends.
Value* reduceFloatMembers(Emitter& e, const Operation& operation,
                          const Sources<LaneValue>& sources) {
  constexpr uint32_t kMagnitude = 0x7FFFFFFF;
  const auto splat = [&](uint32_t word) { return llvm::ConstantInt::get(e.vectorType(32), word); };
  const auto ordered = [&](Value* bits) {
    return e.CreateXor(bits, e.CreateLShr(e.CreateAShr(bits, 31), 1));
  };
  const uint32_t reversed = operation.has(Modifier::Max) ? ~0U : 0;
  const uint32_t keyOfNan = operation.has(Modifier::KeepNan) ? ~kMagnitude : kMagnitude;
  Value* values = e.vectorOf(sources.a());
  Value* magnitudes = e.CreateAnd(values, kMagnitude);
  Value* keys = e.CreateSelect(
      e.CreateICmpSGT(magnitudes, splat(0x7F800000)), splat(keyOfNan),
      e.CreateXor(ordered(operation.has(Modifier::Abs) ? magnitudes : values), reversed));
  Value* least = e.CreateIntMinReduce(
      e.CreateSelect(e.toPredicates(activeMembers(e, sources)), keys, splat(kMagnitude)), true);
  return e.CreateSelect(e.CreateICmpEQ(least, e.getInt32(keyOfNan)), e.getInt32(kMagnitude),
                        ordered(e.CreateXor(least, reversed)));
}

LaneValues elect(Emitter& e, const Sources<LaneValue>& sources) {
  Value* leader =
      e.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, activeMembers(e, sources), e.getFalse());
  return {e.uniform(leader), e.varying(e.CreateICmpEQ(e.CreateStepVector(e.vectorType(32)),
                                                      e.CreateVectorSplat(kWarpSize, leader)))};
}

LaneValues matchAll(Emitter& e, const Sources<LaneValue>& sources) {
  Value* members = activeMembers(e, sources);
  Value* values = e.vectorOf(sources.a());
  Value* first = e.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, members, e.getFalse());
  Value* model =
      e.CreateVectorSplat(kWarpSize, e.CreateExtractElement(values, e.CreateAnd(first, 31)));
  Value* areEqual = e.CreateIsNull(e.CreateAnd(e.toMask(e.CreateICmpNE(values, model)), members));
  return {e.uniform(e.CreateSelect(areEqual, members, e.getInt32(0))), e.uniform(areEqual)};
}

/// Compares all lanes with each in turn, which takes little code only with AVX-512.
LaneValues matchAny(Emitter& e, const Sources<LaneValue>& sources) {
  Value* values = e.vectorOf(sources.a());
  const SpilledVector spilled(e, values);
  Value* equal = llvm::Constant::getNullValue(e.vectorType(32));
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    Value* value = spilled[lane];
    equal = e.CreateSelect(e.CreateICmpEQ(values, e.CreateVectorSplat(kWarpSize, value)),
                           e.CreateOr(equal, uint64_t{1} << lane), equal);
  }
  return {e.varying(e.CreateAnd(equal, e.CreateVectorSplat(kWarpSize, activeMembers(e, sources))))};
}

Value* readFirstLane(Emitter& e, const LaneValue& value) {
  if (value.shape.isUniform() || e.mask == e.allLanes()) return e.laneOf(value, 0);
  return e.CreateExtractElement(e.vectorOf(value), e.firstActiveLane());
}

Value* testAllLanes(Emitter& e, const LaneValue& predicate) {
  if (predicate.shape.isUniform()) return e.laneOf(predicate, 0);
  Value* predicates = e.vectorOf(predicate);
  const auto byMask = [&] {
    return e.CreateICmpEQ(e.CreateAnd(e.toMask(predicates), e.mask), e.mask);
  };
  const std::optional<AllOrNone> scalars = e.factsOf(predicates).allOrNone;
  return scalars ? e.emitEither(scalars->all, [&] { return e.getTrue(); }, byMask) : byMask();
}

/// `values[from[lane]]` in each lane, built from AVX2's permutation of eight lanes.
Value* permuteWithAvx2(Emitter& e, Value* values, Value* from) {
  constexpr unsigned kWidth = 8;
  const auto subvector = [&](Value* whole, unsigned first) {
    return subvectorOf(e, whole, first, kWidth);
  };
  ValueList results;
  for (unsigned first = 0; first < kWarpSize; first += kWidth) {
    Value* wanted = subvector(from, first);
    ValueList candidates;
    for (unsigned source = 0; source < kWarpSize; source += kWidth)
      candidates.push_back(e.CreateIntrinsic(llvm::Intrinsic::x86_avx2_permd, {},
                                             {subvector(values, source), wanted}));
    const auto byBit = [&](unsigned bit, Value* ifClear, Value* ifSet) {
      return e.CreateSelect(e.CreateIsNeg(e.CreateShl(wanted, 31 - bit)), ifSet, ifClear);
    };
    results.push_back(
        byBit(4, byBit(3, candidates[0], candidates[1]), byBit(3, candidates[2], candidates[3])));
  }
  return llvm::concatenateVectors(e, results);
}

/// `values[from[lane]]` in each lane, built from NEON's look-up of bytes in four registers, which
/// hold half a warp.
Value* permuteWithNeon(Emitter& e, Value* values, Value* from) {
  constexpr unsigned kWidth = 16;
  constexpr unsigned kTable = 4 * kWidth;
  const auto subvector = [&](Value* whole, unsigned first) {
    return e.CreateShuffleVector(
        e.CreateBitCast(whole, llvm::FixedVectorType::get(e.getInt8Ty(), 2 * kTable)),
        llvm::createSequentialMask(first, kWidth, 0));
  };
  const auto splat = [&](uint32_t word) { return llvm::ConstantInt::get(from->getType(), word); };
  Value* bytes = e.CreateAdd(e.CreateMul(from, splat(0x04040404)), splat(0x03020100));
  ValueList results;
  for (unsigned first = 0; first < 2 * kTable; first += kWidth) {
    Value* wanted = subvector(bytes, first);
    Value* found = llvm::Constant::getNullValue(wanted->getType());
    // An index beyond the table gives zero.
    for (const unsigned table : {0U, kTable}) {
      llvm::SmallVector<Value*> operands;
      for (unsigned at = 0; at < kTable; at += kWidth)
        operands.push_back(subvector(values, table + at));
      operands.push_back(e.CreateXor(wanted, table));
      found = e.CreateOr(
          e.CreateIntrinsic(llvm::Intrinsic::aarch64_neon_tbl4, {wanted->getType()}, operands),
          found);
    }
    results.push_back(found);
  }
  return e.CreateBitCast(llvm::concatenateVectors(e, results), values->getType());
}

/// A shuffle whose source lanes are computed at run time, by the rules of kernel::shuffleSource.
LaneValues variableShuffle(Emitter& e, Modifier mode, Value* values,
                           const Sources<LaneValue>& sources) {
  Value* lane = e.CreateStepVector(e.vectorType(32));
  Value* c = e.vectorOf(sources.c());
  Value* distance = e.CreateAnd(e.vectorOf(sources.b()), kWarpSize - 1);
  Value* segment = e.CreateAnd(e.CreateLShr(c, 8), kWarpSize - 1);
  const auto inSegment = [&](Value* offset) {
    return e.CreateOr(e.CreateAnd(lane, segment), e.CreateAnd(offset, e.CreateNot(segment)));
  };
  Value* bound = inSegment(e.CreateAnd(c, kWarpSize - 1));
  Value* from = inSegment(distance);
  if (mode == Modifier::Up) from = e.CreateSub(lane, distance);
  if (mode == Modifier::Down) from = e.CreateAdd(lane, distance);
  if (mode == Modifier::Bfly) from = e.CreateXor(lane, distance);
  Value* isInRange =
      mode == Modifier::Up ? e.CreateICmpSGE(from, bound) : e.CreateICmpSLE(from, bound);
  const auto permute = e.features.isAarch64 ? permuteWithNeon : permuteWithAvx2;
  return {e.varying(e.CreateSelect(isInRange, permute(e, values, from), values)),
          e.varying(isInRange)};
}

std::optional<LaneValues> shuffle(Emitter& emitter, const Operation& operation,
                                  const Sources<LaneValue>& sources) {
  const Pattern b = sources.b().shape.plain();
  const Pattern c = sources.c().shape.plain();
  const bool isBroadcast = emitter.plan.divergence().shapeOf(operation, 0).isUniform();
  const bool isFixed = b.isKnown() && c.isKnown();
  if (!isBroadcast && !isFixed && !emitter.features.hasAvx2 && !emitter.features.isAarch64)
    return std::nullopt;

  Value* values = emitter.CreateSelect(emitter.activeLanes(), emitter.vectorOf(sources.a()),
                                       llvm::Constant::getNullValue(emitter.vectorType(32)));
  if (isBroadcast)
    return LaneValues{emitter.uniform(emitter.CreateExtractElement(
                          values, emitter.CreateAnd(sources.b().main[0], kWarpSize - 1))),
                      emitter.uniform(emitter.getTrue())};
  if (!isFixed) return variableShuffle(emitter, kernel::shuffleMode(operation), values, sources);
  llvm::SmallVector<int, kWarpSize> from;
  llvm::SmallVector<llvm::Constant*, kWarpSize> isInRange;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const auto source = kernel::shuffleSource(kernel::shuffleMode(operation), lane,
                                              uint32_t(b.offset(lane)), uint32_t(c.offset(lane)));
    from.push_back(int(source.value_or(lane)));
    isInRange.push_back(emitter.getInt1(source.has_value()));
  }
  return LaneValues{emitter.varying(emitter.CreateShuffleVector(values, from)),
                    emitter.varying(llvm::ConstantVector::get(isInRange))};
}

}  // namespace

std::optional<LaneValues> emitCollective(Emitter& emitter, const Operation& operation,
                                         const Sources<LaneValue>& sources) {
  switch (operation.opcode()) {
  case Opcode::BarWarp: return LaneValues{};
  case Opcode::Activemask: return LaneValues{emitter.uniform(emitter.mask)};
  case Opcode::ReadFirstLane:
    return LaneValues{emitter.uniform(readFirstLane(emitter, sources.a()))};
  case Opcode::AllLanes: return LaneValues{emitter.uniform(testAllLanes(emitter, sources.a()))};
  case Opcode::Vote: return LaneValues{vote(emitter, operation, sources)};
  case Opcode::Shfl: return shuffle(emitter, operation, sources);
  default: break;
  }
  if (!operation.waitsForWarp() || !sources.memberMask().shape.isUniform()) return std::nullopt;
  switch (operation.opcode()) {
  case Opcode::Elect: return elect(emitter, sources);
  case Opcode::Match:
    if (operation.has(Modifier::All)) return matchAll(emitter, sources);
    return emitter.features.hasAvx512 ? std::optional(matchAny(emitter, sources)) : std::nullopt;
  case Opcode::Redux: {
    const auto reduce = isFloat(operation.type()) ? reduceFloatMembers : reduceMembers;
    return LaneValues{emitter.uniform(reduce(emitter, operation, sources))};
  }
  default: return std::nullopt;
  }
}

}  // namespace ocelot::translator
