#include "ocelot/passes/bypass_clamps.h"

#include <map>

#include "ocelot/analysis/intervals.h"
#include "ocelot/analysis/warp_shapes.h"
#include "ocelot/passes/code_ranges.h"
#include "ocelot/passes/emission.h"
#include "ocelot/passes/remove_dead_code.h"
#include "ocelot/passes/split_registers.h"

namespace ocelot::passes {
namespace {

using namespace kernel;
using analysis::WarpShapes;

constexpr unsigned kMaxBypassAttempts = 6;
/// A constant up to this size is taken for the lower edge of a grid, and any other for the upper.
constexpr int64_t kWidestHalo = 16;

bool isIn(const std::set<Register>& registers, const Value& value) {
  return !value.isConstant && registers.contains(value.reg());
}

/// Where values come from and go, through pure operations and without regard to control flow.
struct IndexFlow {
  explicit IndexFlow(const Kernel& kernel) {
    for (size_t known = ~size_t{0}; std::exchange(known, size()) != size();)
      for (const BasicBlock& block : kernel.blocks)
        for (const Operation& operation : block.operations) visit(operation);
  }

  size_t size() const { return fromBlockIndex.size() + toAddress.size(); }

  void visit(const Operation& operation) {
    if (operation.isAccess() && !operation.address().isConstant)
      toAddress.insert(operation.address().reg());
    if (!operation.isPure() || operation.results.empty()) return;
    const Register result = operation.results[0];
    if (operation.opcode() == Opcode::ReadSpecial) {
      const auto input = Input(operation.input().payload);
      if (input >= Input::BlockX && input <= Input::BlockZ) fromBlockIndex.insert(result);
    }
    for (const Value& source : operation.sources) {
      if (isIn(fromBlockIndex, source)) fromBlockIndex.insert(result);
      if (!source.isConstant && toAddress.contains(result)) toAddress.insert(source.reg());
    }
  }

  std::set<Register> fromBlockIndex;
  std::set<Register> toAddress;
};

bool mayClamp(const Operation& operation) {
  return (operation.opcode() == Opcode::Min || operation.opcode() == Opcode::Max ||
          operation.opcode() == Opcode::Selp) &&
         analysis::hasIntervalRule(operation);
}

struct Clamp {
  size_t index;      ///< In its basic block
  bool yieldsFirst;  ///< Whether it yields its first source in the interior, or else its second

  const Value& yieldedBy(const Operation& operation) const {
    return yieldsFirst ? operation.a() : operation.b();
  }
};

/// Finds the clamps of one basic block whose sources can be computed at the first of them.
class ClampFinder {
 public:
  ClampFinder(const WarpShapes& shapes, const IndexFlow& flow) : shapes_(shapes), flow_(flow) {}

  std::vector<Clamp> findIn(const BasicBlock& block) && {
    std::vector<Clamp> clamps;
    std::set<Register> unknown;
    for (size_t index = 0; index < block.operations.size(); ++index) {
      const Operation& operation = block.operations[index];
      if (!clamps.empty() && !operation.ignoresOtherLanes()) break;
      const auto isUnknown = [&](const Value& source) { return isIn(unknown, source); };
      if (!operation.isPure() || operation.results.size() != 1 ||
          std::ranges::any_of(operation.sources, isUnknown)) {
        if (!clamps.empty()) unknown.insert(operation.results.begin(), operation.results.end());
      } else if (const std::optional<bool> yieldsFirst = choiceInInterior(operation)) {
        clamps.push_back({index, *yieldsFirst});
        unclamped_.insert(operation.results[0]);
      } else {
        follow(operation);
      }
    }
    return clamps;
  }

 private:
  bool isUniform(const Value& value) const { return shapes_.of(value).isUniform(); }
  bool isRegular(const Value& value) const {
    return !shapes_.of(value).isVarying() || isIn(unclamped_, value);
  }
  bool isIndexAndBound(const Operation& operation) const {
    return isRegular(operation.a()) && isRegular(operation.b()) &&
           isUniform(operation.a()) != isUniform(operation.b());
  }

