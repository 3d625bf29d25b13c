#include "runtime/devices/grid_run.h"

#include <thread>

#include "emulator/executable.h"
#include "emulator/instructions/combined_updates.h"
#include "ocelot/support/permutation.h"
#include "runtime/devices/default_floating_point.h"
#include "runtime/devices/device.h"
#include "runtime/devices/fault_guard.h"
#include "runtime/devices/spin_wait.h"

namespace ocelot::runtime {
namespace {

using emulator::Cluster;

constexpr size_t kMaxIdleClusters = 256;

/// How many thread blocks of this size a B200 holds at once, if nothing else limits them.
uint64_t residencyOnLargeGpu(Dim3 blockDim) {
  constexpr uint64_t kMultiprocessors = 148;
  constexpr uint64_t kThreadsPerMultiprocessor = 2048;
  return kMultiprocessors * std::min<uint64_t>(DeviceLimits::kBlocksPerMultiprocessor,
                                               kThreadsPerMultiprocessor / blockDim.volume());
}

/// Observers of different streams' launches may share state, so observed clusters run one at
/// a time.
void runGuarded(const Cluster& cluster, const std::function<void()>& run) {
  static std::mutex observed;
  std::unique_lock lock(observed, std::defer_lock);
  if (!cluster.launch().observers.empty()) lock.lock();
  guardAgainstFaults(cluster, run);
}

}  // namespace

std::unique_ptr<Cluster> ClusterPool::acquire(const emulator::Launch& launch) {
  std::unique_ptr<Cluster> cluster;
  if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
    cluster = std::move(idle_.back());
    idle_.pop_back();
  }
  if (!cluster) cluster = std::make_unique<Cluster>();
  cluster->attach(launch);
  return cluster;
}

void ClusterPool::release(std::unique_ptr<Cluster> cluster) {
  const std::scoped_lock lock(mutex_);
  if (idle_.size() < kMaxIdleClusters) idle_.push_back(std::move(cluster));
}

GridRun::GridRun(const emulator::Launch& launch, ClusterPool& pool, unsigned workers,
                 ClusterRanges::Chunk positions)
    : launch_(launch),
      pool_(pool),
      clusterGrid_(launch.grid / launch.cluster),
      clusterCount_(clusterGrid_.volume()),
      ranges_(positions, launch.executable->hasPollingLoop() ? 1 : workers) {
  launch_.pendingClusters = this;
}

void GridRun::runAsLeader() {
  work(0);
  spinUntil([this] { return helpers_ == 0; });
  std::unique_lock lock(mutex_);
  isClosed_ = true;
  helpersDone_.wait(lock, [this] { return helpers_ == 0; });
  if (failure_) std::rethrow_exception(failure_);
}

void GridRun::runAsHelper(unsigned worker) {
  std::unique_lock lock(mutex_);
  if (isClosed_) return;
  ++helpers_;
  lock.unlock();
  work(worker);
  lock.lock();
  if (--helpers_ == 0) helpersDone_.notify_one();
}

// All thread blocks of a cooperative grid must be resident, even if it was sized for a GPU.
uint64_t GridRun::reportedResidency() const {
  const uint64_t reported = uint64_t{DeviceLimits::kBlocksPerMultiprocessor} *
                            launch_.multiprocessors / launch_.cluster.volume();
  return launch_.gridWorkspace != nullptr ? std::max(clusterCount_, reported) : reported;
}

// A schedule seed shuffles the starting order. A cluster that polls may wait for any earlier one,
// so such clusters are shuffled only within batches that can be resident together.
Dim3 GridRun::clusterAt(uint64_t position) const {
  if (!launch_.scheduleSeed) return clusterGrid_.pointAt(position);
  const uint64_t batch = launch_.executable->hasPollingLoop()
                             ? DeviceLimits::kBlocksPerMultiprocessor / launch_.cluster.volume()
                             : clusterCount_;
  const uint64_t first = position - position % batch;
  const Permutation order(std::min(batch, clusterCount_ - first), {*launch_.scheduleSeed, first});
  return clusterGrid_.pointAt(first + order[position - first]);
}

