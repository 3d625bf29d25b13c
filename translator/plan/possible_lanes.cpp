#include "translator/plan/possible_lanes.h"

namespace ocelot::translator {
namespace {

using namespace kernel;
using analysis::Pattern;

constexpr unsigned kMaxConditionDepth = 4;

/// The lanes in which a predicate can be true, and those in which it can be false.
struct Outcomes {
  LaneMask canBeTrue = kAllLanes;
  LaneMask canBeFalse = kAllLanes;

  Outcomes negated() const { return {canBeFalse, canBeTrue}; }
};

/// Bounds on a lane's value. Signed values have their top bit flipped, so that they compare as
/// unsigned ones.
struct Range {
  uint64_t min;
  uint64_t max;
};

Range rangeOf(const Pattern& pattern, unsigned lane, bool hasSign) {
  const uint64_t low = uint64_t(pattern.offset(lane)) & lowBits(pattern.alignment());
  if (!pattern.isKnown()) return {low, lowBits(pattern.bits())};
  const uint64_t value = hasSign ? low ^ uint64_t{1} << (pattern.bits() - 1) : low;
  return {value, value};
}

Outcomes outcomesOfLess(const Pattern& a, const Pattern& b, bool hasSign) {
  Outcomes outcomes{0, 0};
  for (unsigned lane = 0; lane < a.lanes(); ++lane) {
    const Range left = rangeOf(a, lane, hasSign);
    const Range right = rangeOf(b, lane, hasSign);
    outcomes.canBeTrue |= LaneMask{left.min < right.max} << lane;
    outcomes.canBeFalse |= LaneMask{left.max >= right.min} << lane;
  }
  return outcomes;
}

Outcomes outcomesOfEqual(const Pattern& a, const Pattern& b) {
  const uint64_t knownBits = lowBits(std::min(a.alignment(), b.alignment()));
  LaneMask mayBeEqual = 0;
  for (unsigned lane = 0; lane < a.lanes(); ++lane)
    mayBeEqual |= LaneMask{(uint64_t(a.offset(lane) ^ b.offset(lane)) & knownBits) == 0} << lane;
  return {mayBeEqual, a.isKnown() && b.isKnown() ? ~mayBeEqual : kAllLanes};
}

Outcomes outcomesInThreads(std::span<const uint64_t> values, unsigned lanes) {
  Outcomes outcomes{0, 0};
  for (size_t thread = 0; thread < values.size(); ++thread)
    (values[thread] != 0 ? outcomes.canBeTrue : outcomes.canBeFalse) |= LaneMask{1}
                                                                        << thread % lanes;
  return outcomes;
}

struct ConditionEvaluator {
  const analysis::Divergence& divergence;
  const DataDependence& dependence;
  unsigned lanes;
  bool isScalar;

  Outcomes of(const Value& predicate, unsigned depth = 0) const {
    if (!predicate.isConstant && !isScalar)
      if (const auto values = divergence.indexValues().valuesOf(predicate.reg()); !values.empty())
        return outcomesInThreads(values, lanes);
    const Operation* definition = dependence.uniqueDefinitionOf(predicate);
    if (definition == nullptr || depth == kMaxConditionDepth) return {};
    const auto operand = [&](const Value& source) { return of(source, depth + 1); };
    const auto both = [](Outcomes a, Outcomes b) {
      return Outcomes{a.canBeTrue & b.canBeTrue, a.canBeFalse | b.canBeFalse};
    };
    switch (definition->opcode()) {
    case Opcode::Not: return operand(definition->a()).negated();
    case Opcode::And: return both(operand(definition->a()), operand(definition->b()));
    case Opcode::Or:
      return both(operand(definition->a()).negated(), operand(definition->b()).negated()).negated();
    case Opcode::Setp:
      return isInteger(definition->type()) ? ofComparison(*definition) : Outcomes{};
    default: return {};
    }
  }

  Outcomes ofComparison(const Operation& comparison) const {
    const auto patternOf = [&](const Value& value) {
      return value.isConstant ? Pattern::constant(lanes, value.bits, value.payload)
                              : divergence.shapeOf(value.reg()).plain();
    };
    const Pattern a = patternOf(comparison.a());
    const Pattern b = patternOf(comparison.b());
    const bool hasSign = isSigned(comparison.type());
    switch (comparison.mnemonic.comparison()) {
    case Modifier::Eq: return outcomesOfEqual(a, b);
    case Modifier::Ne: return outcomesOfEqual(a, b).negated();
    case Modifier::Lt: return outcomesOfLess(a, b, hasSign);
    case Modifier::Ge: return outcomesOfLess(a, b, hasSign).negated();
    case Modifier::Gt: return outcomesOfLess(b, a, hasSign);
    case Modifier::Le: return outcomesOfLess(b, a, hasSign).negated();
    default: return {};
    }
  }
};

}  // namespace

std::vector<LaneMask> findPossibleLanes(const Kernel& kernel,
                                        const analysis::Divergence& divergence,
                                        const DataDependence& dependence,
                                        const analysis::Specialization& specialization) {
  const auto& [blockDim, lanes, isScalar, assumptions] = specialization;
  const ConditionEvaluator conditions{divergence, dependence, lanes, isScalar};
  std::vector<LaneMask> possible(kernel.blocks.size());
  possible[0] = LaneMask(lowBits(isScalar ? lanes : std::min(lanes, unsigned(blockDim.volume()))));
  for (bool changed = true; std::exchange(changed, false);) {
    for (BlockId id = 0; id < kernel.blocks.size(); ++id) {
      const auto propagate = [&](BlockId target, LaneMask edgeLanes) {
        if (target == kExit) return;
        const LaneMask added = possible[id] & edgeLanes & ~possible[target];
        possible[target] |= added;
        changed |= added != 0 && target <= id;
      };
      const BasicBlock& block = kernel.blocks[id];
      const Outcomes outcomes = conditions.of(block.condition);
      propagate(block.next, outcomes.canBeFalse);
      if (block.isBranch()) propagate(block.taken, outcomes.canBeTrue);
    }
  }
  return possible;
}

}  // namespace ocelot::translator
