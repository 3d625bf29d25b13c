#pragma once

#include <deque>
#include <mutex>
#include <variant>

#include "runtime/devices/grid_run.h"
#include "runtime/devices/helper_threads.h"
#include "runtime/devices/task_run.h"

namespace ocelot::runtime {

/// Spreads the thread blocks of launches over worker threads. The thread that calls `run` is worker
/// 0, the launch's leader. The other workers are helper threads, which join whenever they
/// are free.
class Workers {
 public:
  explicit Workers(unsigned count);

  unsigned count() const { return count_; }
  /// Runs a grid to its end, on the calling thread alone if no helper arrives. Throws
  /// emulator::KernelFault.
  void run(const emulator::Launch& launch);
  /// Calls `task(0)` to `task(count - 1)` in the same way. Rethrows the first exception.
  void runTasks(size_t count, const std::function<void(size_t)>& task);
  /// As `runTasks`, for tasks that call `runBlocks`.
  void runTasksOfGrids(size_t count, const std::function<void(size_t)>& task);
  /// Runs the thread blocks from `first` up to `end` on this thread. The kernel must not poll,
  /// and the launch must have no clusters.
  void runBlocks(const emulator::Launch& launch, uint64_t first, uint64_t end) {
    if (first != end) GridRun(launch, pool_, 1, {first, end}).runAsLeader();
  }

 private:
  /// A worker number in a running grid or set of tasks that no helper has taken yet.
  struct WorkerSlot {
    std::variant<std::shared_ptr<GridRun>, std::shared_ptr<TaskRun>> work;
    unsigned worker;
  };

  template <class Run>
  void leadWithHelpers(const std::shared_ptr<Run>& run, unsigned helpers);
  void fillSlot();

  unsigned count_;
  ClusterPool pool_;
  std::mutex mutex_;
  std::deque<WorkerSlot> openSlots_;
  /// Calls of requestWorker whose helper has not arrived yet.
  size_t pendingRequests_ = 0;
  HelperThreads helpers_;
};

}  // namespace ocelot::runtime
