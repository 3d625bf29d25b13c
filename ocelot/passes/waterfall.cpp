#include "ocelot/passes/waterfall.h"

#include "ocelot/passes/emission.h"

namespace ocelot::passes {

using namespace kernel;

analysis::Loop buildWaterfall(Kernel& kernel, const Waterfall& waterfall) {
  const BlockId before = waterfall.start.block;
  const auto [first, end] = isolateRange(kernel, waterfall.start, waterfall.end);
  const std::vector<analysis::UseCount> uses = analysis::countUses(kernel);
  if (!waterfall.isWorthwhile.isConstant) duplicateRange(kernel, {first, end});
  renameResults(kernel, {first, end}, uses);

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
