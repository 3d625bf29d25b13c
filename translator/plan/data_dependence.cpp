#include "translator/plan/data_dependence.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace ocelot::translator {

using namespace kernel;

namespace {

/// How much a value changes from one iteration of a loop to the next.
enum class Step : uint8_t { None, Short, Long };

bool mayBeLong(const Value& step, const analysis::Divergence& divergence) {
  constexpr int64_t kShortestLongStep = 1024;
  const std::optional<uint64_t> known =
      step.isConstant ? step.payload : divergence.shapeOf(step.reg()).plain().knownValue();
  return !known || std::abs(extend(*known, step.bits, true)) >= kShortestLongStep;
}

}  // namespace

DataDependence::DataDependence(const Kernel& kernel, const analysis::Divergence& divergence)
    : kernel_(kernel), facts_(kernel.registerBits.size()) {
  for (BlockId id = 0; id < kernel.blocks.size(); ++id)
    for (const Operation& operation : kernel.blocks[id].operations)
      for (const Register result : operation.results)
        facts_[result] = {&operation, facts_[result].definitionCount + 1, id};
  for (bool changed = true; std::exchange(changed, false);) {
    for (const BasicBlock& block : kernel.blocks) {
      for (const Operation& operation : block.operations) {
        for (const Register result : operation.results) {
          Dependencies& known = facts_[result].dependencies;
          const Dependencies found = dependenciesOf(operation, divergence);
          changed |= (found & ~known) != 0;
          known |= found;
        }
      }
    }
  }
}

DataDependence::Dependencies DataDependence::dependenciesOf(Input input) {
  if (input <= Input::ThreadIndex) return kThreadIndex;
  if (input >= Input::BlockSizeX && input <= Input::BlockSizeZ) return kBlockDim;
  return input >= Input::GridSizeX && input <= Input::OriginalGridSizeZ ? kGridDim : 0;
}

DataDependence::Dependencies DataDependence::dependenciesOf(
    const Operation& operation, const analysis::Divergence& divergence) const {
  if (operation.opcode() == Opcode::ReadSpecial)
    return dependenciesOf(Input(operation.input().payload));
  constexpr unsigned kMinTileBits = 10;
  const analysis::Shape& shape = divergence.shapeOf(operation.results[0]);
  const bool isVarying = shape.isVarying();
  if (!operation.isPure() && !isVarying) return 0;
  if (operation.opcode() == Opcode::Ld && isProbablyUniform(operation.address())) return kQuotient;
  if (!operation.isPure()) return kScattered;
  const bool isTiles =
      shape.isUniform() && !shape.main.isKnown() && shape.main.trailingZeros() >= kMinTileBits;
  Dependencies dependencies = isTiles ? kTiles : 0;
  bool hasLaneNumber = false;
  for (const Value& source : operation.sources) {
    if (source.isConstant) continue;
    dependencies |= Dependencies(facts_[source.reg()].dependencies & ~kTiles);
    const analysis::Pattern pattern = divergence.shapeOf(source.reg()).plain();
    hasLaneNumber |= !pattern.isVarying() && pattern.delta(1) != 0;
  }
  if (hasLaneNumber) dependencies |= kColumn;
  if (shape.isUniform()) dependencies &= Dependencies(~kColumn);
  if (isVarying && operation.opcode() == Opcode::Cvt && isInteger(operation.type()) &&
      isFloat(operation.type(1)))
    dependencies |= kRounded;
  // The high half of a product is a division by multiplication.
  if (operation.opcode() == Opcode::Div || operation.opcode() == Opcode::Rem ||
      (operation.opcode() == Opcode::Mul && operation.has(Modifier::Hi))) {
    if (operation.opcode() != Opcode::Rem) dependencies &= Dependencies(~kColumn);
    return isVarying ? dependencies | kQuotient : dependencies;
  }
  return operation.opcode() == Opcode::Mul && isVarying && hasLaneNumber
             ? dependencies | kScattered | kStrided
             : dependencies;
}

const Operation* DataDependence::uniqueDefinitionOf(const Value& value) const {
  return !value.isConstant && facts_[value.reg()].definitionCount == 1
             ? facts_[value.reg()].lastDefinition
             : nullptr;
}

