#include "translator/handover/compiled_kernel.h"

#include <cstring>

#include "emulator/thread_block.h"
#include "translator/emit/region_state.h"
#include "translator/handover/compact_form.h"
#include "translator/handover/segment_run.h"
#include "translator/handover/warp_registers.h"

namespace ocelot::translator {
namespace {

using emulator::Path;
using emulator::Warp;

/// A thread block that polls across barriers yields after this many regions.
constexpr unsigned kRegionsBeforeYielding = 256;
constexpr uint64_t kMaxInterleavedBlocks = 8;

/// One call from the emulator into compiled code, for a range of a thread block's warps. It
/// compacts their registers, runs regions for as long as all slices stop at the same point, and
/// gives the warps back when they disagree or one parks.
class NativeActivation : private RegionState {
 public:
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): only the used slices are filled in
  NativeActivation(const emulator::RegisterExpander& expander, const RegionPlan& plan,
                   RegionTable& regions, emulator::ThreadBlock& block, unsigned firstWarp,
                   unsigned endWarp)
      : expander_(expander),
        plan_(plan),
        regions_(regions),
        block_(block),
        firstWarp_(firstWarp),
        endWarp_(endWarp),
        firstSlice_(firstWarp * kWarpSize / plan.lanes()),
        endSlice_(endWarp * kWarpSize / plan.lanes()) {
    inputs = &block.inputs();
    registers = block.registersOf(0);
    scratch = block.registersOf(block.warpCount());
    execute = executeInEmulator;
    thread_local AccessHistory threadHistory;
    history = &threadHistory;
    const emulator::CacheHints hints = block.launch().cacheHints;
    stepsAhead = hints.stepsAhead;
    plainStoreBits = hints.streamsStores ? emulator::kCacheLine - 1 : ~uint64_t{0};
    waiting = nullptr;
    if (const size_t cells = kMaxSlices * plan_.maxFrontierSize(); cells != 0) {
      thread_local std::vector<LaneMask> rows;
      if (rows.size() < cells) rows.resize(cells);
      waiting = rows.data();
    }
  }

  NativeActivation(const NativeActivation&) = delete;
  NativeActivation& operator=(const NativeActivation&) = delete;
  ~NativeActivation() {
#ifdef __x86_64__
    if (block_.launch().cacheHints.streamsStores) __builtin_ia32_sfence();
#endif
  }

  void run() {
    if (plan_.runsWholeBlocks()) return;
    const std::optional<BlockId> entry = commonEntry();
    if (entry && regions_.request(*entry) && enter(*entry)) leave(runRegions(*entry));
  }

  bool runFromStart(uint64_t& following) {
    if (!regions_.request(0)) {
      block_.setUpWarps();
      return false;
    }
    const Dim3 grid = block_.launch().grid;
    for (Dim3 index = emulator::blockIndexIn(block_.inputs());; --following) {
      if (plan_.interleavesThreadBlocks() && block_.launch().dynamicSharedSize == 0) {
        const uint64_t count = std::min<uint64_t>(following + 1, kMaxInterleavedBlocks);
        index = runInterleaved(index, count);
        following -= count - 1;
      } else if (!runNewBlock()) {
        return false;
      }
      if (following == 0 || block_.tensorMemory.allocations.units != 0) return true;
      block_.setIndex(index = grid.after(index));
      block_.warpgroupFactors.clear();
    }
  }

 private:
  enum class Outcome : uint8_t { Finished, Stopped, Yielded };

  /// Copies in pieces of a fixed size, which need no call.
  void placeAllThreadsAtStart() {
    constexpr unsigned kPiece = 8;
    for (unsigned slice = 0; slice < endSlice_; slice += kPiece)
      std::memcpy(&lanes[slice], &plan_.lanesAtStart()[slice], kPiece * sizeof(LaneMask));
  }

  /// Returns whether the thread block has finished.
  bool runNewBlock() {
    if (plan_.runsWholeBlocks())
      return callRegion(0, 0, unsigned(plan_.blockDim().volume())) == kFinished;
    placeAllThreadsAtStart();
    const Outcome outcome = runRegions(0);
    if (outcome == Outcome::Finished) return true;
    block_.setUpWarps();
    leave(outcome);
    return false;
  }

