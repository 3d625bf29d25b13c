#include "ocelot/passes/unroll_barrier_loops.h"

#include <set>

#include "ocelot/analysis/known_constants.h"
#include "ocelot/analysis/loops.h"
#include "ocelot/passes/propagate_copies.h"
#include "ocelot/passes/remove_dead_code.h"
#include "ocelot/passes/split_registers.h"

namespace ocelot::passes {
namespace {

using namespace kernel;
using analysis::KnownConstants;
using analysis::LoopId;
using analysis::Loops;

/// Enough to halve the largest thread block down to one.
constexpr unsigned kMaxBarrierIterations = 11;
constexpr size_t kMaxBarrierLoopSize = 48;

bool hasSideEntry(const Kernel& kernel, const Loops& loops) {
  bool found = false;
  for (BlockId id = 0; id < kernel.blocks.size(); ++id)
    BasicBlock::forEachSuccessor(kernel.blocks[id], [&](BlockId target) {
      const LoopId entered = loops.outermostBetween(target, id);
      found |= entered != analysis::kNoLoop && loops[entered].header != target;
    });
  return found;
}

std::set<LoopId> findSmallBarrierLoops(const Kernel& kernel, const Loops& loops) {
  std::set<LoopId> found;
  for (LoopId loop = 0; loop < loops.size(); ++loop) {
    size_t size = 0;
    bool hasBarrier = false;
    bool isInnermost = true;
    for (BlockId id = loops[loop].header; id < loops[loop].latch; ++id) {
      size += kernel.blocks[id].operations.size();
      hasBarrier |= kernel.blocks[id].isBarrier();
      isInnermost &= loops.innermostAt(id) == loop;
    }
    if (hasBarrier && isInnermost && size <= kMaxBarrierLoopSize) found.insert(loop);
  }
  return found;
}

/// One attempt to unroll some of a kernel's loops.
class BarrierLoopUnroller {
 public:
  BarrierLoopUnroller(const Kernel& kernel, const Loops& loops, const std::set<LoopId>& unrolled)
      : kernel_(kernel), loops_(loops), unrolled_(unrolled) {
    arrivals_.emplace(0, Arrivals{KnownConstants(kernel), {}});
  }

  /// Returns the loop that did not end, if there is one. Otherwise `copies` is complete.
  std::optional<LoopId> run() {
    unsigned iterations = 0;
    while (!arrivals_.empty()) {
      auto node = arrivals_.extract(arrivals_.begin());
      const LoopId loop = loops_.innermostAt(node.key());
      if (!unrolled_.contains(loop) || node.key() != loops_[loop].latch) {
        copy(node.key(), std::move(node.mapped()));
        if (!unrolled_.contains(loop)) iterations = 0;
      } else if (++iterations < kMaxBarrierIterations) {
        node.key() = loops_[loop].header;
        arrivals_.insert(std::move(node));
      } else {
        return loop;
      }
    }
    return std::nullopt;
  }

  std::vector<BasicBlock> copies;

 private:
  /// The edges that wait for the next copy of a basic block, and what is known on all of them.
  struct Arrivals {
    KnownConstants constants;
    std::vector<std::pair<BlockId, BlockId BasicBlock::*>> edges;
  };

  void copy(BlockId id, Arrivals arrived) {
    const auto own = BlockId(copies.size());
    for (const auto& [from, edge] : arrived.edges) copies[from].*edge = own;
    KnownConstants& constants = arrived.constants;
    const LoopId loop = loops_.innermostAt(id);
    if (loop != analysis::kNoLoop && loops_[loop].header == id && !unrolled_.contains(loop)) {
      headerCopies_[id] = own;
      for (BlockId member = id; member < loops_[loop].latch; ++member)
        for (const Operation& operation : kernel_.blocks[member].operations)
          constants.forget(operation.results);
    }
    BasicBlock& block = copies.emplace_back(kernel_.blocks[id]);
    for (Operation& operation : block.operations) constants.fold(operation);
    if (const analysis::Interval condition = constants.read(block.condition); condition.isExact())
      block.jumpTo(condition.mayBe(true) ? block.taken : block.next);
    if (block.next < id) {
      block.next = headerCopies_.at(block.next);
      return;
    }
    for (const auto edge : {&BasicBlock::next, &BasicBlock::taken}) {
      if (block.*edge == kExit) continue;
      Arrivals& target = arrivals_.try_emplace(block.*edge, Arrivals{constants, {}}).first->second;
      target.constants.meet(constants);
      target.edges.emplace_back(own, edge);
    }
  }

  const Kernel& kernel_;
  const Loops& loops_;
  const std::set<LoopId>& unrolled_;
  std::map<BlockId, Arrivals> arrivals_;
  std::map<BlockId, BlockId> headerCopies_;
};

}  // namespace

void unrollBarrierLoops(Kernel& kernel) {
  if (!kernel.blockDim) return;
  const Loops loops(kernel);
  std::set<LoopId> unrolled = findSmallBarrierLoops(kernel, loops);
  if (unrolled.empty() || hasSideEntry(kernel, loops)) return;
  while (!unrolled.empty()) {
    BarrierLoopUnroller unroller(kernel, loops, unrolled);
    if (const std::optional<LoopId> endless = unroller.run()) {
      unrolled.erase(*endless);
      continue;
    }
    kernel.blocks = std::move(unroller.copies);
    splitRegisters(kernel);
    propagateCopies(kernel);
    return removeDeadCode(kernel);
  }
}

}  // namespace ocelot::passes
