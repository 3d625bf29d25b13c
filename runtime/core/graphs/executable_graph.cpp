#include "runtime/core/graphs/executable_graph.h"

#include "ocelot/support/error.h"

namespace ocelot::runtime {
namespace {

void perform(const GraphSchedule::Step& step, CommandRunner& runner, Context& context);

/// Visits the steps in order. If launches may be grouped, each run of them goes to `onLaunches`,
/// and the steps that do nothing are left out.
void forEachGroup(const GraphSchedule& schedule, const CommandRunner& runner,
                  const std::function<void(std::vector<KernelNode>)>& onLaunches,
                  const std::function<void(size_t index)>& onStep) {
  if (!runner.launchRunner().mayGroupLaunches()) {
    for (const size_t index : schedule.order) onStep(index);
    return;
  }
  std::vector<size_t> depths(schedule.steps.size());
  std::vector<KernelNode> launches;
  for (const size_t index : schedule.order) {
    const GraphSchedule::Step& step = schedule.steps[index];
    for (const size_t dependency : step.dependencies)
      depths[index] = std::max(depths[index], depths[dependency] + 1);
    if (!step.isEnabled || std::holds_alternative<EmptyCommand>(step.command)) continue;
    if (const auto* launch = std::get_if<KernelLaunch>(&step.command)) {
      launches.push_back({*launch, depths[index]});
      continue;
    }
    if (!launches.empty()) onLaunches(std::exchange(launches, {}));
    onStep(index);
  }
  if (!launches.empty()) onLaunches(std::move(launches));
}

void perform(const GraphSchedule& schedule, CommandRunner& runner, Context& context) {
  forEachGroup(
      schedule, runner,
      [&](const std::vector<KernelNode>& nodes) { runner.launchRunner().runNodes(nodes); },
      [&](size_t index) { perform(schedule.steps[index], runner, context); });
}

void perform(const GraphSchedule::Step& step, CommandRunner& runner, Context& context) {
  if (!step.isEnabled) return;
  if (std::holds_alternative<ChildGraph>(step.command))
    return perform(step.bodies[0], runner, context);
  const auto* conditional = std::get_if<Conditional>(&step.command);
  if (conditional == nullptr) return runner.perform(step.command, context);

  const std::atomic<uint32_t>& value = conditional->condition->value;
  if (conditional->type == cudaGraphCondTypeWhile) {
    while (value != 0) perform(step.bodies[0], runner, context);
    return;
  }
  const size_t chosen =
      conditional->type == cudaGraphCondTypeIf ? size_t(value == 0) : value.load();
  if (chosen < step.bodies.size()) perform(step.bodies[chosen], runner, context);
}

std::vector<std::shared_ptr<UserObject>> userObjectsOf(const GraphSchedule& schedule) {
  std::vector<std::shared_ptr<UserObject>> all = schedule.userObjects;
  schedule.forEachStep([&](const GraphSchedule::Step& step) {
    for (const GraphSchedule& body : step.bodies)
      all.insert(all.end(), body.userObjects.begin(), body.userObjects.end());
  });
  return all;
}

void replay(const GraphSchedule& schedule, CommandRunner& runner, const Stream& stream) {
  const Observers& observers = stream.context.memory.observers;
  observers.notify(&RuntimeObserver::onGraphBegin);
  const auto submitLaunches = [&](std::vector<KernelNode> launches) {
    stream.context.submit(
        stream, [nodes = std::move(launches), &runner] { runner.launchRunner().runNodes(nodes); });
  };
  forEachGroup(schedule, runner, submitLaunches, [&](size_t index) {
    const GraphSchedule::Step& step = schedule.steps[index];
    observers.notify(&RuntimeObserver::onGraphNode, index, step.dependencies);
    if (std::holds_alternative<ChildGraph>(step.command)) {
      replay(step.bodies[0], runner, stream);
    } else if (std::holds_alternative<Conditional>(step.command)) {
      stream.context.submit(
          stream, [step, &runner, &context = stream.context] { perform(step, runner, context); });
    } else if (step.isEnabled) {
      runner.submit(stream, step.command);
    }
  });
  observers.notify(&RuntimeObserver::onGraphEnd);
}

}  // namespace

ExecutableGraph::ExecutableGraph(const Graph& graph, uint64_t creationFlags)
    : id(++graph.tables.lastGraphId), flags(creationFlags), schedule_(graph) {
  indexSteps(schedule_);
}

void ExecutableGraph::indexSteps(GraphSchedule& schedule) {
  for (GraphSchedule::Step& step : schedule.steps) {
    steps_[step.node] = &step;
    for (GraphSchedule& body : step.bodies) indexSteps(body);
  }
}

std::shared_ptr<ExecutableGraph> ExecutableGraph::instantiate(Graph& graph, uint64_t flags) {
  if ((flags & cudaGraphInstantiateFlagDeviceLaunch) != 0)
    throw UnsupportedError("launching a graph from the device is not implemented");
  require(
      (flags & ~uint64_t{cudaGraphInstantiateFlagAutoFreeOnLaunch | cudaGraphInstantiateFlagUpload |
                         cudaGraphInstantiateFlagUseNodePriority}) == 0);
  require(graph.instance.expired() ||
              !(graph.ownsMemory() || graph.contains({cudaGraphNodeTypeConditional})),
          cudaErrorNotSupported);
  auto instance = std::make_shared<ExecutableGraph>(graph, flags);
  graph.instance = instance;
  return instance;
}

/// A launch may not allocate what is still allocated, nor free what is not, and what it has
/// allocated at any one time must fit. So a launch that cannot finish queues nothing.
void ExecutableGraph::checkMemory(StreamOrderedAllocator& memory) const {
  const bool freesFirst = (flags & cudaGraphInstantiateFlagAutoFreeOnLaunch) != 0;
  std::set<const StreamOrderedAllocation*> allocated;
  std::array<int64_t, kMaxDevices> growth{};
  schedule_.forEachStep([&](const GraphSchedule::Step& step) {
    if (const auto* made = std::get_if<MemAlloc>(&step.command)) {
      const StreamOrderedAllocation& allocation = *made->allocation;
      const int device = allocation.pool().kind.location.id;
      const bool isActive = memory.isActive(allocation);
      require(freesFirst || !isActive);
      allocated.insert(&allocation);
      if (!isActive) growth.at(device) += int64_t(allocation.size);
      memory.requireRoomForGraph(device, uint64_t(std::max<int64_t>(growth.at(device), 0)));
    }
    if (const auto* release = std::get_if<MemFree>(&step.command)) {
      const StreamOrderedAllocation& allocation = *release->allocation;
      require(allocated.contains(&allocation) || memory.isActive(allocation));
      growth.at(allocation.pool().kind.location.id) -= int64_t(allocation.size);
    }
  });
}

void ExecutableGraph::launch(const Stream& stream, CommandRunner& runner,
                             StreamOrderedAllocator& allocator) {
  Context& context = stream.context;
  checkMemory(allocator);
  const auto start = [conditions = schedule_.conditions] {
    for (const auto& condition : conditions)
      if (condition->valueAtLaunch) condition->value = *condition->valueAtLaunch;
  };
  context.streams.submit(stream, start, lastLaunch_);
  replay(schedule_, runner, stream);
  // The launch needs its conditions and user objects, even if the graph is destroyed now.
  lastLaunch_ = context.streams.submit(
      stream, [conditions = schedule_.conditions, objects = userObjectsOf(schedule_)] {});
}

cudaGraphExecUpdateResultInfo ExecutableGraph::update(const Graph& graph) {
  GraphSchedule updated = schedule_;
  const cudaGraphExecUpdateResultInfo info = updated.updateFrom(GraphSchedule(graph));
  if (info.result != cudaGraphExecUpdateSuccess) return info;
  schedule_ = std::move(updated);
  indexSteps(schedule_);
  return info;
}

GraphSchedule::Step& ExecutableGraph::stepOf(cudaGraphNode_t node) {
  const auto found = steps_.find(node);
  require(found != steps_.end());
  return *found->second;
}

void ExecutableGraph::update(cudaGraphNode_t node, Command command) {
  Command& current = stepOf(node).command;
  Command updated = current;
  replace(updated, std::move(command));
  require(checkUpdate(current, updated) == cudaGraphExecUpdateSuccess);
  current = std::move(updated);
}

void ExecutableGraph::update(cudaGraphNode_t node, const Graph& child) {
  GraphSchedule::Step& step = stepOf(node);
  require(std::holds_alternative<ChildGraph>(step.command));
  GraphSchedule updated = step.bodies[0];
  require(updated.updateFrom(GraphSchedule(child)).result == cudaGraphExecUpdateSuccess);
  step.bodies[0] = std::move(updated);
  indexSteps(step.bodies[0]);
}

bool& ExecutableGraph::isEnabled(cudaGraphNode_t node) {
  GraphSchedule::Step& step = stepOf(node);
  require(nodeTypeOf(step.command) <= cudaGraphNodeTypeMemset);
  return step.isEnabled;
}

}  // namespace ocelot::runtime