std::optional<Dim3> GridRun::claimNext() {
  const std::optional<uint64_t> position = ranges_.claimOne();
  return position ? std::optional(clusterAt(*position)) : std::nullopt;
}

void GridRun::work(unsigned worker) {
  const ScopedDefaultFloatingPoint mode;
  try {
    if (launch_.executable->hasPollingLoop()) {
      runPreemptibly(worker);
    } else {
      runInChunks(worker);
    }
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    if (!hasFailed_.exchange(true)) failure_ = std::current_exception();
  }
}

void GridRun::runInChunks(unsigned worker) {
  emulator::CombinedUpdates updates;
  std::unique_ptr<Cluster> cluster = pool_.acquire(launch_);
  runGuarded(*cluster, [&] {
    ClusterRanges::Cursor cursor(ranges_, worker);
    while (const auto chunk = hasFailed_ ? std::nullopt : cursor.claim()) {
      const auto [first, end] = *chunk;
      for (uint64_t position = first; position < end; ++position) {
        const uint64_t following = cluster->size() == 1 ? end - position - 1 : 0;
        cluster->start(clusterAt(position), worker, following);
        cluster->run();
        position += following - cluster->following();
      }
    }
    updates.flush();
  });
  pool_.release(std::move(cluster));
}

void GridRun::runPreemptibly(unsigned worker) {
  size_t waitedInARow = 0;
  while (std::unique_ptr<Cluster> cluster = takeNextCluster(worker)) {
    auto outcome = Cluster::Outcome::Finished;
    cluster->assignToWorker(worker);
    runGuarded(*cluster, [&] { outcome = cluster->run(); });
    if (outcome == Cluster::Outcome::Finished) {
      pool_.release(std::move(cluster));
      const std::scoped_lock lock(mutex_);
      --residentClusters_;
      suspensions_ = 0;
      stallMonitor_.onClusterFinished();
      waitedInARow = 0;
    } else if (++waitedInARow >= suspend(std::move(cluster))) {
      // The thread that they wait for may need this core. On a busy machine a yield loses a whole
      // time slice, so every suspended cluster gets a turn first.
      std::this_thread::yield();
      waitedInARow = 0;
    }
  }
}

size_t GridRun::suspend(std::unique_ptr<Cluster> cluster) {
  constexpr uint64_t kRoundsBeforeAdmitting = 32;
  const std::scoped_lock lock(mutex_);
  const uint64_t ceiling = residencyOnLargeGpu(launch_.block) / launch_.cluster.volume();
  const bool haveAllStarted = ranges_.areAllClaimed();
  if (haveAllStarted || residentClusters_ >= ceiling) {
    stallMonitor_.onClusterSuspended(*cluster, residentClusters_, !haveAllStarted);
  } else if (residentClusters_ >= maxResidentClusters_ &&
             ++suspensions_ >= kRoundsBeforeAdmitting * residentClusters_) {
    suspensions_ = 0;
    maxResidentClusters_ = std::min(2 * maxResidentClusters_, ceiling);
  }
  runQueue_.push_back(std::move(cluster));
  return runQueue_.size() - 1;
}

std::unique_ptr<Cluster> GridRun::takeNextCluster(unsigned worker) {
  const std::scoped_lock lock(mutex_);
  if (hasFailed_) return nullptr;
  if (runQueue_.empty()) runQueue_.emplace_back();
  if (!runQueue_.front()) {
    runQueue_.pop_front();
    runQueue_.emplace_back();
    if (const auto index = residentClusters_ < maxResidentClusters_ ? claimNext() : std::nullopt) {
      std::unique_ptr<Cluster> cluster = pool_.acquire(launch_);
      cluster->start(*index, worker);
      ++residentClusters_;
      return cluster;
    }
  }
  std::unique_ptr<Cluster> oldest = std::move(runQueue_.front());
  if (oldest) runQueue_.pop_front();
  return oldest;
}

}  // namespace ocelot::runtime
