#include "translator/plan/busy_slices.h"

#include "translator/plan/region_plan.h"

namespace ocelot::translator {
namespace {

using namespace kernel;

/// Where the slice stops or exits if it is idle.
std::optional<BlockId> followIdleSlice(const RegionPlan& plan, BlockId entry, unsigned slice) {
  std::vector<Register> written;
  BlockId id = entry;
  while (id != kExit && plan.boundaryAt(id) != BoundaryKind::Barrier) {
    const BasicBlock& block = plan.kernel().blocks[id];
    if (plan.boundaryAt(id) != BoundaryKind::None || block.next <= id) return std::nullopt;
    for (const Operation& operation : block.operations) {
      if (!operation.isPure()) return std::nullopt;
      written.push_back(operation.results[0]);
    }
    id = block.next;
    const std::optional<bool> isTaken = branchOutcomeInSlice(plan, block, slice);
    if (!isTaken) return std::nullopt;
    if (*isTaken) id = block.taken;
  }
  const auto isNeeded = [&](Register reg) { return plan.executable().liveness().isLive(reg, id); };
  if (id != kExit && std::ranges::any_of(written, isNeeded)) return std::nullopt;
  return id;
}

}  // namespace

std::optional<bool> branchOutcomeInSlice(const RegionPlan& plan, const BasicBlock& block,
                                         unsigned slice) {
  if (!block.isBranch()) return false;
  const auto conditions = plan.divergence().indexValues().valuesOf(block.condition.reg());
  if (conditions.size() < size_t{slice + 1} * plan.lanes()) return std::nullopt;
  const auto own = conditions.subspan(size_t{slice} * plan.lanes(), plan.lanes());
  if (std::ranges::count(own, own[0]) != std::ssize(own)) return std::nullopt;
  return own[0] != 0;
}

std::optional<BusySlices> findBusySlices(const RegionPlan& plan, BlockId entry) {
  const unsigned count = plan.sliceCount();
  std::optional<BlockId> stop = followIdleSlice(plan, entry, count - 1);
  if (!stop) stop = followIdleSlice(plan, entry, 0);
  if (!stop || count == 1) return std::nullopt;
  BusySlices busy{0, count, *stop, *stop == kExit ? kExit : plan.resumePointAfter(*stop)};
  while (busy.end > 1 && followIdleSlice(plan, entry, busy.end - 1) == stop) --busy.end;
  while (busy.first + 1 < busy.end && followIdleSlice(plan, entry, busy.first) == stop)
    ++busy.first;
  return busy;
}

}  // namespace ocelot::translator