  std::optional<bool> truthInInterior(const Value& predicate) const {
    const auto found = predicate.isConstant ? truths_.end() : truths_.find(predicate.reg());
    return found != truths_.end() ? std::optional(found->second) : std::nullopt;
  }

  std::optional<bool> choiceInInterior(const Operation& operation) const {
    const Register result = operation.results[0];
    if (!mayClamp(operation) || !flow_.toAddress.contains(result) ||
        !flow_.fromBlockIndex.contains(result) ||
        !shapes_.of(Value::in(result, operation.a().bits)).isVarying())
      return std::nullopt;
    if (operation.opcode() == Opcode::Selp)
      return isRegular(operation.a()) && isRegular(operation.b())
                 ? truthInInterior(operation.sources[2])
                 : std::nullopt;
    if (!isIndexAndBound(operation)) return std::nullopt;
    return isUniform(operation.b());
  }

  static bool holdsInInterior(const Operation& comparison, bool isBoundFirst) {
    using enum Modifier;
    if (comparison.has(Eq) || comparison.has(Ne)) return comparison.has(Ne);
    const Value& bound = isBoundFirst ? comparison.a() : comparison.b();
    const bool isLowerEdge =
        bound.isConstant && std::abs(signExtend(bound.payload, bound.bits) / 2) <= kWidestHalo / 2;
    const bool asksIfAbove = (comparison.has(Gt) || comparison.has(Ge)) != isBoundFirst;
    return asksIfAbove == isLowerEdge;
  }

  /// Guesses only. A warp for which a guess is wrong runs the original code.
  void follow(const Operation& operation) {
    const Register result = operation.results[0];
    switch (operation.opcode()) {
    case Opcode::Setp:
      if (isIndexAndBound(operation))
        truths_[result] = holdsInInterior(operation, isUniform(operation.a()));
      break;
    case Opcode::And:
    case Opcode::Or: {
      const std::optional<bool> a = truthInInterior(operation.a());
      const std::optional<bool> b = truthInInterior(operation.b());
      if (a && b) truths_[result] = operation.opcode() == Opcode::And ? *a && *b : *a || *b;
      break;
    }
    case Opcode::Add:
    case Opcode::Sub:
    case Opcode::Mul:
    case Opcode::Shl:
    case Opcode::Mov:
    case Opcode::Cvt:
      if (std::ranges::all_of(operation.sources,
                              [&](const Value& each) { return isRegular(each); }))
        unclamped_.insert(result);
      break;
    default: break;
    }
  }

