#include "translator/plan/vector_width.h"

#include <set>

#include "ocelot/analysis/register_tiles.h"
#include "ocelot/analysis/warp_shapes.h"

namespace ocelot::translator {
namespace {

using namespace kernel;

constexpr unsigned kMinLanes = analysis::Pattern::kShortestGroup;

// The cost model. Costs are in cycles for a whole warp.
constexpr double kVectorOperationCost = 1.5;
constexpr double kGatherCost = 50;
constexpr double kScalarOperationCost = 10;
constexpr double kActiveShareIfDivergent = 0.5;

template <class Predicate>
bool anyOperation(const Kernel& kernel, Predicate predicate) {
  return std::ranges::any_of(kernel.blocks, [&](const BasicBlock& block) {
    return std::ranges::any_of(block.operations, predicate);
  });
}

bool needsWholeWarps(const emulator::Executable& executable) {
  return executable.hasPollingLoop() ||
         anyOperation(executable.kernel(), [](const Operation& operation) {
           return (operation.isConvergent() && operation.opcode() != Opcode::ReadFirstLane &&
                   operation.opcode() != Opcode::AllLanes) ||
                  operation.has(Modifier::Volatile);
         });
}

/// Scalar code runs each thread to its end, so it cannot have barriers. It would also call the
/// emulator once for each thread, not each warp, for any operation with other effects.
bool suitsScalars(const Operation& operation) {
  return operation.isPure() || operation.opcode() == Opcode::Ld ||
         operation.opcode() == Opcode::St || operation.opcode() == Opcode::AllLanes;
}

/// Whether a loop updates so many varying values that they would not fit in a CPU's registers.
bool carriesManyValues(const RegionPlan& plan) {
  constexpr size_t kManyValues = 12;
  const analysis::Loops& loops = plan.executable().loops();
  for (analysis::LoopId id = 0; id < loops.size(); ++id) {
    std::set<Register> carried;
    for (BlockId block = loops[id].header; block < loops[id].latch; ++block)
      for (const Operation& operation : plan.kernel().blocks[block].operations)
        for (const Register reg : operation.results)
          if (plan.divergence().shapeOf(reg).isVarying() &&
              plan.executable().liveness().isLive(reg, loops[id].header))
            carried.insert(reg);
    if (carried.size() >= kManyValues) return true;
  }
  return false;
}

bool isGather(const RegionPlan& plan, const Operation& operation) {
  if (!operation.isAccess() || !plan.dependence().isScattered(operation.address())) return false;
  return isIrregular(plan.divergence().shapeOf(operation.address().reg()));
}

/// The most lanes for which the first-level cache keeps each lane's line of this access from one
/// iteration to the next. Rows that lie a multiple of a large power of two apart share its sets,
/// which have about eight ways.
unsigned lanesThatStayCached(const RegionPlan& plan, const Operation& access) {
  constexpr uint64_t kShortestRow = 256;
  constexpr uint64_t kConflictingStride = 2048;
  if (!access.isAccess() || access.isSharedOrLocal() || access.address().isConstant)
    return kWarpSize;
  if (isGather(plan, access))
    return plan.dependence().hasVariableStride(access.address()) ? kWarpSize / 2 : kWarpSize;
  const analysis::Shape& address = plan.divergence().shapeOf(access.address().reg());
  if (isIrregular(address)) return kWarpSize;
  const uint64_t stride =
      address.main.delta(1) + (address.hasIndex() ? address.scale * address.index.delta(1) : 0);
  if (stride < kShortestRow || stride > INT32_MAX) return kWarpSize;
  return stride % kConflictingStride == 0 ? kMinLanes : kWarpSize / 2;
}

/// Fewer lanes than a warp if the kernel's time goes to loops in which each thread walks a row.
unsigned lanesForRows(const RegionPlan& plan) {
  unsigned lanes = kWarpSize;
  double costOfRows = 0;
  double otherCost = 0;
  for (BlockId id = 0; id < plan.kernel().blocks.size(); ++id) {
    const double weight = assumedExecutionsOf(plan.executable().loops(), id);
    for (const Operation& operation : plan.kernel().blocks[id].operations) {
      if (operation.effects().convergence == Convergence::WaitsForBlock) return kWarpSize;
      const unsigned most = weight > 1 ? lanesThatStayCached(plan, operation) : kWarpSize;
      lanes = std::min(lanes, most);
      if (most < kWarpSize) {
        costOfRows += weight * kGatherCost;
      } else {
        otherCost += weight * kVectorOperationCost;
      }
    }
  }
  return costOfRows > otherCost ? lanes : kWarpSize;
}

/// A loop made mostly of gathers gains nothing from vectors, and pays for its idle lanes.
bool areScalarsFaster(const RegionPlan& plan) {
  const analysis::Loops& loops = plan.executable().loops();
  double vectorCost = 0;
  double scalarCost = 0;
  for (BlockId id = 0; id < plan.kernel().blocks.size(); ++id) {
    const double weight = assumedExecutionsOf(loops, id);
    const bool leavesLanesIdle = std::ranges::any_of(
        plan.divergence().waitingAt(id),
        [&](BlockId waiting) { return loops.outermostBetween(id, waiting) != analysis::kNoLoop; });
    for (const Operation& operation : plan.kernel().blocks[id].operations) {
      vectorCost += weight * (isGather(plan, operation) ? kGatherCost : kVectorOperationCost);
      scalarCost += weight * kScalarOperationCost * (leavesLanesIdle ? kActiveShareIfDivergent : 1);
    }
  }
  return scalarCost < vectorCost;
}

}  // namespace

RegionPlan choosePlan(const emulator::Executable& executable, Dim3 blockDim,
                      unsigned requestedLanes, unsigned preferredLanes,
                      const analysis::LaunchAssumptions& assumptions) {
  if (needsWholeWarps(executable)) return {executable, {blockDim, kWarpSize, false, assumptions}};
  if (analysis::hasRegisterTile(executable.kernel()))
    preferredLanes = std::min(preferredLanes, kWarpSize / 2);
  const auto lanes =
      unsigned(std::clamp<uint64_t>(std::bit_ceil(blockDim.volume()), kMinLanes,
                                    requestedLanes >= kMinLanes ? requestedLanes : preferredLanes));
  RegionPlan vectorPlan(executable, {blockDim, lanes, false, assumptions});
  const auto rulesOutScalars = [&](const Operation& operation) {
    return requestedLanes == 1 ? operation.effects().convergence == Convergence::WaitsForBlock
                               : !suitsScalars(operation);
  };
  if (requestedLanes >= kMinLanes) return vectorPlan;
  if (vectorPlan.isSmall() && !anyOperation(executable.kernel(), rulesOutScalars) &&
      (requestedLanes == 1 || areScalarsFaster(vectorPlan)))
    return {executable, {blockDim, kMinLanes, true, assumptions}};
  const unsigned most =
      std::min(lanesForRows(vectorPlan),
               lanes == kWarpSize && carriesManyValues(vectorPlan) ? lanes / 2 : lanes);
  if (most < lanes) return {executable, {blockDim, most, false, assumptions}};
  return vectorPlan;
}

}  // namespace ocelot::translator
