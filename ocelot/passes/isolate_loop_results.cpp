#include "ocelot/passes/isolate_loop_results.h"

#include <numeric>
#include <set>

#include "ocelot/analysis/liveness.h"
#include "ocelot/analysis/loops.h"
#include "ocelot/analysis/register_tiles.h"

namespace ocelot::passes {
namespace {

using namespace kernel;
using analysis::kNoLoop;
using analysis::LoopId;

constexpr ptrdiff_t kManySums = 8;

class LoopResultIsolation {
 public:
  explicit LoopResultIsolation(Kernel& kernel)
      : kernel_(kernel),
        loops_(kernel),
        liveness_(kernel),
        writtenIn_(kernel.registerBits.size()),
        isSum_(writtenIn_.size()),
        results_(loops_.size()),
        hasBarrier_(loops_.size()) {
    for (BlockId id = 0; id < kernel.blocks.size(); ++id) {
      sortKeys_.push_back(3 * id + 1);
      for (const Operation& operation : kernel.blocks[id].operations) {
        for (const Register result : operation.results) {
          writtenIn_[result].push_back(id);
          if (analysis::addsProduct(operation) || isMatrixOpcode(operation.opcode()))
            isSum_[result] = true;
        }
      }
      if (!kernel.blocks[id].isBarrier()) continue;
      for (LoopId loop = loops_.innermostAt(id); loop != kNoLoop; loop = loops_[loop].parent)
        hasBarrier_[loop] = true;
    }
  }

  void run() {
    std::vector<Edge> edges;
    for (BlockId id = 0; id < kernel_.blocks.size(); ++id) {
      const BasicBlock& block = kernel_.blocks[id];
      if (block.next != kExit) edges.push_back({id, &BasicBlock::next, block.next, id});
      if (block.isBranch() && block.taken != kExit)
        edges.push_back({id, &BasicBlock::taken, block.taken, id});
    }
    for (Edge& edge : edges) copyOnExit(edge);
    for (Edge& edge : edges) copyOnEntry(edge);

    std::vector<BlockId> order(sortKeys_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [this](BlockId id) { return sortKeys_[id]; });
    kernel_.reorderBlocks(order);
  }

 private:
  struct Edge {
    BlockId from;
    BlockId BasicBlock::* field;
    BlockId to;
    BlockId lastBlock;  ///< `from`, or the block that has been put on the edge
  };

  bool isWrittenIn(Register reg, const analysis::Loop& loop) const {
    const auto first = std::ranges::lower_bound(writtenIn_[reg], loop.header);
    return first != writtenIn_[reg].end() && *first <= loop.latch;
  }

  void putOnEdge(Edge& edge, std::vector<Operation> operations, uint32_t sortKey) {
    if (operations.empty()) return;
    const auto added = BlockId(kernel_.blocks.size());
    kernel_.blocks.push_back({.operations = std::move(operations), .next = edge.to});
    sortKeys_.push_back(sortKey);
    kernel_.blocks[std::exchange(edge.lastBlock, added)].*
        std::exchange(edge.field, &BasicBlock::next) = added;
  }

  void copyOnExit(Edge& edge) {
    const LoopId left = loops_.outermostBetween(edge.from, edge.to);
    if (left == kNoLoop || hasBarrier_[left]) return;
    auto& operations = kernel_.blocks[edge.from].operations;
    const uint32_t origin = operations.empty() ? 0 : operations.back().origin;
    std::vector<Register> leaving;
    std::ranges::copy_if(liveness_.at(edge.to), std::back_inserter(leaving),
                         [&](Register reg) { return isWrittenIn(reg, loops_[left]); });
    const auto isSum = [this](Register reg) { return isSum_[reg]; };
    if (std::ranges::count_if(leaving, isSum) >= kManySums) std::erase_if(leaving, isSum);
    std::vector<Operation> restores;
    for (const Register reg : leaving) {
      const Register copy = kernel_.newRegister(kernel_.registerBits[reg]);
      operations.push_back(copyOperation(copy, kernel_.value(reg), origin));
      restores.push_back(copyOperation(reg, kernel_.value(copy), origin));
      results_[left].insert(reg);
    }
    putOnEdge(edge, std::move(restores), 3 * loops_[left].latch + 2);
  }

  /// Copies each loop result to itself on the way in. That starts a new web, in case the register
  /// also reaches its later uses by a path around the loop.
  void copyOnEntry(Edge& edge) {
    const LoopId entered = loops_.outermostBetween(edge.to, edge.from);
    if (entered == kNoLoop) return;
    std::vector<Operation> copies;
    for (const Register reg : results_[entered])
      if (liveness_.isLive(reg, edge.to))
        copies.push_back(copyOperation(reg, kernel_.value(reg), 0));
    putOnEdge(edge, std::move(copies), 3 * loops_[entered].header);
  }

  Kernel& kernel_;
  analysis::Loops loops_;
  analysis::Liveness liveness_;
  std::vector<std::vector<BlockId>> writtenIn_;
  std::vector<bool> isSum_;  ///< Whether a product is added to it
  std::vector<std::set<Register>> results_;
  std::vector<bool> hasBarrier_;
  /// Gives the final order of the blocks. Original block n has the key 3n + 1, which leaves room
  /// for a new block before it and one after it.
  std::vector<uint32_t> sortKeys_;
};

}  // namespace

void isolateLoopResults(Kernel& kernel) { LoopResultIsolation(kernel).run(); }

}  // namespace ocelot::passes
