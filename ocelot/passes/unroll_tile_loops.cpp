#include "ocelot/passes/unroll_tile_loops.h"

#include <map>

#include "ocelot/analysis/intervals.h"
#include "ocelot/analysis/predecessors.h"
#include "ocelot/analysis/register_tiles.h"
#include "ocelot/analysis/use_counts.h"

namespace ocelot::passes {
namespace {

using namespace kernel;
using analysis::Interval;

/// In operations other than copies. split-long-blocks would cut a longer basic block.
constexpr size_t kMaxUnrolledSize = 950;
constexpr size_t kMinProductsInLoop = 8;
constexpr size_t kMaxCountedIterations = 128;

/// The registers whose values are known, at some point of an execution.
class KnownConstants {
 public:
  /// Starts with the registers that never have another value.
  explicit KnownConstants(const Kernel& kernel) : kernel_(kernel) {
    const std::vector<analysis::UseCount> counts = analysis::countUses(kernel);
    for (const BasicBlock& block : kernel.blocks)
      for (const Operation& operation : block.operations)
        if (operation.opcode() == Opcode::Mov && counts[operation.results[0]].writes == 1)
          execute(operation);
  }

  Interval read(const Value& value) const {
    if (value.isConstant) return Interval::exactly(value.payload, value.bits);
    const auto found = values_.find(value.reg());
    return found != values_.end() ? found->second : Interval::anything(value.bits);
  }

  void execute(const Operation& operation) {
    std::optional<Interval> result;
    if (analysis::hasIntervalRule(operation)) {
      std::vector<Interval> sources;
      for (const Value& source : operation.sources) sources.push_back(read(source));
      result = evaluate(operation, sources, kernel_.registerBits[operation.results[0]]);
    }
    for (const Register reg : operation.results) values_.erase(reg);
    if (result && result->isExact()) values_.emplace(operation.results[0], *result);
  }

 private:
  const Kernel& kernel_;
  std::map<Register, Interval> values_;
};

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