  /// Runs `count` thread blocks from `first` on, a region of each in turn. Their slices never wait
  /// or park, so their registers and lanes are all of their state. Returns the last one's index.
  Dim3 runInterleaved(Dim3 first, uint64_t count) {
    struct Member {
      Dim3 index;
      BlockId next;
      std::array<LaneMask, kMaxSlices> lanes;
      AccessHistory history;
    };
    thread_local std::vector<Member> allMembers(kMaxInterleavedBlocks);
    thread_local Reservation files;
    const size_t filesSize = block_.registersOf(endWarp_) - block_.registersOf(0);
    if (files.size() < count * filesSize) {
      files = Reservation(kMaxInterleavedBlocks * filesSize);
      files.open(0, files.size());
    }
    const unsigned slices = endSlice_;
    const std::span members = std::span(allMembers).first(count);
    placeAllThreadsAtStart();
    for (Dim3 index = first; Member& member : members) {
      member.index = std::exchange(index, block_.launch().grid.after(index));
      member.next = 0;
      std::copy_n(lanes.begin(), slices, member.lanes.begin());
    }
    for (uint64_t running = count; running != 0;) {
      for (Member& member : members) {
        if (member.next == kernel::kExit) continue;
        block_.setIndex(member.index);
        history = &member.history;
        registers = files.start() + (&member - members.data()) * filesSize;
        std::copy_n(member.lanes.begin(), slices, lanes.begin());
        Stop stop = callRegion(member.next, 0, slices);
        if (stop == kStopsDiffer) stop = runSlicesToSyncPoint();
        std::copy_n(lanes.begin(), slices, member.lanes.begin());
        member.next = stop == kFinished ? kernel::kExit : stop;
        running -= uint64_t(stop == kFinished);
      }
    }
    return members.back().index;
  }

  /// Runs a region for the whole thread block, and then those after it that idle slices go on to.
  [[gnu::always_inline]] Stop runOnBusySlices(BlockId entry) {
    while (const std::optional<BusySlices>& busy = plan_.busySlicesFrom(entry)) {
      const Stop stop = callRegion(entry, busy->first, busy->end);
      if (stop != busy->stopOfOthers || busy->resumePoint == kernel::kExit)
        return addIdleSlices(*busy, stop);
      entry = busy->resumePoint;
    }
    return callRegion(entry, firstSlice_, endSlice_);
  }

  /// Goes from region to region for as long as all slices agree on the next.
  [[gnu::always_inline]] Outcome runRegions(BlockId next) {
    const bool isWholeBlock = endWarp_ - firstWarp_ == block_.warpCount();
    for (unsigned regionsRun = 1;; ++regionsRun) {
      Stop stop = isWholeBlock ? runOnBusySlices(next) : callRegion(next, firstSlice_, endSlice_);
      if (stop == kStopsDiffer) stop = runSlicesToSyncPoint();
      if (stop >= kParked) return stop == kFinished ? Outcome::Finished : Outcome::Stopped;
      next = plan_.resumePointAfter(stop);
      if (next != kernel::kExit && (isWholeBlock || next == stop)) continue;
      if (!isWholeBlock || !plan_.isBlockWideBarrier(stop)) return Outcome::Stopped;
      const kernel::BasicBlock& barrier = plan_.kernel().blocks[stop];
      if (!barrier.operations[0].results.empty()) reduceAtBarrier(barrier.operations[0]);
      next = barrier.next;
      if (regionsRun >= kRegionsBeforeYielding && plan_.executable().hasPollingLoop()) {
        forEachSlice([&](unsigned slice) { stops[slice] = next; });
        return Outcome::Yielded;
      }
      if (plan_.resumesWaitingLanes(next))
        forEachSlice([&](unsigned slice) { std::ranges::fill(waitingRowOf(slice, next), 0); });
    }
  }

