#include "translator/emit/speculated_address.h"

#include <llvm/Analysis/VectorUtils.h>

#include <numeric>

namespace ocelot::translator {
namespace {

using llvm::Value;

constexpr unsigned kMaxSearchDepth = 4;

class Speculator {
 public:
  Speculator(Emitter& emitter, unsigned rowLength) : e_(emitter), rowLength_(rowLength) {}

  /// Replaces a varying value by one that rises by `step` along each row. Returns whether the two
  /// are equal.
  Value* replace(Pattern& pattern, LaneGroups& groups, uint64_t step) {
    Value* rest = groups[0];
    groups.assign(e_.lanes / rowLength_, e_.getIntN(pattern.bits(), 0));
    rest = moveRowTerms(rest, groups);
    Pattern::Offsets offsets{};
    for (unsigned lane = 0; lane < e_.lanes; ++lane)
      offsets[lane] = int64_t(lane % rowLength_ * step);
    pattern = Pattern::stepped(e_.lanes, pattern.bits(), rowLength_)
                  .plus(Pattern::constant(e_.lanes, pattern.bits(), offsets));
    LaneGroups firsts;
    for (const auto [row, group] : llvm::enumerate(groups)) {
      firsts.push_back(e_.CreateExtractElement(rest, row * rowLength_));
      group = e_.CreateAdd(group, firsts.back());
    }
    return e_.CreateAndReduce(e_.CreateICmpEQ(rest, e_.vectorOf(pattern, firsts)));
  }

 private:
  /// Moves the terms of a sum that are constant along each row into `rows`, and returns the rest.
  /// They do not affect the test. Without them, LLVM can share one test among accesses to different
  /// rows, and hoist it out of a loop.
  Value* moveRowTerms(Value* sum, LaneGroups& rows) {
    const auto* add = llvm::dyn_cast<llvm::BinaryOperator>(sum);
    if (add == nullptr || add->getOpcode() != llvm::Instruction::Add) return sum;
    for (const unsigned side : {0U, 1U}) {
      const LaneGroups terms = valuesOfRows(add->getOperand(side), kMaxSearchDepth);
      if (terms.empty()) continue;
      for (const auto [row, term] : llvm::zip_equal(rows, terms)) row = e_.CreateAdd(row, term);
      return moveRowTerms(add->getOperand(1 - side), rows);
    }
    return sum;
  }

  /// A scalar for each row, if the vector's definition shows that it is constant along each row.
  LaneGroups valuesOfRows(Value* vector, unsigned depth) {
    LaneGroups rows;
    if (const auto* binary = llvm::dyn_cast<llvm::BinaryOperator>(vector)) {
      if (depth == 0 || binary->isIntDivRem()) return {};
      const LaneGroups left = valuesOfRows(binary->getOperand(0), depth - 1);
      const LaneGroups right = valuesOfRows(binary->getOperand(1), depth - 1);
      for (const auto [a, b] : llvm::zip(left, right))
        rows.push_back(e_.CreateBinOp(binary->getOpcode(), a, b));
      return rows;
    }
    for (unsigned lane = 0; lane < e_.lanes; ++lane) {
      Value* own = llvm::findScalarElement(vector, lane);
      if (lane % rowLength_ == 0) rows.push_back(own);
      if (own == nullptr || own != rows.back()) return {};
    }
    return rows;
  }

  Emitter& e_;
  unsigned rowLength_;
};

}  // namespace

std::optional<SpeculatedAddress> speculateStep(Emitter& emitter, const LaneValue& address,
                                               unsigned bytesPerLane) {
  unsigned rowLength = std::gcd(emitter.plan.blockDim().x, emitter.lanes);
  if (rowLength < Pattern::kShortestGroup) rowLength = emitter.lanes;
  Speculator speculator(emitter, rowLength);
  LaneValue speculated = address;
  Shape& shape = speculated.shape;
  Value* holds = nullptr;
  if (shape.isVarying()) {
    holds = speculator.replace(shape.main, speculated.main, bytesPerLane);
  } else if (shape.hasIndex() && shape.index.isVarying() && bytesPerLane % shape.scale == 0) {
    holds = speculator.replace(shape.index, speculated.index, bytesPerLane / shape.scale);
  } else {
    return std::nullopt;
  }
  return SpeculatedAddress{std::move(speculated), rowLength, holds};
}

}  // namespace ocelot::translator
