#pragma once

// Schedules the clusters of one launch on the workers. Without a cluster launch, each thread block
// is a cluster. There are two schedules:
//
// - In chunks, for a kernel without polling loops. A worker claims a run of consecutive clusters
//   (cluster_ranges.h), and runs each to completion.
// - Preemptibly, for a kernel that polls. Clusters start in ascending order, because library scans
//   wait for earlier ones. A cluster that can only wait is suspended and put at the back of a run
//   queue. One entry of the queue stands for starting the next cluster.
//
// For example, with one worker, let cluster 0 poll a flag that cluster 1 sets:
//
//     run queue     action
//     new           start 0, which polls and is suspended
//     new, 0        start 1, which sets the flag and finishes
//     0, new        resume 0, which sees the flag and finishes
//
// At first only as many thread blocks are resident as the device reports room for. Programs that
// are tuned for a GPU assume more, so if all of them only wait, the limit doubles, up to what a
// large GPU holds.

#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>

#include "emulator/cluster.h"
#include "runtime/devices/cluster_ranges.h"
#include "runtime/devices/stall_monitor.h"

namespace ocelot::runtime {

/// Cluster objects that are not in use. Mapping the memory of a new one costs more than running a
/// small kernel.
class ClusterPool {
 public:
  std::unique_ptr<emulator::Cluster> acquire(const emulator::Launch& launch);
  void release(std::unique_ptr<emulator::Cluster> cluster);

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<emulator::Cluster>> idle_;
};

/// One launch in progress, shared by its workers.
class GridRun final : public emulator::PendingClusters {
 public:
  /// Runs the clusters at some positions of the starting order, on up to this many workers.
  GridRun(const emulator::Launch& launch, ClusterPool& pool, unsigned workers,
          ClusterRanges::Chunk positions);

  /// Runs clusters as worker 0 until none are left, then waits for the helpers that have joined.
  /// Rethrows the first failure of any worker.
  void runAsLeader();
  /// Runs clusters until none are left. Does nothing if the leader has already finished.
  void runAsHelper(unsigned worker);

  std::optional<Dim3> cancelOne() override { return claimNext(); }

 private:
  uint64_t reportedResidency() const;
  /// Returns how many clusters are now suspended.
  size_t suspend(std::unique_ptr<emulator::Cluster> cluster);
  void work(unsigned worker);
  void runInChunks(unsigned worker);
  void runPreemptibly(unsigned worker);
  /// The index of the cluster at this position in the starting order.
  Dim3 clusterAt(uint64_t position) const;
  /// Takes the next cluster that has not started, if there is one.
  std::optional<Dim3> claimNext();
  /// Starts or resumes a cluster. Null once there is nothing left for this worker to do.
  std::unique_ptr<emulator::Cluster> takeNextCluster(unsigned worker);

  emulator::Launch launch_;
  ClusterPool& pool_;
  Dim3 clusterGrid_;
  uint64_t clusterCount_;
  ClusterRanges ranges_;
  std::atomic<bool> hasFailed_ = false;

  std::mutex mutex_;
  std::condition_variable helpersDone_;
  std::atomic<unsigned> helpers_ = 0;
  bool isClosed_ = false;  ///< No more helpers may join
  std::exception_ptr failure_;
  /// Suspended clusters, longest waiting first. The null entry stands for starting a new one.
  std::deque<std::unique_ptr<emulator::Cluster>> runQueue_;
  uint64_t residentClusters_ = 0;
  uint64_t maxResidentClusters_ = reportedResidency();
  uint64_t suspensions_ = 0;  ///< Since a cluster finished, or more were admitted
  StallMonitor stallMonitor_;
};

}  // namespace ocelot::runtime
