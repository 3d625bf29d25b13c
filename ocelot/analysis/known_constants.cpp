#include "ocelot/analysis/known_constants.h"

#include "ocelot/analysis/use_counts.h"

namespace ocelot::analysis {

using namespace kernel;

KnownConstants::KnownConstants(const Kernel& kernel) : kernel_(&kernel) {
  const std::vector<UseCount> counts = countUses(kernel);
  for (const BasicBlock& block : kernel.blocks)
    for (const Operation& operation : block.operations)
      if (operation.opcode() == Opcode::Mov && counts[operation.results[0]].writes == 1)
        execute(operation);
}

Interval KnownConstants::read(const Value& value) const {
  if (value.isConstant) return Interval::exactly(value.payload, value.bits);
  const auto found = values_.find(value.reg());
  return found != values_.end() ? found->second : Interval::anything(value.bits);
}

std::optional<Interval> KnownConstants::resultOf(const Operation& operation) const {
  if (operation.opcode() == Opcode::ReadSpecial && kernel_->blockDim)
    for (unsigned axis = 0; axis < 3; ++axis)
      if (Input(operation.input().payload) == alongAxis(Input::BlockSizeX, axis))
        return Interval::exactly((*kernel_->blockDim)[axis], 32);
  if (!hasIntervalRule(operation)) return std::nullopt;
  std::vector<Interval> sources;
  for (const Value& source : operation.sources) sources.push_back(read(source));
  return evaluate(operation, sources, kernel_->registerBits[operation.results[0]]);
}

void KnownConstants::execute(const Operation& operation) {
  const std::optional<Interval> result = resultOf(operation);
  forget(operation.results);
  if (result && result->isExact()) values_.emplace(operation.results[0], *result);
}

void KnownConstants::fold(Operation& operation) {
  execute(operation);
  if (operation.results.size() != 1) return;
  const Register reg = operation.results[0];
  if (const Interval result = read(kernel_->value(reg)); result.isExact())
    operation = copyOperation(reg, Value::constant(result.first, result.bits), operation.origin);
}

void KnownConstants::forget(std::span<const Register> registers) {
  for (const Register reg : registers) values_.erase(reg);
}

void KnownConstants::meet(const KnownConstants& other) {
  std::erase_if(values_, [&](const auto& own) {
    return other.read(kernel_->value(own.first)) != own.second;
  });
}

}  // namespace ocelot::analysis
