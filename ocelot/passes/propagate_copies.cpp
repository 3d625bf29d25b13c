#include "ocelot/passes/propagate_copies.h"

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "ocelot/analysis/intervals.h"
#include "ocelot/analysis/use_counts.h"

namespace ocelot::passes {
namespace {

using namespace kernel;

/// Makes an integer operation on constants a copy of its result.
void fold(const Kernel& kernel, Operation& operation) {
  if (operation.opcode() == Opcode::Mov || !analysis::hasIntervalRule(operation) ||
      !std::ranges::all_of(operation.sources, &Value::isConstant))
    return;
  std::vector<analysis::Interval> sources;
  for (const Value& source : operation.sources)
    sources.push_back(analysis::Interval::exactly(source.payload, source.bits));
  const Register reg = operation.results[0];
  if (const auto result = evaluate(operation, sources, kernel.registerBits[reg]); result.isExact())
    operation = copyOperation(reg, Value::constant(result.first, result.bits), operation.origin);
}

/// Replaces reads of copies of constants, from each copy to its register's next write. Doing so for
/// copies of registers would keep coalesce-copies from removing them.
void propagateConstantsWithin(const Kernel& kernel, BasicBlock& block) {
  std::unordered_map<Register, Value> copies;
  for (Operation& operation : block.operations) {
    for (Value& source : operation.sources)
      if (const auto copy = source.isConstant ? copies.end() : copies.find(source.reg());
          copy != copies.end())
        source = copy->second;
    fold(kernel, operation);
    for (const Register result : operation.results) copies.erase(result);
    if (operation.opcode() == Opcode::Mov && operation.a().isConstant)
      copies.emplace(operation.results[0], operation.a());
  }
}

}  // namespace

void propagateCopies(Kernel& kernel) {
  for (BasicBlock& block : kernel.blocks) propagateConstantsWithin(kernel, block);
  const std::vector<analysis::UseCount> counts = analysis::countUses(kernel);
  const auto hasOneValue = [&](const Value& value) {
    return value.isConstant || counts[value.reg()].writes == 1;
  };
  std::vector<std::optional<Value>> original(counts.size());
  for (const BasicBlock& block : kernel.blocks)
    for (const Operation& operation : block.operations)
      if (operation.opcode() == Opcode::Mov && hasOneValue(kernel.value(operation.results[0])) &&
          hasOneValue(operation.a()))
        original[operation.results[0]] = operation.a();

  const auto replace = [&](Value& value) {
    while (!value.isConstant && original[value.reg()])
      value = original[value.reg()].value_or(value);
  };
  for (BasicBlock& block : kernel.blocks) {
    for (Operation& operation : block.operations) std::ranges::for_each(operation.sources, replace);
    replace(block.condition);
    if (!block.isBranch()) block.jumpTo(block.condition.payload != 0 ? block.taken : block.next);
  }
}

}  // namespace ocelot::passes
