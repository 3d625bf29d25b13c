#include "translator/plan/unrolled_regions.h"

#include "translator/plan/region_plan.h"

namespace ocelot::translator {
namespace {

using namespace kernel;

/// In operations. More would take long to compile, and would not fit in a CPU's cache of decoded
/// instructions.
constexpr size_t kMaxUnrolledSize = 1500;

/// Most of a probe folds away once its mask is a constant.
constexpr size_t kProbeOperationsPerUnit = 5;

bool allowsUnrolling(const RegionPlan& plan, BlockId id) {
  if (plan.boundaryAt(id) != BoundaryKind::None)
    return plan.boundaryAt(id) == BoundaryKind::Barrier && plan.resumePointAfter(id) != kExit &&
           plan.divergence().waitingAt(id).empty();
  // A matrix operation needs its registers in the emulator's file.
  return std::ranges::none_of(plan.kernel().blocks[id].operations,
                              [](const Operation& each) { return isMatrixOpcode(each.opcode()); });
}

/// The operations of a region that one slice may run, as far as tests of the thread's index tell.
size_t sizeInSlice(const RegionPlan& plan, const BlockSet& region, unsigned slice) {
  BlockSet reached{region.front()};
  size_t size = 0;
  for (const BlockId id : region) {
    if (!std::ranges::binary_search(reached, id) || plan.endsRegion(id)) continue;
    const BasicBlock& block = plan.kernel().blocks[id];
    const auto probes = size_t(std::ranges::count_if(block.operations, [&](const Operation& each) {
      return plan.kernel().origins[each.origin].isProbe;
    }));
    size += block.operations.size() - probes + probes / kProbeOperationsPerUnit;
    const std::optional<bool> outcome = branchOutcomeInSlice(plan, block, slice);
    if (outcome != false) reached = analysis::including(std::move(reached), block.taken);
    if (outcome != true) reached = analysis::including(std::move(reached), block.next);
  }
  return size;
}

}  // namespace

std::optional<UnrolledRegions> unrollRegions(const RegionPlan& plan) {
  if (!plan.isSmall() || plan.executable().loops().size() != 0 || plan.resumePoints().size() < 2)
    return std::nullopt;
  for (BlockId id = 0; id < plan.kernel().blocks.size(); ++id)
    if (!allowsUnrolling(plan, id)) return std::nullopt;

  UnrolledRegions unrolled;
  for (BlockId entry = 0; entry != kExit;) {
    const BlockSet blocks = plan.blocksOfRegion(entry);
    const auto isBarrier = [&](BlockId id) { return plan.endsRegion(id); };
    if (std::ranges::count_if(blocks, isBarrier) > 1) return std::nullopt;
    const std::optional<BusySlices>& busy = plan.busySlicesFrom(entry);
    const BusySlices slices = busy.value_or(BusySlices{0, plan.sliceCount()});
    unrolled.regions.push_back({entry, slices.first, slices.end, slices.stopOfOthers == kExit});
    for (unsigned slice = slices.first; slice < slices.end; ++slice)
      unrolled.size += sizeInSlice(plan, blocks, slice);
    if (unrolled.size > kMaxUnrolledSize) return std::nullopt;
    const auto barrier = std::ranges::find_if(blocks, isBarrier);
    entry = barrier == blocks.end() ? kExit : plan.resumePointAfter(*barrier);
  }
  return unrolled;
}

}  // namespace ocelot::translator
