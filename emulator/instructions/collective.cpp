// Shuffles, votes and their relatives. All live members are active by the time these run.

#include <cmath>

#include "emulator/instructions/float_format.h"
#include "emulator/instructions/handlers.h"
#include "ocelot/kernel/shuffle.h"

namespace ocelot::emulator {
namespace {

struct Outcome {
  uint64_t value = 0;
  bool predicate = false;
};

/// Computes every lane's outcome before writing any, since a result may also be a source.
template <Outcome (*Compute)(const Issue&, unsigned lane, LaneMask members),
          bool IsSameForAllMembers = false>
void collective(const Issue& issue) {
  const LaneMask* masks = issue.memberMasks();
  Lanes<Outcome> outcomes;
  std::optional<unsigned> previous;
  for (const unsigned lane : issue.activeLanes()) {
    const bool isKnown = IsSameForAllMembers && previous && masks[*previous] == masks[lane];
    outcomes[lane] =
        isKnown ? outcomes[*previous] : Compute(issue, lane, masks[lane] & issue.active);
    previous = lane;
  }
  for (const unsigned lane : issue.activeLanes()) {
    issue.write(0, lane, outcomes[lane].value);
    issue.write(1, lane, outcomes[lane].predicate ? 1 : 0);
  }
}

/// PTX leaves the value of an inactive lane undefined. It is zero here.
Outcome shuffle(const Issue& issue, unsigned lane, LaneMask /*members*/) {
  const auto from =
      kernel::shuffleSource(kernel::shuffleMode(issue.operation()), lane,
                            issue.source<uint32_t>(1)[lane], issue.source<uint32_t>(2)[lane]);
  const unsigned source = from.value_or(lane);
  return {issue.isActive(source) ? issue.source<uint32_t>(0)[source] : 0, from.has_value()};
}

Outcome vote(const Issue& issue, unsigned /*lane*/, LaneMask members) {
  const Operation& operation = issue.operation();
  const LaneMask ayes = maskOf(issue.source<Predicate>(0)) & members;
  if (operation.has(Modifier::Ballot)) return {ayes};
  if (operation.has(Modifier::Any)) return {uint64_t(ayes != 0)};
  return {uint64_t(ayes == members || (operation.has(Modifier::Uni) && ayes == 0))};
}

Outcome match(const Issue& issue, unsigned lane, LaneMask members) {
  LaneMask equal = 0;
  for (const unsigned other : SetBits(members))
    if (issue.read(0, other) == issue.read(0, lane)) equal |= 1U << other;
  const bool allEqual = equal == members;
  return {allEqual || issue.operation().has(Modifier::Any) ? equal : 0, allEqual};
}

uint32_t combineFloats(const Operation& operation, uint32_t a, uint32_t b) {
  const auto decoded = [&](uint32_t bits) {
    return decodeFloat(operation.has(Modifier::Abs) ? bits & lowBits(31) : bits, Type::F32);
  };
  const double x = decoded(a);
  const double y = decoded(b);
  if (operation.has(Modifier::KeepNan) && std::isunordered(x, y))
    return uint32_t(encodeFloat(x + y, Type::F32));
  return uint32_t(encodeFloat(
      operation.has(Modifier::Max) ? extreme<true>(x, y) : extreme<false>(x, y), Type::F32));
}

uint32_t combine(const Operation& operation, uint32_t a, uint32_t b) {
  if (operation.type() == Type::F32) return combineFloats(operation, a, b);
  if (operation.has(Modifier::Add)) return a + b;
  if (operation.has(Modifier::And)) return a & b;
  if (operation.has(Modifier::Or)) return a | b;
  if (operation.has(Modifier::Xor)) return a ^ b;
  const bool isLess = isSigned(operation.type()) ? int32_t(a) < int32_t(b) : a < b;
  return isLess == operation.has(Modifier::Min) ? a : b;
}

Outcome reduce(const Issue& issue, unsigned /*lane*/, LaneMask members) {
  const Operation& operation = issue.operation();
  const auto* values = issue.source<uint32_t>(0);
  std::optional<uint32_t> total;
  for (const unsigned member : SetBits(members))
    total = total ? combine(operation, *total, values[member]) : values[member];
  // `.abs` and the canonical NaN apply to a lone member too.
  if (total && operation.type() == Type::F32) total = combineFloats(operation, *total, *total);
  return {total.value_or(0)};
}

Outcome elect(const Issue& /*issue*/, unsigned lane, LaneMask members) {
  const auto leader = unsigned(std::countr_zero(members));
  return {leader, lane == leader};
}

void activeMask(const Issue& issue) {
  for (const unsigned lane : issue.activeLanes()) issue.result<LaneMask>()[lane] = issue.active;
}

}  // namespace

Handler collectiveHandler(const Operation& operation) {
  switch (operation.opcode()) {
  case Opcode::Shfl: return collective<shuffle>;
  case Opcode::Vote: return collective<vote, true>;
  case Opcode::Match: return collective<match>;
  case Opcode::Redux: return collective<reduce, true>;
  case Opcode::Elect: return collective<elect>;
  case Opcode::Activemask: return activeMask;
  case Opcode::BarWarp: return [](const Issue&) {};  // Having met is all that it does
  default: return nullptr;
  }
}

}  // namespace ocelot::emulator
