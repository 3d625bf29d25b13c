// Warp collectives: `shfl`, `vote`, `match`, `redux`, `elect`, `activemask` and `bar.warp.sync`.
// The interpreter calls these handlers only once all live lanes of the member mask are active.

#include "emulator/instructions/handlers.h"
#include "emulator/instructions/lanewise.h"
#include "ocelot/kernel/float_formats.h"
#include "ocelot/kernel/shuffle.h"

namespace ocelot::emulator {
namespace {

/// One lane's results: a word, a predicate, or both.
struct LaneResult {
  uint64_t value = 0;
  bool predicate = false;
};

/// `Prepare(issue)` looks up the sources, and returns a function from a lane and its active members
/// to the lane's results. Every result is computed before any is written, since a result may also
/// be a source.
template <auto Prepare, bool IsSameForAllMembers = false>
void collective(const Issue& issue) {
  const auto resultOf = Prepare(issue);
  const LaneMask* masks = issue.memberMasks();
  Lanes<uint32_t> values{};
  Lanes<Predicate> predicates{};
  std::optional<LaneMask> previous;
  LaneResult result;
  for (const unsigned lane : issue.activeLanes()) {
    if (!IsSameForAllMembers || previous != masks[lane])
      result = resultOf(lane, masks[lane] & issue.active);
    previous = masks[lane];
    values[lane] = uint32_t(result.value);
    predicates[lane] = result.predicate ? 1 : 0;
  }
  for (size_t index = 0; index < issue.operation().results.size(); ++index) {
    if (issue.instruction->results[index].bytes == 1) {
      copyLanes(issue.active, issue.result<Predicate>(index), predicates.data());
    } else {
      copyLanes(issue.active, issue.result<uint32_t>(index), values.data());
    }
  }
}

/// PTX leaves the value read from an inactive lane undefined. It is zero here.
auto shuffle(const Issue& issue) {
  const Modifier mode = kernel::shuffleMode(issue.operation());
  const auto* a = issue.source<uint32_t>(OperandName::A);
  const auto* b = issue.source<uint32_t>(OperandName::B);
  const auto* c = issue.source<uint32_t>(OperandName::C);
  return [=, &issue](unsigned lane, LaneMask /*members*/) -> LaneResult {
    const auto from = kernel::shuffleSource(mode, lane, b[lane], c[lane]);
    const unsigned source = from.value_or(lane);
    return {issue.isActive(source) ? a[source] : 0, from.has_value()};
  };
}

auto vote(const Issue& issue) {
  const Operation& operation = issue.operation();
  const LaneMask predicates = maskOf(issue.source<Predicate>(OperandName::A));
  return [&operation, predicates](unsigned /*lane*/, LaneMask members) -> LaneResult {
    const LaneMask trueLanes = predicates & members;
    if (operation.has(Modifier::Ballot)) return {trueLanes};
    if (operation.has(Modifier::Any)) return {0, trueLanes != 0};
    return {0, trueLanes == members || (operation.has(Modifier::Uni) && trueLanes == 0)};
  };
}

Lanes<LaneMask> findEqualWords(const Lanes<uint32_t>& words) {
  Lanes<LaneMask> equal;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    LaneMask found = 0;
#pragma GCC unroll 32  // So that it is the outer loop that becomes vector code
    for (unsigned other = kWarpSize; other-- > 0;)
      found = 2 * found + LaneMask{words[lane] == words[other]};
    equal[lane] = found;
  }
  return equal;
}

template <class T>
struct Match {
  /// For each lane, the lanes with the same value, whether they are active or not. Upper words are
  /// seldom compared, since pointers agree in them, and other values mostly differ in the lower.
  static Lanes<LaneMask> findEqual(const T* values) {
    Lanes<uint32_t> low;
    Lanes<uint32_t> high;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      low[lane] = uint32_t(values[lane]);
      high[lane] = uint32_t(uint64_t{values[lane]} >> 32);
    }
    Lanes<LaneMask> equal = findEqualWords(low);
    uint32_t highDifferences = 0;
    LaneMask repeated = 0;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      highDifferences |= high[lane] ^ high[0];
      repeated |= equal[lane] ^ kLaneBits[lane];
    }
    if (sizeof(T) == 4 || highDifferences == 0 || repeated == 0) return equal;
    const Lanes<LaneMask> equalHigh = findEqualWords(high);
    for (unsigned lane = 0; lane < kWarpSize; ++lane) equal[lane] &= equalHigh[lane];
    return equal;
  }

  static void run(const Issue& issue) {
    Lanes<LaneMask> equal = findEqual(issue.source<T>(OperandName::A));
    const LaneMask* masks = issue.memberMasks();
    const bool wantsAny = issue.operation().has(Modifier::Any);
    Lanes<Predicate> areAllEqual;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const LaneMask members = masks[lane] & issue.active;
      areAllEqual[lane] = (equal[lane] & members) == members ? 1 : 0;
      equal[lane] &= wantsAny || areAllEqual[lane] != 0 ? members : 0;
    }
    copyLanes(issue.active, issue.result<LaneMask>(), equal.data());
    if (issue.operation().results.size() > 1)
      copyLanes(issue.active, issue.result<Predicate>(1), areAllEqual.data());
  }
};

