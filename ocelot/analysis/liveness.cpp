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

// Walks back from each group's uses, so the cost is proportional to the size of the result, and
// not to blocks x registers.
Liveness::Liveness(const Kernel& kernel) : liveIn_(kernel.blocks.size()) {
  const auto predecessors = predecessorsOf(kernel);
  struct State {
    uint64_t written = 0;
    uint64_t live = 0;
    bool isPending = false;
  };
  std::vector<State> states(kernel.blocks.size());
  std::vector<BlockId> reached;
  std::priority_queue<BlockId> pending;  // Most edges lead to later basic blocks
  const auto makeLive = [&](BlockId block, uint64_t bits) {
    State& state = states[block];
    if ((bits & ~state.live) == 0) return;
    if (state.live == 0) reached.push_back(block);
    state.live |= bits;
    if (!std::exchange(state.isPending, true)) pending.push(block);
  };
  for (const Group& group : groupRegisters(kernel)) {
    for (const auto& [bit, block, isWrite] : group.sites) {
      if (isWrite) states[block].written |= uint64_t{1} << bit;
      if (!isWrite) makeLive(block, uint64_t{1} << bit);
    }
    while (!pending.empty()) {
      const BlockId block = pending.top();
      pending.pop();
      states[block].isPending = false;
      for (const BlockId before : predecessors[block])
        makeLive(before, states[block].live & ~states[before].written);
    }
    for (const BlockId block : reached)
      for (uint64_t& bits = states[block].live; bits != 0; bits &= bits - 1)
        liveIn_[block].push_back(group.registers[std::countr_zero(bits)]);
    reached.clear();
    for (const Site& site : group.sites) states[site.block].written = 0;
  }
}

}  // namespace ocelot::analysis