  /// Computes the result of `bar.red`. Its register is always varying, so every lane is written.
  void reduceAtBarrier(const kernel::Operation& barrier) {
    const kernel::Value& predicate = barrier.predicate();
    uint32_t threads = 0;
    uint32_t trueThreads = 0;
    forEachSlice([&](unsigned slice) {
      if (lanes[slice] == 0) return;
      std::byte* storage = predicate.isConstant ? nullptr : storageOf(slice, predicate.reg());
      if (storage != nullptr) expand(plan_.divergence().shapeOf(predicate.reg()), storage);
      for (const unsigned lane : SetBits(lanes[slice])) {
        ++threads;
        trueThreads +=
            uint32_t(storage != nullptr ? storage[lane] != std::byte{} : predicate.payload != 0);
      }
    });
    const bool result = barrier.has(ptx::Modifier::And) ? trueThreads == threads : trueThreads != 0;
    forEachSlice([&](unsigned slice) {
      std::byte* storage = storageOf(slice, barrier.results[0]);
      if (barrier.has(ptx::Modifier::Popc)) {
        std::fill_n(reinterpret_cast<uint32_t*>(storage), plan_.lanes(), trueThreads);
      } else {
        std::fill_n(storage, plan_.lanes(), std::byte(result));
      }
    });
  }

  /// Exceptions cannot pass through generated code, so a fault is kept until the region returns.
  static bool executeInEmulator(RegionState* state, uint32_t instruction, uint32_t warp,
                                LaneMask active, std::byte* file) noexcept {
    auto& activation = *static_cast<NativeActivation*>(state);
    emulator::Issue issue = activation.block_.issueFor(warp, active);
    issue.registers = file;
    issue.instruction = &activation.plan_.executable().instruction(instruction);
    try {
      issue.instruction->handler(issue);
      return true;
    } catch (...) {
      activation.fault_ = std::current_exception();
      return false;
    }
  }

  template <class Visitor>
  void forEachSlice(Visitor visit) const {
    for (unsigned slice = firstSlice_; slice < endSlice_; ++slice) visit(slice);
  }

  unsigned firstLaneOf(unsigned slice) const { return slice * plan_.lanes() % kWarpSize; }
  unsigned warpOf(unsigned slice) const { return slice * plan_.lanes() / kWarpSize; }
  LaneMask slicePartOf(unsigned slice, LaneMask ofWarp) const {
    return LaneMask(ofWarp >> firstLaneOf(slice) & lowBits(plan_.lanes()));
  }

  std::span<LaneMask> waitingRowOf(unsigned slice, BlockId stop) const {
    return {waiting + slice * plan_.maxFrontierSize(), plan_.divergence().waitingAt(stop).size()};
  }

  std::byte* storageOf(unsigned slice, Register reg) const {
    return WarpRegisters(plan_, block_, warpOf(slice)).storageOf(firstLaneOf(slice), reg);
  }

  /// The basic block at which every live warp is ready, if there is one, and if compiled code can
  /// represent where their other lanes wait.
  std::optional<BlockId> commonEntry() const {
    std::optional<BlockId> entry;
    for (unsigned index = firstWarp_; index < endWarp_; ++index) {
      const Warp& warp = block_.warp(index);
      if (warp.hasExited()) continue;
      const Path& front = warp.paths().front();
      if (front.state != Path::State::Ready || entry.value_or(front.block) != front.block)
        return std::nullopt;
      entry = front.block;
      const auto isInFrontier = [&](const Path& path) {
        return plan_.resumesWaitingLanes(front.block) &&
               std::ranges::binary_search(plan_.divergence().waitingAt(front.block), path.block);
      };
      if (!std::all_of(warp.paths().begin() + 1, warp.paths().end(), isInFrontier))
        return std::nullopt;
    }
    return entry;
  }

  /// Converts the warps' paths and registers. If it returns false, no live value has changed.
  bool enter(BlockId entry) {
    const BlockSet& frontier = plan_.divergence().waitingAt(entry);
    bool hasExpectedLanes = true;
    forEachSlice([&](unsigned slice) {
      const std::vector<Path>& paths = block_.warp(warpOf(slice)).paths();
      lanes[slice] = paths.empty() ? 0 : slicePartOf(slice, paths.front().lanes);
      LaneMask live = lanes[slice];
      if (plan_.resumesWaitingLanes(entry)) {
        for (size_t index = 0; index < frontier.size(); ++index) {
          const auto path = std::ranges::find(paths, frontier[index], &Path::block);
          live |= waitingRowOf(slice, entry)[index] =
              path == paths.end() ? 0 : slicePartOf(slice, path->lanes);
        }
      }
      hasExpectedLanes &=
          live == 0 || live == lowBits(plan_.lanes()) || !plan_.divergence().hasAllLanes(entry);
    });
    return hasExpectedLanes && compactRegisters();
  }

