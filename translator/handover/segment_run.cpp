#include "translator/handover/segment_run.h"

#include "emulator/warp.h"

namespace ocelot::translator {
namespace {

/// Counted over all polling loops that span segments.
constexpr unsigned kSpanningSpinsBeforeParking = 256;

class SliceRun {
 public:
  /// `paths` is scratch space.
  SliceRun(const RegionPlan& plan, const RegionTable& functions, RegionState& state, unsigned slice,
           emulator::Warp& paths)
      : plan_(plan),
        functions_(functions),
        state_(state),
        slice_(slice),
        row_(state.waiting + slice * plan.maxFrontierSize()),
        paths_(paths) {}

  /// Returns the slice's stop, or kFinished, or kStopsDiffer after a fault.
  Stop runFrom(BlockId entry) {
    paths_.removeAll();
    // A latch is in no segment. If it is a size cut, the slice has stopped there already.
    const bool passesLatch = plan_.boundaryAt(entry) == BoundaryKind::SizeCut &&
                             plan_.segments().containing(entry) == nullptr;
    paths_.place({passesLatch ? plan_.kernel().blocks[entry].next : entry, state_.lanes[slice_]});
    const BlockSet& frontier = plan_.divergence().waitingAt(entry);
    for (size_t column = 0; plan_.resumesWaitingLanes(entry) && column < frontier.size(); ++column)
      paths_.place({frontier[column], row_[column]});

    for (unsigned spins = 0; !paths_.hasExited();) {
      const auto [block, lanes, pathState] = paths_.paths().front();
      if (const Segment* segment = plan_.segments().containing(block)) {
        const Stop stop = call(*segment);
        if (stop != kFinished) return stop == kStopsDiffer ? stop : stopAtFirstPath(true);
      } else if (plan_.endsRegion(block)) {
        return stopAtFirstPath(paths_.paths().size() > 1);
      } else if (plan_.resumesWaitingLanes(block) && ++spins > kSpanningSpinsBeforeParking) {
        return stopAtFirstPath(true);
      } else {
        paths_.remove(lanes);
        paths_.place({plan_.kernel().blocks[block].next, lanes});
      }
    }
    state_.lanes[slice_] = 0;
    return kFinished;
  }

 private:
  /// Returns kFinished if no lane is left in the segment.
  Stop call(const Segment& segment) {
    std::fill_n(row_, segment.ports.size(), 0);
    LaneMask inside = 0;
    for (const emulator::Path& path : paths_.paths()) {
      if (!segment.contains(path.block)) break;
      inside |= row_[segment.columnOf(path.block)] = path.lanes;
    }
    state_.lanes[slice_] = paths_.liveLanes();
    state_.stops[slice_] = kFinished;
    const Stop returned = functions_[segment](&state_, slice_, slice_ + 1);
    const Stop stop = state_.stops[slice_];
    if (stop == kFinished && returned == kStopsDiffer) return returned;

    paths_.remove(inside);
    for (size_t column = segment.columnOf(segment.end); column < segment.ports.size(); ++column)
      if (row_[column] != 0) paths_.place({segment.ports[column], row_[column]});
    if (stop == kFinished) return stop;
    paths_.place({stop & ~kParked, state_.lanes[slice_]});
    for (const BlockId waiting : plan_.divergence().waitingAt(stop & ~kParked))
      if (segment.contains(waiting)) paths_.place({waiting, row_[segment.columnOf(waiting)]});
    return stop;
  }

  Stop stopAtFirstPath(bool parks) {
    const emulator::Path first = paths_.takeReady();
    state_.lanes[slice_] = first.lanes;
    if (!parks) return state_.stops[slice_] = first.block;
    const BlockSet& frontier = plan_.divergence().waitingAt(first.block);
    std::fill_n(row_, frontier.size(), 0);
    for (const emulator::Path& path : paths_.paths())
      row_[std::ranges::lower_bound(frontier, path.block) - frontier.begin()] = path.lanes;
    return state_.stops[slice_] = first.block | kParked;
  }

  const RegionPlan& plan_;
  const RegionTable& functions_;
  RegionState& state_;
  unsigned slice_;
  LaneMask* row_;
  emulator::Warp& paths_;
};

}  // namespace

Stop runInSegments(const RegionPlan& plan, const RegionTable& functions, BlockId entry,
                   RegionState& state, unsigned firstSlice, unsigned endSlice) {
  thread_local emulator::Warp paths;
  Stop common = kFinished;
  for (unsigned slice = firstSlice; slice < endSlice; ++slice) {
    if (state.lanes[slice] == 0) continue;
    const Stop stop = SliceRun(plan, functions, state, slice, paths).runFrom(entry);
    if (stop == kStopsDiffer) return stop;
    if (stop != kFinished) common = common == kFinished || common == stop ? stop : kStopsDiffer;
  }
  return common;
}

}  // namespace ocelot::translator