uint64_t DataDependence::commonStrideOf(const Value& value, const analysis::Divergence& divergence,
                                        unsigned depth) const {
  constexpr unsigned kMaxDepth = 6;
  if (value.isConstant || divergence.shapeOf(value.reg()).isUniform()) return 0;
  const Operation* definition = uniqueDefinitionOf(value);
  if (definition == nullptr || depth == kMaxDepth || !definition->isPure() ||
      !std::ranges::all_of(definition->mnemonic.types(), ptx::isInteger))
    return 1;
  const auto strideOf = [&](const Value& source) {
    return commonStrideOf(source, divergence, depth + 1);
  };
  const auto scaledBy = [&](uint64_t factor) {
    return factor != 0 && factor <= UINT16_MAX
               ? factor * std::clamp<uint64_t>(strideOf(definition->a()), 1, UINT32_MAX)
               : 1;
  };
  switch (definition->opcode()) {
  case Opcode::Mov:
  case Opcode::Cvt: return strideOf(definition->a());
  case Opcode::Add:
  case Opcode::Sub: return std::gcd(strideOf(definition->a()), strideOf(definition->b()));
  case Opcode::Mul:
    return definition->b().isConstant && !definition->has(Modifier::Hi)
               ? scaledBy(definition->b().payload)
               : 1;
  case Opcode::Shl:
    return definition->b().isConstant ? scaledBy(uint64_t{1} << definition->b().payload % 64) : 1;
  default: return 1;
  }
}

bool DataDependence::variesIn(const analysis::Loop& loop, const Value& value) const {
  return !value.isConstant && facts_[value.reg()].lastDefinedIn >= loop.header;
}

const Value* DataDependence::invariantOperandOf(const Operation& operation,
                                                const analysis::Loop& loop) const {
  if (variesIn(loop, operation.a()) == variesIn(loop, operation.b())) return nullptr;
  return variesIn(loop, operation.a()) ? &operation.b() : &operation.a();
}

// A register with several definitions is taken to be carried around the loop.
const Value* DataDependence::inductionStepOf(const Operation& operation,
                                             const analysis::Loop& loop) const {
  return operation.opcode() == Opcode::Add && facts_[operation.results[0]].definitionCount > 1
             ? invariantOperandOf(operation, loop)
             : nullptr;
}

unsigned DataDependence::countRowsOf(const analysis::Loop& loop, Opcode access,
                                     const analysis::Divergence& divergence) const {
  std::vector<const Operation*> body;
  for (BlockId id = loop.header; id < loop.latch; ++id)
    for (const Operation& operation : kernel_.blocks[id].operations) body.push_back(&operation);
  std::map<Register, Step> steps;
  const auto stepOf = [&](const Value& value) {
    return value.isConstant ? Step::None : steps[value.reg()];
  };
  const auto propagate = [&](const Operation* operation) {
    if (!operation->isPure() || operation->results.empty()) return;
    Step& step = steps[operation->results[0]];
    for (const Value& source : operation->sources) step = std::max(step, stepOf(source));
    const Value* amount = operation->opcode() == Opcode::Mul && step != Step::None
                              ? invariantOperandOf(*operation, loop)
                              : inductionStepOf(*operation, loop);
    if (amount != nullptr)
      step = std::max(step, mayBeLong(*amount, divergence) ? Step::Long : Step::Short);
  };
  // The first round finds the induction variables, and the second what is computed from them.
  std::ranges::for_each(body, propagate);
  std::ranges::for_each(body, propagate);
  return unsigned(std::ranges::count_if(body, [&](const Operation* each) {
    return each->opcode() == access && !each->isSharedOrLocal() &&
           stepOf(each->address()) == Step::Long && !isScattered(each->address()) &&
           !divergence.shapeOf(each->address().reg()).isUniform();
  }));
}

bool DataDependence::stridesOverBlock(const analysis::Loop& loop) const {
  const auto endsByIndex = [&](const BasicBlock& block) {
    return std::max(block.taken, block.next) > loop.latch &&
           dependsOn(block.condition, kThreadIndex) && !isScattered(block.condition);
  };
  return hasStepFrom(loop, kBlockDim) ||
         std::any_of(&kernel_.blocks[loop.header], &kernel_.blocks[loop.latch], endsByIndex);
}

bool DataDependence::hasStepFrom(const analysis::Loop& loop, Dependencies dependency) const {
  const auto isInductionStep = [&](const Operation& operation) {
    const Value* step = inductionStepOf(operation, loop);
    return step != nullptr && dependsOn(*step, dependency);
  };
  return std::any_of(&kernel_.blocks[loop.header], &kernel_.blocks[loop.latch],
                     [&](const BasicBlock& block) {
                       return std::ranges::any_of(block.operations, isInductionStep);
                     });
}

}  // namespace ocelot::translator