  const WarpShapes& shapes_;
  const IndexFlow& flow_;
  std::set<Register> unclamped_;  ///< What is likely to be regular once the clamps have gone
  std::map<Register, bool> truths_;
};

/// Holds in the lanes in which the clamp yields the source that is expected.
Value emitInteriorTest(Emission& code, const Operation& operation, const Clamp& clamp) {
  if (operation.opcode() == Opcode::Selp)
    return clamp.yieldsFirst ? operation.sources[2]
                             : code.compute({Opcode::Not, Type::Pred}, {operation.sources[2]});
  const Modifier comparison = operation.opcode() == Opcode::Min ? Modifier::Le : Modifier::Ge;
  return code.compute(
      {Opcode::Setp, operation.type(), {comparison}},
      {clamp.yieldedBy(operation), clamp.yieldsFirst ? operation.b() : operation.a()});
}

/// Ends `head` with a test of all clamps in `body`, for which it repeats the body's pure operations
/// on new registers. Each clamp's sources assume that the earlier ones had no effect.
void branchOnClamps(Kernel& kernel, BasicBlock& head, const BasicBlock& body,
                    std::span<const Clamp> clamps) {
  std::map<Register, Value> repeated;
  Value isInterior = Value::constant(1, 1);
  for (size_t index = 0; !clamps.empty(); ++index) {
    Operation operation = body.operations[index];
    if (!operation.isPure() || operation.results.size() != 1) continue;
    for (Value& source : operation.sources)
      if (!source.isConstant && repeated.contains(source.reg())) source = repeated.at(source.reg());
    const Register result = operation.results[0];
    if (index == clamps.front().index) {
      Emission code(kernel, head.operations, operation.origin);
      const Value test = emitInteriorTest(code, operation, clamps.front());
      isInterior = isInterior.isConstant
                       ? test
                       : code.compute({Opcode::And, Type::Pred}, {isInterior, test});
      repeated.insert_or_assign(result, clamps.front().yieldedBy(operation));
      clamps = clamps.subspan(1);
    } else {
      operation.results[0] = kernel.newRegister(kernel.registerBits[result]);
      repeated.insert_or_assign(result, kernel.value(operation.results[0]));
      head.operations.push_back(std::move(operation));
    }
  }
  head.condition = Emission(kernel, head.operations, body.operations[0].origin)
                       .compute({Opcode::AllLanes, Type::Pred}, {isInterior});
}

/// Returns the basic block after the new code, unless the kernel has been left as it was.
std::optional<BlockId> tryBypassing(Kernel& kernel, const WarpShapes& shapes, BlockId id,
                                    std::vector<Clamp> clamps) {
  const Place start{id, clamps.front().index};
  std::set<Register> seeds;
  for (const Clamp& clamp : clamps)
    seeds.insert(kernel.blocks[id].operations[clamp.index].results[0]);
  const std::optional<Place> end = findRangeEnd(kernel, shapes.loops(), start, seeds);
  if (!end) return std::nullopt;
  std::erase_if(clamps,
                [&](const Clamp& each) { return end->block == id && each.index >= end->index; });
  for (Clamp& clamp : clamps) clamp.index -= start.index;

  Kernel changed = kernel;
  const BlockRange interior = isolateRange(changed, start, *end);
  const std::vector<analysis::UseCount> uses = analysis::countUses(changed);
  duplicateRange(changed, interior);
  BasicBlock& head = changed.blocks[id];
  BasicBlock& body = changed.blocks[interior.first];
  branchOnClamps(changed, head, body, clamps);
  head.taken = interior.first;
  head.next = interior.end;
  for (const Clamp& clamp : clamps) {
    Operation& operation = body.operations[clamp.index];
    operation = copyOperation(operation.results[0], clamp.yieldedBy(operation), operation.origin);
  }
  renameResults(changed, interior, uses);
  removeDeadCode(changed);  // Some repeated operations read registers that have no value yet
  splitRegisters(changed);
  removeDeadCode(changed);
  const BlockId after = 2 * interior.end - interior.first;
  if (WarpShapes(changed).irregularAccessesOutside(interior.end, after) >=
      shapes.irregularAccessesOutside(0, 0))
    return std::nullopt;
  kernel = std::move(changed);
  return after;
}

/// Returns the basic block from which to go on, or kExit.
BlockId bypassNextClamps(Kernel& kernel, BlockId from, unsigned& attempts) {
  const WarpShapes shapes(kernel);
  const IndexFlow flow(kernel);
  for (BlockId id = from; id < kernel.blocks.size(); ++id) {
    std::vector<Clamp> clamps = ClampFinder(shapes, flow).findIn(kernel.blocks[id]);
    if (clamps.empty()) continue;
    if (++attempts > kMaxBypassAttempts) break;
    if (const auto after = tryBypassing(kernel, shapes, id, std::move(clamps))) return *after;
  }
  return kExit;
}

}  // namespace

void bypassClamps(Kernel& kernel) {
  const auto hasClamp = [](const BasicBlock& block) {
    return std::ranges::any_of(block.operations, mayClamp);
  };
  if (!kernel.blockDim || std::ranges::none_of(kernel.blocks, hasClamp)) return;
  unsigned attempts = 0;
  for (BlockId from = 0; from != kExit;) from = bypassNextClamps(kernel, from, attempts);
}

}  // namespace ocelot::passes
