// The parts of LaunchRunner that run several launches at once: fused, or side by side.

#include <fmt/format.h>

#include "ocelot/support/demangle.h"
#include "ocelot/support/error.h"
#include "runtime/core/commands/fusion.h"
#include "runtime/core/commands/launch_runner.h"
#include "runtime/devices/workers.h"

namespace ocelot::runtime {
namespace {

/// Each level of children that run side by side is a level of recursion.
constexpr unsigned kMaxSideBySideNesting = 8;

/// A kernel that polls may wait for an earlier one that CUDA does not order before it.
bool mayWaitForOthers(const KernelLaunch& launch) { return launch.loaded->kernel->polls(); }

void reportFusion(std::span<const KernelLaunch* const> launches, uint64_t chunks) {
  std::vector<std::string> names;
  for (const KernelLaunch* launch : launches) names.push_back(shortName(launch->function->name()));
  report(fmt::format("fused {} launches in {} chunks: {}", names.size(), chunks,
                     fmt::join(names, ", ")));
}

}  // namespace

bool LaunchRunner::mayGroupLaunches() const {
  return settings_.fusesLaunches && backends_.gpu() == nullptr && !settings_.scheduleSeed &&
         !observers_.watchGrids();
}

std::optional<FusibleGrid> LaunchRunner::fusibleGridOf(const KernelLaunch& launch) const try {
  const Function::Loaded& loaded = *launch.loaded;
  if (launch.shape.isCooperative || launch.shape.cluster ||
      !isLargeEnoughToFuse(launch.shape.grid, launch.shape.block) ||
      loaded.pinnedBackend.value_or(backends_.current()) != loaded.backend)
    return std::nullopt;
  return loaded.kernel->prepareForFusion(gridOf(launch));
} catch (const std::exception&) {
  return std::nullopt;  // The launch fails again when it runs alone, and is reported then
}

size_t LaunchRunner::runFirst(std::span<const KernelLaunch* const> launches) {
  std::array<std::optional<FusibleGrid>, kMaxFusedLaunches> grids;
  const auto gridAt = [&](size_t index) -> const FusibleGrid* {
    if (index >= launches.size()) return nullptr;
    std::optional<FusibleGrid>& grid = grids.at(index);
    grid = fusibleGridOf(*launches[index]);
    return grid ? &*grid : nullptr;
  };
  const FusionPlan plan =
      launches.size() > 1 && mayGroupLaunches()
          ? fusionPlanner_.plan(gridAt, launches[0]->context->memory, backends_.workers().count())
          : FusionPlan{};
  if (plan.launches == 0) {
    run(*launches[0]);
    return 1;
  }
  runFused(launches.first(plan.launches), grids, plan);
  return plan.launches;
}

void LaunchRunner::runFused(std::span<const KernelLaunch* const> launches,
                            std::span<std::optional<FusibleGrid>> grids, const FusionPlan& plan) {
  if (settings_.isVerbose) reportFusion(launches, plan.chunks);
  std::deque<DeviceRuntime> hosts;
  std::vector<emulator::Launch> ready;
  for (const KernelLaunch* launch : launches) {
    selectsNextLaunchOf(*launch->loaded);
    emulator::Launch& grid = ready.emplace_back(grids[ready.size()].value_or(FusibleGrid()).launch);
    grid.host = &hosts.emplace_back(services_, *launch);
    grid.gridId = ++launch->context->launches;
    if (ready.size() > 1) grid.cacheHints.stepsAhead = 0;  // Its data is in the cache
  }
  std::once_flag reporting;
  cudaError_t error = cudaSuccess;
  Workers& workers = backends_.workers();
  workers.runTasksOfGrids(plan.chunks, [&](size_t chunk) {
    size_t index = 0;
    try {
      for (; index < launches.size(); ++index) {
        const auto [first, end] = plan.blocksOf(index, chunk);
        workers.runBlocks(ready[index], first, end);
      }
    } catch (const std::exception&) {
      std::call_once(reporting, [&] {
        launches[index]->context->output.flush();
        error = reportCurrentException(launches[index]->function->describe());
      });
      throw CudaError(error);
    }
  });
}

void LaunchRunner::runNodes(std::span<const KernelNode> nodes) {
  const auto leavesWorkersIdle = [&](const KernelNode& node) {
    return node.launch.shape.grid.volume() < backends_.workers().count() &&
           !mayWaitForOthers(node.launch);
  };
  while (!nodes.empty()) {
    nodes[0].launch.context->throwIfStickyError();
    const auto inUse = nodes[0].launch.context->memory.usePages();
    const auto small = size_t(std::ranges::find_if_not(nodes, leavesWorkersIdle) - nodes.begin());
    if (small > 1 && mayGroupLaunches()) {
      runByDepth(nodes.first(small));
      nodes = nodes.subspan(small);
      continue;
    }
    std::vector<const KernelLaunch*> ahead;
    for (const KernelNode& node : nodes.first(std::min(nodes.size(), kMaxFusedLaunches)))
      ahead.push_back(&node.launch);
    nodes = nodes.subspan(runFirst(ahead));
  }
}

void LaunchRunner::runByDepth(std::span<const KernelNode> nodes) {
  std::map<size_t, std::vector<const KernelLaunch*>> levels;
  for (const KernelNode& node : nodes) levels[node.depth].push_back(&node.launch);
  for (const auto& level : levels) {
    const std::vector<const KernelLaunch*>& launches = level.second;
    if (settings_.isVerbose && launches.size() > 1)
      report(fmt::format("ran {} nodes of a graph side by side", launches.size()));
    backends_.workers().runTasks(launches.size(), [&](size_t index) { run(*launches[index]); });
  }
}

void LaunchRunner::runSequencesSideBySide(std::vector<ChildWork>& work, unsigned nesting) {
  const auto tail = std::ranges::find(work, ChildWork::kTail, &ChildWork::sequence);
  const auto polls = [](const ChildWork& child) {
    const auto* launch = std::get_if<KernelLaunch>(&child.command);
    return launch != nullptr && mayWaitForOthers(*launch);
  };
  const auto isInOtherSequence = [&](const ChildWork& child) {
    return child.sequence != work[0].sequence;
  };
  if (std::none_of(work.begin(), tail, isInOtherSequence) || nesting >= kMaxSideBySideNesting ||
      std::any_of(work.begin(), tail, polls) || backends_.workers().count() == 1 ||
      !mayGroupLaunches())
    return;
  std::map<uint64_t, size_t> positions;
  std::vector<std::vector<ChildWork>> sequences;
  for (ChildWork& child : std::span(work.begin(), tail)) {
    const auto [place, isNew] = positions.try_emplace(child.sequence, sequences.size());
    if (isNew) sequences.emplace_back();
    sequences[place->second].push_back(std::move(child));
  }
  work.erase(work.begin(), tail);
  if (settings_.isVerbose)
    report(fmt::format("ran the child grids of {} streams side by side", sequences.size()));
  backends_.workers().runTasks(sequences.size(), [&](size_t index) {
    runInOrder(std::move(sequences[index]), nesting + 1);
  });
}

}  // namespace ocelot::runtime
