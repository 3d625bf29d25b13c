#pragma once

#include "runtime/core/commands/device_runtime.h"
#include "runtime/core/commands/fusion.h"

namespace ocelot::runtime {

/// A launch of a graph. Nodes of equal depth do not depend on each other.
struct KernelNode {
  KernelLaunch launch;
  size_t depth = 0;  ///< The edges in the longest path that leads to it
};

/// Runs kernel launches on their back ends, through the observers' `runGrid` hooks.
class LaunchRunner {
 public:
  LaunchRunner(const Settings& settings, const Backends& backends, const Observers& observers,
               const DeviceRuntime::Services& services)
      : settings_(settings), backends_(backends), observers_(observers), services_(services) {}

  /// Runs the grid, and then the work that it has queued through the device runtime. A failure is
  /// reported, and throws a CudaError.
  void run(const KernelLaunch& launch);

  /// Whether launches may be fused (fusion.h) or run side by side. They are not while anything
  /// observes them, and `runFirst` and `runNodes` then run one at a time.
  bool mayGroupLaunches() const;
  /// Runs the first launch, fused with as many of the next as is safe. Returns how many have run.
  size_t runFirst(std::span<const KernelLaunch* const> launches);
  /// Runs nodes that are in a topological order. Those too small to fill the workers may overlap.
  void runNodes(std::span<const KernelNode> nodes);

 private:
  /// What follows from the launch alone.
  emulator::Launch gridOf(const KernelLaunch& launch) const;
  std::optional<FusibleGrid> fusibleGridOf(const KernelLaunch& launch) const;
  void runFused(std::span<const KernelLaunch* const> launches,
                std::span<std::optional<FusibleGrid>> grids, const FusionPlan& plan);
  void runByDepth(std::span<const KernelNode> nodes);
  /// Runs child work and all that it queues in turn. `nesting` counts the calls that enclose this.
  void runInOrder(std::vector<ChildWork> work, unsigned nesting);
  /// If it is worth it, runs and removes all of one grid's child work but the tail launches.
  void runSequencesSideBySide(std::vector<ChildWork>& work, unsigned nesting);
  /// Returns the work that the grid has queued, in the order in which it is to run.
  std::vector<ChildWork> runGrid(const KernelLaunch& launch);
  void dispatch(const KernelLaunch& launch, const emulator::Launch& grid);
  /// Counts a launch of the kernel, and returns whether the launch filter selects it.
  bool selectsNextLaunchOf(const Function::Loaded& kernel);

  const Settings& settings_;
  const Backends& backends_;
  const Observers& observers_;
  const DeviceRuntime::Services& services_;
  FusionPlanner fusionPlanner_;
  std::atomic<uint64_t> matchingLaunches_ = 0;
};

}  // namespace ocelot::runtime
