#include "emulator/cluster.h"

#include <fmt/core.h>

#include "emulator/deadlock.h"
#include "emulator/observer.h"
#include "emulator/subnormal_mode.h"
#include "ocelot/support/permutation.h"
#include "ocelot/support/text.h"

namespace ocelot::emulator {
namespace {

/// Warps that keep waking each other may also be polling for another cluster.
constexpr uint64_t kRoundsBeforeSuspending = 1024;

}  // namespace

void Cluster::attach(const Launch& launch) {
  launch_ = &launch;
  memory_.prepareFor(launch);
  blocks_.clear();
  for (unsigned rank = 0; rank < launch.cluster.volume(); ++rank) {
    if (rank == storage_.size()) storage_.emplace_back(*this, rank);
    blocks_.emplace_back(&storage_[rank])->attach(launch);
  }
  current_ = blocks_[0];
}

void Cluster::start(Dim3 index, unsigned multiprocessor, uint64_t following) {
  const Dim3 first = index * launch_->cluster;
  Dim3 place{0, 0, 0};
  for (ThreadBlock* each : blocks_) {
    each->start({first.x + place.x, first.y + place.y, first.z + place.z}, multiprocessor,
                following);
    place = launch_->cluster.after(place);
  }
  memory_.reopenAll();
  live_ = runnable_ = uint32_t(lowBits(size()));
  rounds_ = wakeUps_ = barrierPhase_ = 0;
  hasBarrierArrivals_ = false;
}

void Cluster::assignToWorker(unsigned worker) {
  for (ThreadBlock* each : blocks_) each->assignToWorker(worker);
}

Cluster::Outcome Cluster::run() {
  std::optional<ScopedSubnormalMode> mode;
  if (launch_->executable->kernel().readsSubnormalsAsZero) mode.emplace(SubnormalMode::ReadAsZero);
  if (rounds_ == 0) {
    for (Observer* observer : launch_->observers) observer->onClusterStarted(blocks_);
  } else {
    wakeWarps(true);
  }
  while (runnable_ != 0) {
    runRound();
    if (live_ == 0) return Outcome::Finished;
    if (rounds_ % kRoundsBeforeSuspending == 0 && launch_->executable->hasPollingLoop())
      return Outcome::Suspended;
    wakeWarps(false);
    if (runnable_ != 0) ++wakeUps_;
  }
  if (isDeadlocked()) failAsDeadlocked();
  return Outcome::Suspended;
}

void Cluster::runRound() {
  ++rounds_;
  std::optional<Permutation> order;
  if (const auto& seed = launch_->scheduleSeed; seed && size() > 1)
    order.emplace(size(),
                  std::initializer_list<uint64_t>{*seed, blocks_[0]->linearIndex(), rounds_});
  for (unsigned position = 0; position < size(); ++position) {
    const unsigned rank = order ? unsigned((*order)[position]) : position;
    if ((runnable_ >> rank & 1) == 0) continue;
    runnable_ &= ~(1U << rank);
    current_ = blocks_[rank];
    current_->run();
    if (current_->hasExited()) onBlockExited(rank);
  }
}

void Cluster::onBlockExited(unsigned rank) {
  live_ &= ~(1U << rank);
  runnable_ &= live_;
  const Executable& executable = *launch_->executable;
  if (live_ == 0 || !executable.mayAccessPeersFrom(0)) return;
  const auto isDone = [&](const Warp&, const Path& path) {
    return !executable.mayAccessPeersFrom(path.block);
  };
  if (std::ranges::any_of(blocks_, &ThreadBlock::isNew) || !holdsForAllPaths(isDone))
    memory_.close(rank);
}

void Cluster::wakeWarps(bool wakesAll) {
  updateBarrier();
  for (const unsigned rank : liveRanks())
    if (blocks_[rank]->wakeWarps(wakesAll)) runnable_ |= 1U << rank;
}

template <class Predicate>
bool Cluster::holdsForAllPaths(Predicate predicate) const {
  for (const unsigned rank : liveRanks())
    for (const Warp& warp : blocks_[rank]->warps())
      for (const Path& path : warp.paths())
        if (!predicate(warp, path)) return false;
  return true;
}

void Cluster::updateBarrier() {
  const auto hasArrived = [this](const Warp& warp, const Path&) {
    return warp.clusterArrivals > barrierPhase_;
  };
  if (!hasBarrierArrivals_ || std::ranges::any_of(blocks_, &ThreadBlock::isNew) ||
      !holdsForAllPaths(hasArrived))
    return;
  ++barrierPhase_;
  hasBarrierArrivals_ = false;
  runnable_ = live_;
  for (Observer* observer : launch_->observers) observer->onClusterBarrierComplete();
}

bool Cluster::isDeadlocked() const {
  return holdsForAllPaths([this](const Warp& warp, const Path& path) {
    return path.state != Path::State::Yielded ||
           (launch_->executable->awaitsOnlyMbarrierAt(path.block) && !warp.awaited().empty());
  });
}

bool Cluster::awaitsMbarriers() const {
  return holdsForAllPaths([this](const Warp& warp, const Path& path) {
    if (path.state != Path::State::Yielded) return true;
    const analysis::LoopId loop = launch_->executable->pollingLoopClosedBy(path.block);
    return loop != analysis::kNoLoop && launch_->executable->awaitsMbarrier(loop) &&
           !warp.awaited().empty();
  });
}

void Cluster::failAsDeadlocked() {
  ThreadBlock& first = block(*liveRanks());
  for (Observer* observer : launch_->observers) {
    if (&first != current_) observer->onBlockScheduled(first, false);
    observer->onDeadlock(first);
  }
  throw KernelFault(KernelFault::Kind::Deadlock, describeDeadlock(*this));
}

std::string Cluster::describeMissingBlockAt(const void* address) const {
  const uint64_t distance =
      reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(memory_.windowOf(0));
  const uint64_t rank = distance >> kernel::window::kRankShift;
  if (rank > size() || (distance & kernel::window::kOffsetMask) >= kernel::window::kLocalStart)
    return {};
  if (rank < size() && blocks_[rank]->hasExited())
    return fmt::format("in the shared memory of {}, which has exited", blocks_[rank]->describe());
  if (rank < size() || !launch_->executable->kernel().usesClusterAddresses) return {};
  return fmt::format("in the shared memory of a block that does not exist; the cluster has {}",
                     counted(size(), "block"));
}

}  // namespace ocelot::emulator
