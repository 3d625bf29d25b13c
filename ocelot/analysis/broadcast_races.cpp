#include "ocelot/analysis/broadcast_races.h"

#include "ocelot/analysis/dominators.h"
#include "ocelot/analysis/fixed_loads.h"
#include "ocelot/analysis/loops.h"

namespace ocelot::analysis {
namespace {

using namespace kernel;

constexpr unsigned kMaxDepth = 6;

bool isOnGlobal(const Operation& operation, Opcode opcode) {
  return operation.opcode() == opcode &&
         (operation.space == Space::Global || operation.space == Space::Generic);
}

int64_t sizeOf(const Operation& access) {
  const size_t elements =
      access.opcode() == Opcode::Ld ? access.results.size() : access.sources.size() - 1;
  return int64_t(elements * bytesOf(access.type()));
}

class BroadcastRaces {
 public:
  explicit BroadcastRaces(const Kernel& kernel)
      : kernel_(kernel),
        writers_(kernel),
        loops_(kernel),
        dominators_(kernel),
        isCommon_(kernel.registerBits.size()) {
    for (const BasicBlock& block : kernel.blocks)
      for (const Operation& operation : block.operations)
        for (const Register result : operation.results)
          isCommon_[result] = writers_.writersOf(result).size() == 1 && givesCommonValue(operation);
  }

  std::set<BlockId> findTests() const {
    std::set<BlockId> tests;
    for (BlockId id = 0; id < kernel_.blocks.size(); ++id) {
      for (const Operation& store : kernel_.blocks[id].operations) {
        const bool writes = isOnGlobal(store, Opcode::St) || isOnGlobal(store, Opcode::Atom);
        if (!writes || !isCommon(store.address())) continue;
        const BlockId test = outermostTestBefore(id);
        if (test != kExit && loops_.innermostAt(test) == kNoLoop && isLoadedByAll(store, id, test))
          tests.insert(test);
      }
    }
    return tests;
  }

 private:
  /// Whether the value is the same in all threads of a thread block.
  bool isCommon(const Value& value) const { return value.isConstant || isCommon_[value.reg()]; }

  bool givesCommonValue(const Operation& operation) const {
    if (operation.opcode() == Opcode::ReadSpecial) {
      const auto input = Input(operation.input().payload);
      return (input >= Input::BlockSizeX && input <= Input::GridSizeZ) ||
             (input >= Input::ParameterBase && input <= Input::ManagedBase);
    }
    const bool isLoad = operation.opcode() == Opcode::Ld && operation.space != Space::Local;
    return (isLoad || operation.isPure()) &&
           std::ranges::all_of(operation.sources,
                               [this](const Value& source) { return isCommon(source); });
  }

  /// Whether the predicate has this truth in only one thread, as `threadIdx.x == 0 && n > 0` does.
  bool singlesOutThread(const Value& predicate, bool truth, unsigned depth = 0) const {
    const Operation* test = writers_.onlyWriterOf(predicate);
    if (test == nullptr || depth == kMaxDepth) return false;
    const Opcode opcode = test->opcode();
    if (opcode == Opcode::Setp)
      return test->has(truth ? Modifier::Eq : Modifier::Ne) &&
             isCommon(test->a()) != isCommon(test->b());
    return (opcode == Opcode::Not || opcode == (truth ? Opcode::And : Opcode::Or)) &&
           std::ranges::any_of(test->sources, [&](const Value& source) {
             return singlesOutThread(source, truth != (opcode == Opcode::Not), depth + 1);
           });
  }

  /// Whether two values are computed or loaded in the same way. Each use of a variable finds its
  /// address anew.
  bool areEqual(const Value& a, const Value& b, unsigned depth = 0) const {
    if (a == b) return true;
    const Operation* first = writers_.onlyWriterOf(a);
    const Operation* second = writers_.onlyWriterOf(b);
    return first != nullptr && second != nullptr && depth < kMaxDepth &&
           first->results.size() == 1 && first->offset == second->offset &&
           first->mnemonic == second->mnemonic &&
           std::ranges::equal(
               first->sources, second->sources,
               [&](const Value& x, const Value& y) { return areEqual(x, y, depth + 1); });
  }

  /// The first branch that lets only one thread reach the basic block, or kExit.
  BlockId outermostTestBefore(BlockId block) const {
    BlockId test = kExit;
    for (BlockId id = block; id != 0; id = dominators_.immediate(id)) {
      const BlockId parent = dominators_.immediate(id);
      const BasicBlock& branch = kernel_.blocks[parent];
      if (branch.isBranch() && (id == branch.taken || id == branch.next) &&
          singlesOutThread(branch.condition, id == branch.taken) && !isJoin(id, parent))
        test = parent;
    }
    return test;
  }

  /// Whether threads also reach a successor of `parent` from other basic blocks.
  bool isJoin(BlockId successor, BlockId parent) const {
    bool isReached = false;
    for (BlockId id = parent + 1; id < successor; ++id)
      BasicBlock::forEachSuccessor(kernel_.blocks[id],
                                   [&](BlockId next) { isReached |= next == successor; });
    return isReached;
  }

  /// Whether many threads load what the store writes, between the last barrier and the test.
  bool isLoadedByAll(const Operation& store, BlockId storing, BlockId test) const {
    const auto overlaps = [&](const Operation& load) {
      return isOnGlobal(load, Opcode::Ld) && areEqual(load.address(), store.address()) &&
             load.offset < store.offset + sizeOf(store) &&
             store.offset < load.offset + sizeOf(load);
    };
    for (BlockId id = storing; id-- > 0;) {
      if (kernel_.blocks[id].isBarrier()) break;
      if (id <= test && std::ranges::any_of(kernel_.blocks[id].operations, overlaps) &&
          outermostTestBefore(id) == kExit)
        return true;
    }
    return false;
  }

  const Kernel& kernel_;
  FixedLoads writers_;
  Loops loops_;
  Dominators dominators_;
  std::vector<bool> isCommon_;
};

}  // namespace

std::set<BlockId> findTestsInBroadcastRaces(const Kernel& kernel) {
  return BroadcastRaces(kernel).findTests();
}

}  // namespace ocelot::analysis
