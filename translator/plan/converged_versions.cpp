#include "translator/plan/converged_versions.h"

#include "translator/plan/region_plan.h"

namespace ocelot::translator {
namespace {

using analysis::kNoLoop;
using analysis::Loop;
using analysis::LoopId;

/// Whether the basic block's branch is uniform or compares indices. The lanes of an index
/// comparison disagree only at the edge of the data.
bool seldomDiverges(const RegionPlan& plan, BlockId id) {
  if (!plan.divergence().isDivergent(id) || plan.kernel().blocks[id].startsWaterfall()) return true;
  const kernel::Operation* test =
      plan.dependence().uniqueDefinitionOf(plan.kernel().blocks[id].condition);
  return test != nullptr && test->opcode() == ptx::Opcode::Setp &&
         std::ranges::none_of(test->sources, [&](const kernel::Value& source) {
           return !source.isConstant && plan.divergence().shapeOf(source.reg()).isVarying();
         });
}

/// Whether slices would often leave the loop's converged version for the masked one. That enters
/// the masked loop in its middle, and LLVM optimises such irreducible loops badly.
bool oftenFallsBack(const RegionPlan& plan, const Loop& loop) {
  if (plan.isConvergedAt(loop.header)) return false;
  for (BlockId id = loop.header; id < loop.latch; ++id)
    if (!seldomDiverges(plan, id)) return true;
  return false;
}

}  // namespace

ConvergedVersions::ConvergedVersions(const RegionPlan& plan) {
  if (!plan.isSmall() || plan.isScalar() || plan.executable().hasPollingLoop()) return;
  const analysis::Loops& loops = plan.executable().loops();
  const auto predecessors = analysis::predecessorsOf(plan.kernel());
  for (BlockId id = 0; id < predecessors.size(); ++id) {
    bool isInLoop = false;
    bool isProfitable = plan.possibleLanesIn(id) == lowBits(plan.lanes());
    for (LoopId loop = loops.innermostAt(id); loop != kNoLoop; loop = loops[loop].parent) {
      if (plan.endsRegionIn(loops[loop])) break;
      if (plan.kernel().blocks[loops[loop].header].startsWaterfall()) continue;
      isInLoop = true;
      isProfitable = isProfitable && !oftenFallsBack(plan, loops[loop]);
    }
    const bool isJoin = predecessors[id].size() > 1 && predecessors[id].back() < id;
    Entered entered = isJoin && !isInLoop ? Entered::OnReconvergence : Entered::FromConvergedCode;
    if (plan.isConvergedAt(id)) entered = Entered::Always;
    entered_.push_back(isProfitable ? entered : Entered::Never);
  }
}

}  // namespace ocelot::translator
