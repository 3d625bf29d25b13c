#pragma once

#include "runtime/core/commands/command_runner.h"
#include "runtime/core/graphs/graph_schedule.h"

namespace ocelot::runtime {

/// A `cudaGraphExec_t`. A launch copies the steps of the schedule into the stream, so later updates
/// do not affect work that is already queued. Failures throw a CudaError.
class ExecutableGraph {
 public:
  static std::shared_ptr<ExecutableGraph> instantiate(Graph& graph, uint64_t flags);

  ExecutableGraph(const Graph& graph, uint64_t creationFlags);
  ExecutableGraph(const ExecutableGraph&) = delete;
  ExecutableGraph& operator=(const ExecutableGraph&) = delete;

  void launch(const Stream& stream, CommandRunner& runner, StreamOrderedAllocator& allocator);

  /// Each `update` changes nothing unless it succeeds.
  cudaGraphExecUpdateResultInfo update(const Graph& graph);
  void update(cudaGraphNode_t node, Command command);
  void update(cudaGraphNode_t node, const Graph& child);
  /// The flag that enables a kernel, copy or fill node. Other nodes have none.
  bool& isEnabled(cudaGraphNode_t node);

  const unsigned id;
  const uint64_t flags;

 private:
  GraphSchedule::Step& stepOf(cudaGraphNode_t node);
  /// Puts the steps of `schedule_`, or of a schedule nested in it, in `steps_`.
  void indexSteps(GraphSchedule& schedule);
  void checkMemory(StreamOrderedAllocator& memory) const;

  GraphSchedule schedule_;
  /// The step that was made from each node, at any depth.
  std::unordered_map<cudaGraphNode_t, GraphSchedule::Step*> steps_;
  Marker lastLaunch_;
};

}  // namespace ocelot::runtime
