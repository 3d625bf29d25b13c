#include "runtime/devices/workers.h"

#include "runtime/devices/default_floating_point.h"
#include "runtime/devices/fault_guard.h"

namespace ocelot::runtime {

Workers::Workers(unsigned count) : count_(count), helpers_(count_ - 1, [this] { fillSlot(); }) {}

// A helper that arrives too late for one run serves the next, so pending requests count.
template <class Run>
void Workers::leadWithHelpers(const std::shared_ptr<Run>& run, unsigned helpers) {
  const decltype(WorkerSlot::work) work = run;
  std::unique_lock lock(mutex_);
  for (unsigned worker = 1; worker <= helpers; ++worker) openSlots_.push_back({work, worker});
  size_t missing = openSlots_.size() - std::min(openSlots_.size(), pendingRequests_);
  pendingRequests_ += missing;
  lock.unlock();
  for (; missing != 0; --missing) helpers_.requestWorker();

  run->runAsLeader();
  lock.lock();
  std::erase_if(openSlots_, [&](const WorkerSlot& slot) { return slot.work == work; });
}

void Workers::run(const emulator::Launch& launch) {
  catchFaults();
  const UnblockedFaults unblocked;
  const ClusterRanges::Chunk all{0, (launch.grid / launch.cluster).volume()};
  const auto workers = unsigned(std::min<uint64_t>(launch.isSerial() ? 1 : count_, all.end));
  if (workers == 1) return GridRun(launch, pool_, 1, all).runAsLeader();
  leadWithHelpers(std::make_shared<GridRun>(launch, pool_, workers, all), workers - 1);
}

void Workers::runTasks(size_t count, const std::function<void(size_t)>& task) {
  const auto workers = unsigned(std::min<size_t>(count_, count));
  if (workers > 1) return leadWithHelpers(std::make_shared<TaskRun>(count, task), workers - 1);
  for (size_t index = 0; index < count; ++index) task(index);
}

void Workers::runTasksOfGrids(size_t count, const std::function<void(size_t)>& task) {
  catchFaults();
  const UnblockedFaults unblocked;
  runTasks(count, [&](size_t index) {
    const ScopedDefaultFloatingPoint forAllOfItsGrids;
    task(index);
  });
}

void Workers::fillSlot() {
  std::unique_lock lock(mutex_);
  --pendingRequests_;
  if (openSlots_.empty()) return;
  // With the same number as last time, a helper gets the part of the data that its cache holds.
  thread_local unsigned lastWorker = 0;
  auto chosen = std::ranges::find(openSlots_, lastWorker, &WorkerSlot::worker);
  if (chosen == openSlots_.end()) chosen = openSlots_.begin();
  const WorkerSlot slot = std::move(*chosen);
  openSlots_.erase(chosen);
  lastWorker = slot.worker;
  lock.unlock();
  std::visit([&](const auto& run) { run->runAsHelper(slot.worker); }, slot.work);
}

}  // namespace ocelot::runtime
