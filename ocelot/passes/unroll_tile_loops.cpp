#include "ocelot/passes/unroll_tile_loops.h"

#include "ocelot/analysis/known_constants.h"
#include "ocelot/analysis/predecessors.h"
#include "ocelot/analysis/register_tiles.h"

namespace ocelot::passes {
namespace {

using namespace kernel;
using analysis::Interval;
using analysis::KnownConstants;

/// In operations other than copies. split-long-blocks would cut a longer basic block.
constexpr size_t kMaxUnrolledSize = 950;
constexpr size_t kMinProductsInLoop = 8;
constexpr size_t kMaxCountedIterations = 128;

/// 0 if the number is not constant, or too large.
size_t countIterations(const BasicBlock& before, const BasicBlock& loop, bool repeatsIfTrue,
                       KnownConstants constants) {
  for (const Operation& operation : before.operations) constants.execute(operation);
  for (size_t count = 1; count <= kMaxCountedIterations; ++count) {
    for (const Operation& operation : loop.operations) constants.execute(operation);
    const Interval condition = constants.read(loop.condition);
    if (!condition.isExact()) break;
    if (!condition.mayBe(repeatsIfTrue)) return count;
  }
  return 0;
}

void unroll(BasicBlock& loop, size_t iterations, BlockId exit) {
  const std::vector<Operation> body = loop.operations;
  const auto size = size_t(std::ranges::count_if(
      body, [](const Operation& each) { return each.opcode() != Opcode::Mov; }));
  size_t copies = std::min(iterations, kMaxUnrolledSize / size);
  if (copies == 0) return;
  while (iterations % copies != 0) --copies;
  for (size_t copy = 1; copy < copies; ++copy)
    std::ranges::copy(body, std::back_inserter(loop.operations));
  if (copies == iterations) loop.jumpTo(exit);
}

}  // namespace

void unrollTileLoops(Kernel& kernel) {
  const auto predecessors = analysis::predecessorsOf(kernel);
  std::optional<KnownConstants> constants;
  for (BlockId id = 1; id < kernel.blocks.size(); ++id) {
    BasicBlock& loop = kernel.blocks[id];
    std::vector<BlockId> entries = predecessors[id];
    if (std::erase(entries, id) != 1 || entries.size() != 1 || !loop.isBranch() ||
        loop.waitsForWarp() || !analysis::isRegisterTile(loop.operations, kMinProductsInLoop))
      continue;
    if (!constants) constants.emplace(kernel);
    const bool repeatsIfTrue = loop.taken == id;
    unroll(loop, countIterations(kernel.blocks[entries[0]], loop, repeatsIfTrue, *constants),
           repeatsIfTrue ? loop.next : loop.taken);
  }
}

}  // namespace ocelot::passes
