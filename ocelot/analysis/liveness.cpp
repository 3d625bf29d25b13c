#include "ocelot/analysis/liveness.h"

#include <bit>
#include <queue>

namespace ocelot::analysis {
namespace {

using kernel::Kernel;

/// Registers are solved in groups, with a bit of a word for each.
constexpr size_t kGroupSize = 64;

/// A basic block that writes a register, or that reads it before it does so.
struct Site {
  Register reg;
  BlockId block;
  bool isWrite;
};

std::vector<Site> collectSites(const Kernel& kernel) {
  std::vector<Site> sites;
  std::vector<BlockId> lastWrite(kernel.registerBits.size(), kernel::kExit);
  std::vector<BlockId> lastSite(kernel.registerBits.size(), kernel::kExit);
  for (BlockId id = 0; id < kernel.blocks.size(); ++id) {
    const auto read = [&](const kernel::Value& value) {
      if (!value.isConstant && std::exchange(lastSite[value.reg()], id) != id)
        sites.push_back({value.reg(), id, false});
    };
    for (const kernel::Operation& operation : kernel.blocks[id].operations) {
      std::ranges::for_each(operation.sources, read);
      for (const Register result : operation.results) {
        lastSite[result] = id;
        if (std::exchange(lastWrite[result], id) != id) sites.push_back({result, id, true});
      }
    }
    read(kernel.blocks[id].condition);
  }
  return sites;
}

struct Group {
  std::vector<Register> registers;  ///< In ascending order
  std::vector<Site> sites;          ///< Here `reg` is an index into `registers`
};

/// Leaves out the registers that are live at the start of no basic block.
std::vector<Group> groupRegisters(const Kernel& kernel) {
  const std::vector<Site> sites = collectSites(kernel);
  std::vector<bool> isLiveSomewhere(kernel.registerBits.size());
  for (const Site& site : sites)
    if (!site.isWrite) isLiveSomewhere[site.reg] = true;
  std::vector<Group> groups;
  std::vector<uint32_t> numbers(isLiveSomewhere.size());
  for (Register reg = 0, count = 0; reg < numbers.size(); ++reg) {
    if (!isLiveSomewhere[reg]) continue;
    if (count % kGroupSize == 0) groups.emplace_back();
    groups.back().registers.push_back(reg);
    numbers[reg] = count++;
  }
  for (const auto& [reg, block, isWrite] : sites)
    if (isLiveSomewhere[reg])
      groups[numbers[reg] / kGroupSize].sites.push_back(
          {Register(numbers[reg] % kGroupSize), block, isWrite});
  return groups;
}

/// Walks back from a group's uses, so the cost is proportional to the size of the result, and not
/// to blocks x registers.
class GroupSolver {
 public:
  explicit GroupSolver(const Kernel& kernel)
      : predecessors_(predecessorsOf(kernel)), states_(kernel.blocks.size()) {}

  /// Appends to each basic block's list the registers of the group that are live at its start.
  void appendLive(const Group& group, std::span<std::vector<Register>> liveIn) {
    for (const auto& [bit, block, isWrite] : group.sites) {
      if (isWrite) states_[block].written |= uint64_t{1} << bit;
      if (!isWrite) makeLive(block, uint64_t{1} << bit);
    }
    while (!pending_.empty()) {
      const BlockId block = pending_.top();
      pending_.pop();
      states_[block].isPending = false;
      for (const BlockId before : predecessors_[block])
        makeLive(before, states_[block].live & ~states_[before].written);
    }
    for (const BlockId block : reached_)
      for (uint64_t& bits = states_[block].live; bits != 0; bits &= bits - 1)
        liveIn[block].push_back(group.registers[std::countr_zero(bits)]);
    reached_.clear();
    for (const Site& site : group.sites) states_[site.block].written = 0;
  }

 private:
  struct State {
    uint64_t written = 0;
    uint64_t live = 0;
    bool isPending = false;
  };

  void makeLive(BlockId block, uint64_t bits) {
    State& state = states_[block];
    if ((bits & ~state.live) == 0) return;
    if (state.live == 0) reached_.push_back(block);
    state.live |= bits;
    if (!std::exchange(state.isPending, true)) pending_.push(block);
  }

  std::vector<std::vector<BlockId>> predecessors_;
  std::vector<State> states_;
  std::vector<BlockId> reached_;
  std::priority_queue<BlockId> pending_;  ///< The last first, since most edges lead forward
};

}  // namespace

std::vector<Register> Liveness::atAny(std::span<const BlockId> blocks) const {
  std::vector<Register> all;
  for (const BlockId block : blocks) {
    std::vector<Register> merged;
    std::ranges::set_union(all, liveIn_[block], std::back_inserter(merged));
    all = std::move(merged);
  }
  return all;
}

Liveness::Liveness(const Kernel& kernel) : liveIn_(kernel.blocks.size()) {
  GroupSolver solver(kernel);
  for (const Group& group : groupRegisters(kernel)) solver.appendLive(group, liveIn_);
}

}  // namespace ocelot::analysis