  /// A warp that is compacted stays so if another is declined.
  bool compactRegisters() {
    for (unsigned warp = firstWarp_; warp < endWarp_; ++warp)
      if (!WarpRegisters(plan_, block_, warp).compactFor(expander_)) return false;
    return true;
  }

  Stop callRegion(BlockId entry, unsigned first, unsigned end) {
    const RegionFunction function = regions_[entry];
    const Stop stop = function != nullptr
                          ? function(this, first, end)
                          : runInSegments(plan_, regions_, entry, *this, first, end);
    if (stop == kStopsDiffer && fault_) std::rethrow_exception(fault_);
    return stop;
  }

  /// Puts the slices that skipped a region where it would have. Returns the stop of all slices.
  Stop addIdleSlices(const BusySlices& busy, Stop stopOfBusy) {
    const bool exit = busy.stopOfOthers == kernel::kExit;
    const std::span cells(exit ? lanes : stops);
    const uint32_t value = exit ? 0 : busy.stopOfOthers;
    std::ranges::fill(cells.first(busy.first), value);
    std::ranges::fill(cells.subspan(busy.end, endSlice_ - busy.end), value);
    return exit || stopOfBusy == busy.stopOfOthers ? stopOfBusy : kStopsDiffer;
  }

  /// Runs each slice on alone until it exits, parks or reaches a barrier. Returns their common
  /// stop.
  Stop runSlicesToSyncPoint() {
    Stop common = kFinished;
    forEachSlice([&](unsigned slice) {
      while (lanes[slice] != 0 && stops[slice] < kParked && plan_.resumesWithoutSync(stops[slice]))
        callRegion(stops[slice], slice, slice + 1);
      if (lanes[slice] != 0)
        common = common == kFinished || common == stops[slice] ? stops[slice] : kStopsDiffer;
    });
    return common;
  }

  /// Converts the stops back to paths.
  void leave(Outcome outcome) {
    for (unsigned warp = firstWarp_; warp < endWarp_; ++warp) block_.warp(warp).removeAll();
    forEachSlice([&](unsigned slice) {
      if (lanes[slice] == 0) return;
      Warp& warp = block_.warp(warpOf(slice));
      const BlockId stop = stops[slice] & ~kParked;
      const bool isParked = stops[slice] != stop;
      const bool yields = outcome == Outcome::Yielded ||
                          (isParked && plan_.boundaryAt(stop) == BoundaryKind::PollingLatch);
      Path::State state =
          plan_.kernel().blocks[stop].isBarrier() ? Path::State::AtBarrier : Path::State::Ready;
      if (yields) state = Path::State::Yielded;
      warp.place({stop, lanes[slice] << firstLaneOf(slice), state});
      const BlockSet& frontier = plan_.divergence().waitingAt(stop);
      for (size_t index = 0; isParked && index < frontier.size(); ++index)
        warp.place({frontier[index], waitingRowOf(slice, stop)[index] << firstLaneOf(slice)});
    });
    for (unsigned warp = firstWarp_; warp < endWarp_; ++warp)
      WarpRegisters(plan_, block_, warp).leaveCompact(expander_);
  }

  const emulator::RegisterExpander& expander_;
  const RegionPlan& plan_;
  RegionTable& regions_;
  emulator::ThreadBlock& block_;
  unsigned firstWarp_;
  unsigned endWarp_;
  unsigned firstSlice_;
  unsigned endSlice_;
  std::exception_ptr fault_;
};

}  // namespace

void CompiledKernel::run(emulator::ThreadBlock& block, unsigned firstWarp, unsigned endWarp) {
  NativeActivation(*this, plan_, regions_, block, firstWarp, endWarp).run();
}

bool CompiledKernel::runFromStart(emulator::ThreadBlock& block, uint64_t& following) {
  return NativeActivation(*this, plan_, regions_, block, 0, block.warpCount())
      .runFromStart(following);
}

void CompiledKernel::expandRegisters(emulator::ThreadBlock& block, unsigned warp) const {
  WarpRegisters(plan_, block, warp).expandAll();
}

}  // namespace ocelot::translator
