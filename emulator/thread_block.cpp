#include "emulator/thread_block.h"

#include <fmt/core.h>

#include "emulator/cluster.h"
#include "emulator/executable.h"
#include "emulator/instructions/combined_updates.h"
#include "emulator/interpreter.h"
#include "emulator/observer.h"
#include "ocelot/support/permutation.h"

namespace ocelot::emulator {

using kernel::Input;

void ThreadBlock::attach(const Launch& launch) {
  launch_ = &launch;
  current = {};
  const uint64_t threads = launch.block.volume();
  warpCount_ = unsigned((threads + kWarpSize - 1) / kWarpSize);
  fileSize_ = executable().layout().fileSize();

  if (const size_t needed = (warpCount_ + 1) * fileSize_; needed > registers_.size()) {
    registers_ = Reservation(2 * needed);
    registers_.open(0, registers_.size());
  }
  const ClusterMemory& memory = cluster_.memory();
  window_ = memory.windowOf(rank_);
  sharedEnd_ = kernel::window::kSharedStart + executable().kernel().staticSharedSize +
               launch.dynamicSharedSize;

  const auto set = [this](Input which, uint64_t value) { inputs_[size_t(which)] = value; };
  for (unsigned axis = 0; axis < 3; ++axis) {
    set(alongAxis(Input::BlockSizeX, axis), launch.block[axis]);
    set(alongAxis(Input::GridSizeX, axis), launch.grid[axis]);
    set(alongAxis(Input::OriginalGridSizeX, axis), launch.originalGrid[axis]);
    set(alongAxis(Input::ClusterSizeX, axis), launch.cluster[axis]);
  }
  set(Input::WindowBase, reinterpret_cast<uintptr_t>(window_));
  set(Input::WindowSize, memory.windowSize());
  set(Input::ClusterBase, reinterpret_cast<uintptr_t>(memory.windowOf(0)));
  set(Input::ClusterExtent, memory.extent());
  set(Input::ClusterRank, rank_);
  set(Input::IsExplicitCluster, launch.isExplicitCluster ? 1 : 0);
  set(Input::ParameterBase, reinterpret_cast<uintptr_t>(launch.parameters));
  set(Input::DataBase, reinterpret_cast<uintptr_t>(launch.data));
  set(Input::ManagedBase, reinterpret_cast<uintptr_t>(launch.managedData));
  set(Input::DynamicSharedSize, launch.dynamicSharedSize);
  set(Input::MultiprocessorCount, launch.multiprocessors);
  set(Input::ToolBase, reinterpret_cast<uintptr_t>(launch.toolMemory));
  set(Input::GridId, launch.gridId);
  set(Input::GridWorkspace, reinterpret_cast<uintptr_t>(launch.gridWorkspace));
  barriers_ = {};
}

void ThreadBlock::start(Dim3 index, unsigned multiprocessor, uint64_t following) {
  setIndex(index);
  following_ = following;
  inputs_[size_t(Input::Multiprocessor)] = multiprocessor;
  assignToWorker(multiprocessor);
  isNew_ = true;
  hasExited_ = false;
  rounds_ = 0;
  tensorMemory.allocations = {};
  warpgroupFactors.clear();
}

void ThreadBlock::assignToWorker(unsigned worker) {
  inputs_[size_t(Input::WorkerBase)] =
      reinterpret_cast<uintptr_t>(launch_->workerMemory) + worker * launch_->workerStride;
  inputs_[size_t(Input::CombinedUpdates)] =
      reinterpret_cast<uintptr_t>(&CombinedUpdates::current());
}

std::string ThreadBlock::describe() const {
  const Dim3 index = blockIndexIn(inputs_);
  const auto& reshaping = executable().kernel().reshaping;
  if (!reshaping) return "block " + index.text();
  const Dim3 one{1, 1, 1};
  const Dim3 first = reshaping->convert(index * launch_->block) / reshaping->originalBlock;
  const Dim3 last =
      reshaping->convert((index + one) * launch_->block - one) / reshaping->originalBlock;
  const Dim3 end = launch_->originalGrid - one;
  return fmt::format("a block from {} to {}", first.text(),
                     Dim3{std::min(last.x, end.x), std::min(last.y, end.y), last.z}.text());
}

void ThreadBlock::setUpWarps() {
  const size_t pollingLoops = executable().hasPollingLoop() ? executable().loops().size() : 0;
  for (unsigned warp = 0; warp < warpCount_; ++warp)
    warps_[warp].start(launch_->lanesOf(warp), pollingLoops);
  if (!barriers_.areIdle()) barriers_ = {};
}

void ThreadBlock::run() {
  for (Observer* observer : launch_->observers) observer->onBlockScheduled(*this, isNew_);
  hasExited_ = advance();
  if (!hasExited_) return;
  if (tensorMemory.allocations.units != 0)
    throw KernelFault(KernelFault::Kind::IllegalInstruction,
                      fmt::format("{} exits with {} columns of tensor memory still allocated",
                                  describe(), tensorMemory.allocations.allocatedColumns()));
  for (Observer* observer : launch_->observers) observer->onBlockFinished(*this);
}

bool ThreadBlock::advance() {
  if (std::exchange(isNew_, false)) {
    if (launch_->native == nullptr) {
      setUpWarps();
    } else if (launch_->native->runFromStart(*this, following_)) {
      return true;
    }
  }
  do {
    if (launch_->native != nullptr && barriers_.areIdle()) {
      launch_->native->run(*this, 0, warpCount_);
      if (haveAllExited()) return true;
    }
    runReadyWarps();
    barriers_.update(*this);
  } while (anyWarpHas(Path::State::Ready));
  return haveAllExited();
}

bool ThreadBlock::wakeWarps(bool wakesAll) {
  bool hasWoken = false;
  for (Warp& each : std::span(warps_).first(warpCount_)) {
    if (!each.has(Path::State::Yielded) || !(wakesAll || each.hasAwaitedPhaseCompleted())) continue;
    each.wakeYielded();
    hasWoken = true;
  }
  return hasWoken;
}

void ThreadBlock::runReadyWarps() {
  std::optional<Permutation> order;
  if (const auto& seed = launch_->scheduleSeed)
    order.emplace(warpCount_, std::initializer_list<uint64_t>{*seed, linearIndex(), ++rounds_});
  for (unsigned position = 0; position < warpCount_; ++position) {
    const unsigned index = order ? unsigned((*order)[position]) : position;
    if (warps_[index].has(Path::State::Ready)) runWarp(index);
  }
}

void ThreadBlock::runWarp(unsigned index) {
  // With one warp, `advance` has already offered it to compiled code as the whole block.
  if (launch_->native != nullptr && warpCount_ > 1) launch_->native->run(*this, index, index + 1);
  interpret(*this, index);
}

bool ThreadBlock::anyWarpHas(Path::State state) const {
  return std::ranges::any_of(warps(), [state](const Warp& each) { return each.has(state); });
}

bool ThreadBlock::haveAllExited() const { return std::ranges::all_of(warps(), &Warp::hasExited); }

}  // namespace ocelot::emulator
