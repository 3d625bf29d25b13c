#include "ocelot/analysis/row_lengths.h"

#include "ocelot/analysis/fixed_loads.h"

namespace ocelot::analysis {
namespace {

using namespace kernel;

bool readsInput(const Operation& operation, Input input) {
  return operation.opcode() == Opcode::ReadSpecial && Input(operation.input().payload) == input;
}

/// Marks the registers that pure operations compute from the thread's index.
std::vector<bool> findThreadDependent(const Kernel& kernel) {
  std::vector<bool> isDependent(kernel.registerBits.size());
  const auto depends = [&](const Operation& operation) {
    return readsInput(operation, Input::ThreadX) || readsInput(operation, Input::ThreadIndex) ||
           std::ranges::any_of(operation.sources, [&](const Value& source) {
             return !source.isConstant && isDependent[source.reg()];
           });
  };
  for (bool changed = true; std::exchange(changed, false);)
    for (const BasicBlock& block : kernel.blocks)
      for (const Operation& operation : block.operations)
        if (operation.isPure() && !isDependent[operation.results[0]] && depends(operation))
          isDependent[operation.results[0]] = changed = true;
  return isDependent;
}

/// The conditions of the branches that leave a loop, and depend on the thread's index.
std::vector<Register> findExitConditions(const Kernel& kernel, const Loops& loops) {
  const std::vector<bool> isThreadDependent = findThreadDependent(kernel);
  std::vector<Register> conditions;
  for (BlockId id = 0; id < kernel.blocks.size(); ++id) {
    const BasicBlock& block = kernel.blocks[id];
    if (block.isBranch() && isThreadDependent[block.condition.reg()] &&
        loops.outermostBetween(id, std::max(block.taken, block.next)) != kNoLoop)
      conditions.push_back(block.condition.reg());
  }
  return conditions;
}

}  // namespace

std::vector<ArgumentRegister> findRowLengths(const Kernel& kernel, const Loops& loops) {
  if (loops.size() == 0) return {};
  const FixedLoads loads(kernel);
  std::vector<ArgumentRegister> found;
  std::vector<bool> isVisited(kernel.registerBits.size());
  for (std::vector<Register> worklist = findExitConditions(kernel, loops); !worklist.empty();) {
    const Register reg = worklist.back();
    worklist.pop_back();
    if (isVisited[reg]) continue;
    isVisited[reg] = true;
    if (const auto place = loads.placeOf(kernel.value(reg));
        place && place->base == Input::ParameterBase)
      found.push_back({reg, {place->offset, place->size}});
    for (const Operation* writer : loads.writersOf(reg))
      for (const Value& source : writer->sources)
        if (writer->isPure() && !source.isConstant) worklist.push_back(source.reg());
  }
  return found;
}

}  // namespace ocelot::analysis
