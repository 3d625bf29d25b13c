#include "ocelot/passes/code_ranges.h"

#include <map>
#include <numeric>

#include "ocelot/analysis/predecessors.h"

namespace ocelot::passes {
namespace {

using namespace kernel;

constexpr size_t kMaxRangeSize = 400;

bool canBeInRange(const Operation& operation, Value kept) {
  return operation.ignoresOtherLanes() &&
         (kept.isConstant || std::ranges::count(operation.results, kept.reg()) == 0);
}

/// Adds the operation's results if they depend on one of the registers. Returns whether it is an
/// access whose address does.
bool followDependence(const Operation& operation, std::set<Register>& dependent) {
  const auto depends = [&](const Value& value) {
    return !value.isConstant && dependent.contains(value.reg());
  };
  const bool isDependentAccess = operation.isAccess() && depends(operation.address());
  if (operation.isPure() ? std::ranges::any_of(operation.sources, depends)
                         : isDependentAccess && operation.opcode() == Opcode::Ld)
    dependent.insert(operation.results.begin(), operation.results.end());
  return isDependentAccess;
}

std::optional<Place> findLastDependentAccess(const Kernel& kernel, const analysis::Loops& loops,
                                             Place start, std::set<Register> dependent,
                                             Value kept) {
  const analysis::LoopId own = loops.innermostAt(start.block);
  const size_t limit = own != analysis::kNoLoop ? loops[own].latch : kernel.blocks.size();
  std::optional<Place> end;
  std::optional<Place> wanted;
  const auto predecessors = analysis::predecessorsOf(kernel);
  size_t size = 0;
  for (BlockId id = start.block; id < limit; ++id) {
    if (id != start.block && !predecessors[id].empty() && predecessors[id].front() < start.block)
      break;
    const auto& operations = kernel.blocks[id].operations;
    const analysis::LoopId inner = loops.outermostBetween(id, start.block);
    for (size_t index = id == start.block ? start.index : 0; index < operations.size(); ++index) {
      const Operation& operation = operations[index];
      if (!canBeInRange(operation, kept) || ++size > kMaxRangeSize) return end;
      if (!followDependence(operation, dependent)) continue;
      (inner == analysis::kNoLoop ? end : wanted) = Place{id, index + 1};
    }
    if (inner != analysis::kNoLoop && loops[inner].latch == id && std::exchange(wanted, {}))
      end = Place{id, 0};
  }
  return end;
}

/// Moves the rest of the basic block to a new one after it.
void splitBlockAt(Kernel& kernel, Place place) {
  BasicBlock& block = kernel.blocks[place.block];
  BasicBlock rest = block;
  rest.operations.erase(rest.operations.begin(), rest.operations.begin() + ptrdiff_t(place.index));
  block.operations.resize(place.index);
  block.jumpTo(BlockId(kernel.blocks.size()));
  insertBlocks(kernel, place.block + 1, {std::move(rest)});
}

/// Gives a new register to each one that the range writes, and that has further writers. `copies`
/// gets the operations that initialise them.
std::map<Register, Register> renameVariables(Kernel& kernel, BlockRange range,
                                             const std::vector<analysis::UseCount>& uses,
                                             std::vector<Operation>& copies) {
  std::map<Register, Register> renamed;
  for (BlockId id = range.first; id < range.end; ++id) {
    for (const Operation& operation : kernel.blocks[id].operations) {
      for (const Register old : operation.results) {
        if (uses[old].writes == 1 || renamed.contains(old)) continue;
        const Register fresh = renamed[old] = kernel.newRegister(kernel.registerBits[old]);
        copies.push_back(copyOperation(fresh, kernel.value(old), operation.origin));
      }
    }
  }
  return renamed;
}

}  // namespace

std::optional<Place> findRangeEnd(const Kernel& kernel, const analysis::Loops& loops, Place start,
                                  const std::set<Register>& seeds, Value kept) {
  const std::optional<Place> end = findLastDependentAccess(kernel, loops, start, seeds, kept);
  if (!end) return std::nullopt;
  // Code that only leads to the exit costs nothing to include, and its values then need no blends.
  const BasicBlock& block = kernel.blocks[end->block];
  const bool isLast =
      !block.isBranch() && block.next == kExit &&
      std::ranges::all_of(std::span(block.operations).subspan(end->index),
                          [&](const Operation& each) { return canBeInRange(each, kept); });
  return isLast ? Place{end->block, block.operations.size()} : end;
}

BlockRange isolateRange(Kernel& kernel, Place start, Place end) {
  if (end.index < kernel.blocks[end.block].operations.size()) splitBlockAt(kernel, end);
  splitBlockAt(kernel, start);
  return {start.block + 1, end.block + 2};
}

void duplicateRange(Kernel& kernel, BlockRange range) {
  const BlockId first = range.first;
  const BlockId end = range.end;
  std::vector copies(kernel.blocks.begin() + first, kernel.blocks.begin() + end);
  for (BasicBlock& copy : copies)
    BasicBlock::forEachSuccessor(copy, [&](BlockId& target) {
      if (target >= first && target < end) target += BlockId(kernel.blocks.size()) - first;
    });
  insertBlocks(kernel, end, std::move(copies));
}

void renameResults(Kernel& kernel, BlockRange range, const std::vector<analysis::UseCount>& uses) {
  std::vector<Operation> copies;
  std::map<Register, Register> renamed = renameVariables(kernel, range, uses, copies);
  const auto rename = [&](Value& value) {
    if (const auto found = renamed.find(value.reg()); !value.isConstant && found != renamed.end())
      value.payload = found->second;
  };
  for (BasicBlock& block : std::span(kernel.blocks).subspan(range.first, range.end - range.first)) {
    for (Operation operation : std::exchange(block.operations, {})) {
      std::ranges::for_each(operation.sources, rename);
      const size_t own = block.operations.size();
      block.operations.push_back(operation);
      for (size_t index = 0; index < operation.results.size(); ++index) {
        const Register old = operation.results[index];
        if (uses[old].writes == 1) renamed[old] = kernel.newRegister(kernel.registerBits[old]);
        const Register fresh = renamed.at(old);
        block.operations[own].results[index] = fresh;
        block.operations.push_back(copyOperation(old, kernel.value(fresh), operation.origin));
      }
    }
    rename(block.condition);
  }
  std::vector<Operation>& first = kernel.blocks[range.first].operations;
  first.insert(first.begin(), copies.begin(), copies.end());
}

void insertBlocks(Kernel& kernel, BlockId position, std::vector<BasicBlock> blocks) {
  std::vector<BlockId> order(kernel.blocks.size() + blocks.size());
  std::iota(order.begin(), order.end(), 0);
  std::rotate(order.begin() + position, order.begin() + std::ssize(kernel.blocks), order.end());
  std::ranges::move(blocks, std::back_inserter(kernel.blocks));
  kernel.reorderBlocks(order);
}

}  // namespace ocelot::passes
