#include "ocelot/analysis/broadcast_races.h"

#include "ocelot/analysis/dominators.h"
#include "ocelot/analysis/fixed_loads.h"
#include "ocelot/analysis/loops.h"

namespace ocelot::analysis {
namespace {

using namespace kernel;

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
        if (!isOnGlobal(store, Opcode::St) || !isCommon(store.address())) continue;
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

  /// Where a branch such as `if (threadIdx.x == 0)` sends the one thread. kExit for other branches.
  BlockId successorOfOneThread(const BasicBlock& block) const {
    if (!block.isBranch()) return kExit;
    const auto writers = writers_.writersOf(block.condition.reg());
    if (writers.size() != 1) return kExit;
    const Operation& test = *writers[0];
    if (test.opcode() != Opcode::Setp || isCommon(test.a()) == isCommon(test.b())) return kExit;
    if (test.has(Modifier::Eq)) return block.taken;
    return test.has(Modifier::Ne) ? block.next : kExit;
  }

  /// The first branch that lets only one thread reach the basic block, or kExit.
  BlockId outermostTestBefore(BlockId block) const {
    BlockId test = kExit;
    for (BlockId id = block; id != 0; id = dominators_.immediate(id)) {
      const BlockId parent = dominators_.immediate(id);
      if (successorOfOneThread(kernel_.blocks[parent]) == id && !isJoin(id, parent)) test = parent;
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
      return isOnGlobal(load, Opcode::Ld) && load.address() == store.address() &&
             load.offset < store.offset + sizeOf(store) &&
             store.offset < load.offset + sizeOf(load);
    };
    for (BlockId id = storing; id-- > 0 && !kernel_.blocks[id].isBarrier();)
      if (id <= test && std::ranges::any_of(kernel_.blocks[id].operations, overlaps) &&
          outermostTestBefore(id) == kExit)
        return true;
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
