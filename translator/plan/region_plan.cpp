#include "translator/plan/region_plan.h"

#include <set>

#include "translator/plan/possible_lanes.h"

namespace ocelot::translator {
namespace {

using namespace kernel;

// Sizes are in operations.

/// LLVM's compile time grows faster than the size of a function.
constexpr size_t kMaxRegionSize = 500;
/// Code that several regions reach is copied into each, up to this size.
constexpr size_t kMaxDuplicatedSize = 120;
/// A region that no size cut brings below this is run in segments.
constexpr size_t kMaxFunctionSize = 1200;
/// If overlapping regions would be this many times the kernel's size, they share segments too.
constexpr size_t kMaxDuplication = 3;
constexpr size_t kMaxInterleavedSize = 300;
constexpr size_t kMinCompilationUnitSize = 300;
constexpr size_t kMaxSmallKernelSize = 1500;
constexpr size_t kMaxMediumKernelSize = 6000;

bool waitsForWholeBlock(const Operation& barrier) {
  return !barrier.has(Modifier::Arrive) && barrier.barrierId().isConstant &&
         barrier.barrierId().payload < kClusterBarrier &&
         barrier.threadCount() == Value::constant(0, 32);
}

}  // namespace

RegionPlan::RegionPlan(const emulator::Executable& executable,
                       analysis::Specialization specialization)
    : executable_(executable),
      specialization_(std::move(specialization)),
      divergence_(kernel(), executable.liveness(), specialization_),
      dependence_(kernel(), divergence_),
      possibleLanes_(findPossibleLanes(kernel(), divergence_, dependence_, specialization_)),
      isSmall_(kernel().operationCount() <= kMaxSmallKernelSize),
      boundaries_(kernel().blocks.size(), BoundaryKind::None),
      isBlockWideBarrier_(boundaries_.size()),
      resumePointAfter_(boundaries_.size(), kExit),
      resumePoints_{0},
      busySlices_(boundaries_.size()) {
  if (isScalar()) return;
  lanesAtStart_.resize(kMaxBlockThreads / analysis::Pattern::kShortestGroup);
  for (uint64_t thread = 0; thread < blockDim().volume(); ++thread)
    lanesAtStart_[thread / lanes()] |= LaneMask{1} << thread % lanes();
  const auto predecessors = analysis::predecessorsOf(kernel());
  for (BlockId id = 0; id < boundaries_.size(); ++id) {
    if (kernel().blocks[id].isBarrier()) {
      isBlockWideBarrier_[id] = waitsForWholeBlock(kernel().blocks[id].operations[0]);
      if (isFallThroughBarrier(id)) {
        // In a thread block of one converged slice there is nothing to wait for.
        if (blockDim().volume() <= lanes() && divergence_.waitingAt(id).empty()) continue;
        resumePointAfter_[id] = kernel().blocks[id].next;
      }
      boundaries_[id] = BoundaryKind::Barrier;
      resumePoints_ = analysis::including(std::move(resumePoints_), kernel().blocks[id].next);
    } else if (kernel().blocks[id].keepsWarpsInStep()) {
      placeStepBoundary(id);
    } else if (executable.pollingLoopClosedBy(id) != analysis::kNoLoop) {
      boundaries_[id] = BoundaryKind::PollingLatch;
    } else if (needsCollectiveCheck(id, predecessors[id])) {
      boundaries_[id] = BoundaryKind::Collective;
    }
    if (boundaries_[id] != BoundaryKind::None)
      maxFrontierSize_ = std::max(maxFrontierSize_, divergence_.waitingAt(id).size());
  }
  cutInterleavedLoops();
  placeSizeCuts(predecessors);
  for (BlockId id = 0; id < boundaries_.size(); ++id)
    if (resumesWithoutSync(id)) resumePointAfter_[id] = id;
  listShapedRegisters();
  for (const BlockId entry : resumePoints_) busySlices_[entry] = findBusySlices(*this, entry);
  interleavesThreadBlocks_ = canInterleaveThreadBlocks();
  convergedVersions_ = ConvergedVersions(*this);
  unrolled_ = unrollRegions(*this).value_or(UnrolledRegions());
  if (!isSmall_) splitRegionsOver(largestFunctionSize(), kMaxRegionSize);
}

void RegionPlan::splitEveryRegion(size_t segmentSize) {
  if (isScalar()) return;
  isSmall_ = interleavesThreadBlocks_ = false;
  convergedVersions_ = {};
  unrolled_ = {};
  splitRegionsOver(segmentSize, segmentSize);
}

void RegionPlan::listShapedRegisters() {
  std::set<BlockId> blocks(resumePoints_.begin(), resumePoints_.end());
  for (BlockId id = 0; id < boundaries_.size(); ++id) {
    if (boundaries_[id] == BoundaryKind::None) continue;
    blocks.insert(id);
    blocks.insert(divergence_.waitingAt(id).begin(), divergence_.waitingAt(id).end());
  }
  shapedRegisters_.resize(boundaries_.size());
  for (const BlockId id : blocks)
    std::ranges::copy_if(executable_.liveness().at(id), std::back_inserter(shapedRegisters_[id]),
                         [this](Register reg) { return !divergence_.shapeOf(reg).isVarying(); });
}

void RegionPlan::cutInterleavedLoops() {
  for (analysis::LoopId id = 0; id < executable_.loops().size(); ++id) {
    if (const analysis::Loop& loop = executable_.loops()[id]; shouldInterleave(loop)) {
      boundaries_[loop.header] = BoundaryKind::InterleavedLoop;
      resumePoints_ = analysis::including(std::move(resumePoints_), loop.header);
    }
  }
}

/// A KeepInStep mark ends a region as a barrier does. It is ignored where the slice would have to
/// park for it.
void RegionPlan::placeStepBoundary(BlockId mark) {
  if (blockDim().volume() <= lanes() || !divergence_.waitingAt(mark).empty()) return;
  boundaries_[mark] = BoundaryKind::Barrier;
  resumePointAfter_[mark] = kernel().blocks[mark].next;
  resumePoints_ = analysis::including(std::move(resumePoints_), kernel().blocks[mark].next);
}

/// Whether slices that have all reached the barrier can simply go on. They cannot if it computes a
/// reduction, or if the kernel polls, since the thread block may then have to yield there.
bool RegionPlan::isFallThroughBarrier(BlockId barrier) const {
  return isBlockWideBarrier_[barrier] && kernel().blocks[barrier].operations[0].results.empty() &&
         !executable_.hasPollingLoop();
}

bool RegionPlan::endsRegionIn(const analysis::Loop& loop) const {
  return boundaries_[loop.header] == BoundaryKind::InterleavedLoop ||
         std::count(&boundaries_[loop.header], &boundaries_[loop.latch], BoundaryKind::Barrier) !=
             0;
}

/// In a grid-stride loop, or one that goes down columns, one slice's iterations touch memory far
/// apart, while the same iteration of neighbouring slices touches adjacent memory. Only small
/// outermost loops that contain no other boundary are interleaved.
bool RegionPlan::shouldInterleave(const analysis::Loop& loop) const {
  const auto isNone = [](BoundaryKind kind) { return kind == BoundaryKind::None; };
  const size_t size =
      executable_.firstInstructionOf(loop.latch) - executable_.firstInstructionOf(loop.header);
  return loop.parent == analysis::kNoLoop && blockDim().volume() > lanes() &&
         size < kMaxInterleavedSize &&
         std::all_of(&boundaries_[loop.header], &boundaries_[loop.latch] + 1, isNone) &&
         (streamsMemory(loop) || (dependence_.countRowsOf(loop, Opcode::Ld, divergence_) != 0 &&
                                  !dependence_.stridesOverBlock(loop)));
}

bool RegionPlan::streamsMemory(const analysis::Loop& loop) const {
  return dependence_.stridesOverGrid(loop) ||
         dependence_.countRowsOf(loop, Opcode::St, divergence_) != 0;
}

// A loop that only loads down columns, as a plain matrix product does, has too little work in one
// iteration for a turn. The first-level cache should keep a turn's rows for the other slices, even
// if they lie a power of two apart and so share one of its sets.
unsigned RegionPlan::iterationsPerTurn(const analysis::Loop& loop) const {
  constexpr unsigned kRowsPerTurn = 12;
  if (streamsMemory(loop)) return 1;
  return std::max(1U, kRowsPerTurn / dependence_.countRowsOf(loop, Opcode::Ld, divergence_));
}

/// Thread blocks can share one ThreadBlock if they use neither its memory nor its scheduler. A tool
/// may rely on a worker's running one at a time.
bool RegionPlan::canInterleaveThreadBlocks() const {
  const auto needsScheduler = [](BoundaryKind kind) {
    return kind == BoundaryKind::Barrier || kind == BoundaryKind::Collective ||
           kind == BoundaryKind::PollingLatch;
  };
  bool hasStreamingLoop = false;
  for (analysis::LoopId id = 0; id < executable_.loops().size(); ++id) {
    const analysis::Loop& loop = executable_.loops()[id];
    hasStreamingLoop |=
        boundaries_[loop.header] == BoundaryKind::InterleavedLoop && streamsMemory(loop);
  }
  const auto hasProbe = [](const Origin& origin) { return origin.isProbe; };
  return isSmall_ && std::ranges::none_of(kernel().origins, hasProbe) &&
         kernel().staticSharedSize == 0 && kernel().stackSize == 0 && !kernel().hasDynamicStack &&
         hasStreamingLoop && std::ranges::none_of(boundaries_, needsScheduler);
}

bool RegionPlan::repaysFastPaths(BlockId block) const {
  return isSmall_ || (executable_.instructions().size() <= kMaxMediumKernelSize &&
                      executable_.loops().innermostAt(block) != analysis::kNoLoop);
}

bool RegionPlan::prefetchesIn(BlockId block) const {
  if (!repaysFastPaths(block) || isScalar()) return false;
  analysis::LoopId id = executable_.loops().innermostAt(block);
  if (id != analysis::kNoLoop && kernel().blocks[executable_.loops()[id].header].startsWaterfall())
    id = executable_.loops()[id].parent;
  if (id == analysis::kNoLoop) return true;
  const analysis::Loop& loop = executable_.loops()[id];
  if (boundaries_[loop.header] == BoundaryKind::InterleavedLoop) return streamsMemory(loop);
  return endsRegionIn(loop) || dependence_.stridesOverGrid(loop) ||
         dependence_.stridesOverBlock(loop);
}

/// A collective needs a check if other lanes may be waiting while it runs. In a straight run of
/// collectives with the same constant member mask, the first check covers the rest.
bool RegionPlan::needsCollectiveCheck(BlockId block,
                                      const std::vector<BlockId>& predecessors) const {
  const BasicBlock& code = kernel().blocks[block];
  if (!code.waitsForWarp() || divergence_.waitingAt(block).empty()) return false;
  if (predecessors != std::vector{block - 1}) return true;
  const BasicBlock& before = kernel().blocks[block - 1];
  const Value& memberMask = code.operations[0].memberMask();
  return before.isBranch() || !before.waitsForWarp() || !memberMask.isConstant ||
         before.operations[0].memberMask() != memberMask;
}

/// Walks the basic blocks in order, and cuts where the current region has grown too large or where
/// several regions meet, provided that much code follows. A cut needs an empty frontier, because
/// all live lanes of a slice must stop there together.
void RegionPlan::placeSizeCuts(const std::vector<std::vector<BlockId>>& predecessors) {
  const analysis::Loops& loops = executable_.loops();
  std::vector<BlockId> regionOf(boundaries_.size());
  size_t size = 0;
  for (BlockId id = 0; id < boundaries_.size(); ++id) {
    const bool isResumePoint = std::ranges::binary_search(resumePoints_, id);
    std::set<BlockId> reachingRegions;
    if (isResumePoint) reachingRegions.insert(id);
    for (const BlockId before : predecessors[id])
      if (before < id && boundaries_[before] != BoundaryKind::Barrier)
        reachingRegions.insert(regionOf[before]);
    if (isResumePoint) size = 0;

    const analysis::LoopId outermost = loops.outermostBetween(id, kExit);
    const bool mayCut = boundaries_[id] == BoundaryKind::None &&
                        divergence_.waitingAt(id).empty() &&
                        (outermost == analysis::kNoLoop || !executable_.polls(outermost));
    // A small loop stays in one piece.
    const analysis::LoopId loop = loops.innermostAt(id);
    const bool isInSmallLoop =
        loop != analysis::kNoLoop && executable_.firstInstructionOf(loops[loop].latch) -
                                             executable_.firstInstructionOf(loops[loop].header) <
                                         kMaxRegionSize;
    const bool isWorthCutting =
        (size > kMaxRegionSize && !isInSmallLoop) || reachingRegions.size() > 1;
    if (mayCut && isWorthCutting && sizeOfRegion(id, kMaxDuplicatedSize) > kMaxDuplicatedSize) {
      boundaries_[id] = BoundaryKind::SizeCut;
      resumePoints_ = analysis::including(std::move(resumePoints_), id);
      reachingRegions = {id};
      size = 0;
    }
    regionOf[id] = reachingRegions.size() == 1 ? *reachingRegions.begin() : id;
    size += kernel().blocks[id].operations.size();
  }
}

/// Exact up to `limit`, and otherwise more than that.
size_t RegionPlan::sizeOfRegion(BlockId entry, size_t limit) const {
  size_t size = 0;
  for (const BlockId id : blocksOfRegions({entry}, limit))
    if (id == entry || !endsRegion(id)) size += kernel().blocks[id].operations.size();
  return size;
}

size_t RegionPlan::largestFunctionSize() const {
  size_t total = 0;
  for (const BlockId entry : resumePoints_)
    if (const size_t size = sizeOfRegion(entry, kMaxFunctionSize); size <= kMaxFunctionSize)
      total += size;
  return total > kMaxDuplication * kernel().operationCount() ? kMaxDuplicatedSize
                                                             : kMaxFunctionSize;
}

void RegionPlan::splitRegionsOver(size_t limit, size_t segmentSize) {
  BlockSet oversized;
  for (BlockId id = 0; id < boundaries_.size(); ++id)
    if ((resumesWaitingLanes(id) || std::ranges::binary_search(resumePoints_, id)) &&
        sizeOfRegion(id, limit) > limit)
      oversized.push_back(id);
  segments_ = Segments(*this, std::move(oversized), segmentSize);
  for (const Segment& segment : segments_.all())
    maxFrontierSize_ = std::max(maxFrontierSize_, segment.ports.size());
}

std::vector<CompilationUnit> RegionPlan::compilationUnits() const {
  if (isUnrolled()) return {{{FunctionKey()}, unrolled_.size}};
  std::vector<CompilationUnit> units;
  const auto add = [&](FunctionKey function, size_t size) {
    if (units.empty() || units.back().size >= kMinCompilationUnitSize) units.emplace_back();
    units.back().functions.push_back(function);
    units.back().size += size;
  };
  for (const BlockId entry : resumePoints_) {
    if (segments_.runRegion(entry)) continue;
    size_t size = 0;
    for (const BlockId id : blocksOfRegion(entry)) {
      const bool hasTwoVersions =
          convergedVersions_.exists(id) && !convergedVersions_.isOnlyVersion(id);
      if (id == entry || !endsRegion(id))
        size += (hasTwoVersions ? 2 : 1) * kernel().blocks[id].operations.size();
    }
    add({entry}, size);
  }
  for (const Segment& segment : segments_.all()) add({segment.first, true}, segment.size);
  return units;
}

BlockSet RegionPlan::blocksOfRegions(const BlockSet& entries, size_t limit) const {
  std::set<BlockId> reached;
  std::vector<BlockId> worklist;
  const auto reach = [&](BlockId id) {
    if (reached.insert(id).second) worklist.push_back(id);
  };
  for (const BlockId entry : entries) {
    if (resumesWaitingLanes(entry)) std::ranges::for_each(divergence_.waitingAt(entry), reach);
    reach(entry);
  }
  for (size_t size = 0; !worklist.empty() && size <= limit;) {
    const BlockId id = worklist.back();
    worklist.pop_back();
    if (boundaries_[id] == BoundaryKind::Barrier ||
        (boundaries_[id] == BoundaryKind::SizeCut && !std::ranges::binary_search(entries, id)))
      continue;
    size += kernel().blocks[id].operations.size();
    BasicBlock::forEachSuccessor(kernel().blocks[id], reach);
  }
  return {reached.begin(), reached.end()};
}

}  // namespace ocelot::translator
