#include "ocelot/passes/waterfall.h"

#include <map>
#include <numeric>

#include "ocelot/analysis/use_counts.h"
#include "ocelot/passes/emission.h"

namespace ocelot::passes {
namespace {

using namespace kernel;

/// Puts basic blocks before `position`. Their edges, like all others, are in the old numbering, in
/// which they follow the last basic block.
void insertBlocks(Kernel& kernel, BlockId position, std::vector<BasicBlock> blocks) {
  std::vector<BlockId> order(kernel.blocks.size() + blocks.size());
  std::iota(order.begin(), order.end(), 0);
  std::rotate(order.begin() + position, order.begin() + std::ssize(kernel.blocks), order.end());
  std::ranges::move(blocks, std::back_inserter(kernel.blocks));
  kernel.reorderBlocks(order);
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

/// Copies the basic blocks from `first` up to `end`, so that the copy starts at `end`.
void duplicateBlocks(Kernel& kernel, BlockId first, BlockId end) {
  std::vector copies(kernel.blocks.begin() + first, kernel.blocks.begin() + end);
  for (BasicBlock& copy : copies)
    BasicBlock::forEachSuccessor(copy, [&](BlockId& target) {
      if (target >= first && target < end) target += BlockId(kernel.blocks.size()) - first;
    });
  insertBlocks(kernel, end, std::move(copies));
}

/// A register that lanes still need after the loop is varying, even inside it. So the basic blocks
/// from `first` up to `end` get new registers for the values that only they define, and copy them
/// to the old ones.
void renameResults(Kernel& kernel, BlockId first, BlockId end,
                   const std::vector<analysis::UseCount>& uses) {
  std::map<Register, Register> renamed;
  const auto rename = [&](Value& value) {
    if (const auto found = renamed.find(value.reg()); !value.isConstant && found != renamed.end())
      value.payload = found->second;
  };
  for (BasicBlock& block : std::span(kernel.blocks).subspan(first, end - first)) {
    for (Operation operation : std::exchange(block.operations, {})) {
      std::ranges::for_each(operation.sources, rename);
      const size_t own = block.operations.size();
      block.operations.push_back(operation);
      for (size_t index = 0; index < operation.results.size(); ++index) {
        const Register old = operation.results[index];
        if (uses[old].writes != 1) continue;
        const Register fresh = renamed[old] = kernel.newRegister(kernel.registerBits[old]);
        block.operations[own].results[index] = fresh;
        block.operations.push_back(copyOperation(old, kernel.value(fresh), operation.origin));
      }
    }
    rename(block.condition);
  }
}

}  // namespace

analysis::Loop buildWaterfall(Kernel& kernel, const Waterfall& waterfall) {
  const BlockId before = waterfall.start.block;
  const bool endsInBlock =
      waterfall.end.index < kernel.blocks[waterfall.end.block].operations.size();
  if (endsInBlock) splitBlockAt(kernel, waterfall.end);
  splitBlockAt(kernel, waterfall.start);
  const BlockId first = before + 1;
  const BlockId end = waterfall.end.block + 2;
  const std::vector<analysis::UseCount> uses = analysis::countUses(kernel);
  if (!waterfall.isWorthwhile.isConstant) duplicateBlocks(kernel, first, end);
  renameResults(kernel, first, end, uses);

  BasicBlock header;
  Emission code(kernel, header.operations, waterfall.origin);
  const Value uniform =
      code.compute({Opcode::ReadFirstLane, plainType(waterfall.value.bits)}, {waterfall.value});
  header.condition = code.compare(Modifier::Eq, waterfall.value, uniform);
  for (BlockId id = first; id < end; ++id)
    for (Operation& operation : kernel.blocks[id].operations)
      std::ranges::replace(operation.sources, waterfall.value, uniform);

  insertBlocks(kernel, end, {{}});
  header.taken = first;
  header.next = end;
  insertBlocks(kernel, first, {std::move(header)});
  const analysis::Loop loop{first, end + 1};
  kernel.blocks[loop.latch].next = kernel.blocks[before].next = loop.header;
  if (!waterfall.isWorthwhile.isConstant) {
    kernel.blocks[before].condition = waterfall.isWorthwhile;
    kernel.blocks[before].taken = std::exchange(kernel.blocks[before].next, loop.latch + 1);
  }
  return loop;
}

}  // namespace ocelot::passes