template <class T, class Combine>
T fold(const T* values, LaneMask members, Combine combine) {
  T total = values[*SetBits(members)];
  for (const unsigned member : SetBits(members & (members - 1)))
    total = combine(total, values[member]);
  return total;
}

uint32_t reduceFloats(const Operation& operation, const uint32_t* values, LaneMask members) {
  constexpr uint32_t kMagnitude = 0x7FFFFFFF;
  constexpr uint32_t kInfinity = 0x7F800000;
  const uint32_t kept = operation.has(Modifier::Abs) ? kMagnitude : ~0U;
  // Flipping the magnitudes of negative numbers orders all numbers as signed integers, with -0
  // below +0. Flipping every bit reverses that order, and NaNs go to one of its ends.
  const auto ordered = [](uint32_t bits) { return bits ^ (uint32_t(int32_t(bits) >> 31) >> 1); };
  const uint32_t reversed = operation.has(Modifier::Max) ? ~0U : 0;
  const int32_t keyOfNan = operation.has(Modifier::KeepNan) ? INT32_MIN : INT32_MAX;
  int32_t least = INT32_MAX;
  for (const unsigned lane : SetBits(members))
    least = std::min(least, (values[lane] & kMagnitude) > kInfinity
                                ? keyOfNan
                                : int32_t(ordered(values[lane] & kept) ^ reversed));
  return least == keyOfNan ? uint32_t(kernel::formatOf(Type::F32).canonicalNan())
                           : ordered(uint32_t(least) ^ reversed);
}

uint32_t reduceIntegers(const Operation& operation, const uint32_t* values, LaneMask members) {
  if (operation.has(Modifier::Add)) return fold(values, members, std::plus());
  if (operation.has(Modifier::And)) return fold(values, members, std::bit_and());
  if (operation.has(Modifier::Or)) return fold(values, members, std::bit_or());
  if (operation.has(Modifier::Xor)) return fold(values, members, std::bit_xor());
  // Flipping the sign bit orders signed values as unsigned ones, and flipping all reverses the
  // order.
  const uint32_t flipped =
      (isSigned(operation.type()) ? 1U << 31 : 0) ^ (operation.has(Modifier::Max) ? ~0U : 0);
  return fold(values, members,
              [=](uint32_t a, uint32_t b) { return (a ^ flipped) < (b ^ flipped) ? a : b; });
}

auto reduce(const Issue& issue) {
  return [&issue](unsigned /*lane*/, LaneMask members) -> LaneResult {
    const Operation& operation = issue.operation();
    if (members == 0) return {};
    return {operation.type() == Type::F32
                ? reduceFloats(operation, issue.source<uint32_t>(OperandName::A), members)
                : reduceIntegers(operation, issue.source<uint32_t>(OperandName::A), members)};
  };
}

auto elect(const Issue& /*issue*/) {
  return [](unsigned lane, LaneMask members) -> LaneResult {
    const auto leader = unsigned(std::countr_zero(members));
    return {leader, lane == leader};
  };
}

void activeMask(const Issue& issue) {
  for (const unsigned lane : issue.activeLanes()) issue.result<LaneMask>()[lane] = issue.active;
}

void readFirstLane(const Issue& issue) {
  const uint64_t value = issue.readUniform(OperandName::A);
  for (const unsigned lane : issue.activeLanes()) issue.write(0, lane, value);
}

void testAllLanes(const Issue& issue) {
  Lanes<Predicate> results;
  results.fill(Predicate{(issue.active & ~maskOf(issue.source<Predicate>(OperandName::A))) == 0});
  copyLanes(issue.active, issue.result<Predicate>(), results.data());
}

}  // namespace

Handler collectiveHandler(const Operation& operation) {
  switch (operation.opcode()) {
  case Opcode::Shfl: return collective<shuffle>;
  case Opcode::Vote: return collective<vote, true>;
  case Opcode::Match:
    return bitsOf(operation.type()) == 64 ? forThisCpu<Match<uint64_t>>()
                                          : forThisCpu<Match<uint32_t>>();
  case Opcode::Redux: return collective<reduce, true>;
  case Opcode::Elect: return collective<elect>;
  case Opcode::ReadFirstLane: return readFirstLane;
  case Opcode::AllLanes: return testAllLanes;
  case Opcode::Activemask: return activeMask;
  case Opcode::BarWarp: return [](const Issue&) {};  // It only synchronises
  default: return nullptr;
  }
}

}  // namespace ocelot::emulator
