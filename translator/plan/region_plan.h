#pragma once

// Cuts a kernel into regions, and gathers the analyses that the emitter needs.
//
// Compiled code runs a slice at a time: the 8, 16 or 32 lanes of a warp that one vector holds. A
// barrier needs every slice to arrive before any goes on, so the kernel is cut at barriers. A
// region is the code that a slice can run from one resume point, its entry, without passing such a
// cut. It becomes one function, which loops over the slices of the thread block. The basic blocks
// at which slices leave a region are its stops.
//
//     b0: jump b1
//     b1: store a tile; jump b2           resume points: b0, b3
//     b2: bar; jump b3                    region b0:     b0 b1, and the stop b2
//     b3: use the tile; branch b4, b5     region b3:     b3 b4 b1 b5, and the stop b2
//     b4: jump b1
//     b5: store the result; jump exit
//
// Regions may overlap, as these do in b1. A large overlap or a large region gets a further cut.
// A region that still is too large is run in segments (segments.h). A short chain of regions
// becomes one function for the whole thread block (unrolled_regions.h).
//
// Needs: a kernel that has been through all passes, so that its basic blocks are in their final
// order. The Executable must outlive the plan.
// Guarantees: the plan depends only on the kernel IR and the specialisation, which is what lets the
// code cache key on those two.

#include "emulator/executable.h"
#include "ocelot/analysis/divergence.h"
#include "translator/plan/busy_slices.h"
#include "translator/plan/converged_versions.h"
#include "translator/plan/data_dependence.h"
#include "translator/plan/segments.h"
#include "translator/plan/unrolled_regions.h"

namespace ocelot::translator {

using analysis::BlockSet;
using kernel::BlockId;
using kernel::Register;

/// Whether, and why, a slice may leave its region at a basic block. A slice parks when it leaves in
/// a state from which only the emulator can continue.
enum class BoundaryKind : uint8_t {
  None,
  /// The region ends, because the slice must wait for others: at a `bar` or a KeepInStep mark.
  Barrier,
  /// The region ends and another starts, only to keep functions small and their overlap small.
  SizeCut,
  /// The slice parks if the collective needs lanes that wait at other basic blocks.
  Collective,
  /// The latch of a polling loop. The slice parks after many iterations, so that others can run.
  PollingLatch,
  /// The header of a loop with long strides. Every slice runs iteration i before any runs i + 1, so
  /// that the thread block walks memory in order. If the loop only loads, they take longer turns.
  InterleavedLoop,
};

/// Names one function of a kernel's machine code.
struct FunctionKey {
  BlockId first = 0;  ///< The entry of a region, or the first basic block of a segment
  bool isSegment = false;
};

/// The functions of one object file.
struct CompilationUnit {
  std::vector<FunctionKey> functions;
  size_t size = 0;  ///< The operations that LLVM gets, counting each copy
};

class RegionPlan {
 public:
  RegionPlan(const emulator::Executable& executable, analysis::Specialization specialization);

  /// Makes a vector plan treat the kernel as a large one whose regions all exceed `segmentSize`.
  void splitEveryRegion(size_t segmentSize);

  const emulator::Executable& executable() const { return executable_; }
  const kernel::Kernel& kernel() const { return executable_.kernel(); }
  const analysis::Divergence& divergence() const { return divergence_; }
  const DataDependence& dependence() const { return dependence_; }
  const ConvergedVersions& convergedVersions() const { return convergedVersions_; }
  /// Whether the kernel is small enough for optional fast paths to be worth their compile time.
  bool isSmall() const { return isSmall_; }
  /// The same for one basic block. In a kernel that is not too large, it also holds in loops.
  bool repaysFastPaths(BlockId block) const;

  // Slices

  Dim3 blockDim() const { return specialization_.block; }
  const analysis::LaunchAssumptions& assumptions() const { return specialization_.assumptions; }
  /// The vector width.
  unsigned lanes() const { return specialization_.lanes; }
  /// Whether each slice is a single thread. The whole kernel is then one region with no stops.
  bool isScalar() const { return specialization_.isScalar; }
  unsigned threadsPerSlice() const { return isScalar() ? 1 : lanes(); }
  /// The slices in a thread block, including any of its last warp that have no thread.
  unsigned sliceCount() const {
    return unsigned(alignUp<uint64_t>(blockDim().volume(), kWarpSize)) / threadsPerSlice();
  }

  /// The lanes that have a thread, for each slice, and then zeros. Empty for a scalar plan.
  std::span<const LaneMask> lanesAtStart() const { return lanesAtStart_; }

  // Basic blocks

  /// The lanes of a slice that can ever be active in the basic block.
  LaneMask possibleLanesIn(BlockId block) const { return possibleLanes_[block]; }
  /// Whether all lanes of the slice are active whenever the basic block runs.
  bool isConvergedAt(BlockId block) const {
    return divergence_.waitingAt(block).empty() && divergence_.hasAllLanes(block);
  }
  /// Whether the basic block's accesses get software prefetches. They do unless they are in an
  /// ordinary inner loop, whose stride the hardware prefetcher can follow.
  bool prefetchesIn(BlockId block) const;
  /// The registers that are live at a stop or a resume point, or where lanes wait meanwhile, and
  /// whose shape is not varying.
  std::span<const Register> shapedRegistersAt(BlockId block) const {
    return shapedRegisters_[block];
  }

  // Boundaries

  BoundaryKind boundaryAt(BlockId block) const { return boundaries_[block]; }
  /// Whether every slice that reaches the basic block stops there.
  bool endsRegion(BlockId block) const {
    return boundaries_[block] == BoundaryKind::Barrier ||
           boundaries_[block] == BoundaryKind::SizeCut;
  }
  /// Whether the loop contains a barrier or is interleaved, so that other slices run between one
  /// slice's iterations.
  bool endsRegionIn(const analysis::Loop& loop) const;
  /// Whether a slice that stops here may go on from here without waiting for any other.
  bool resumesWithoutSync(BlockId block) const {
    return boundaries_[block] == BoundaryKind::SizeCut ||
           boundaries_[block] == BoundaryKind::InterleavedLoop;
  }
  /// Whether the basic block is a barrier that waits for the whole thread block, as
  /// `__syncthreads` does. The emulator handles `bar.arrive` and barriers with a thread count.
  bool isBlockWideBarrier(BlockId block) const { return isBlockWideBarrier_[block]; }
  /// Where slices continue once all have reached `stop`. It is kExit if something must happen
  /// first, such as the reduction of `bar.red`.
  BlockId resumePointAfter(BlockId stop) const { return resumePointAfter_[stop]; }

  /// How many iterations of an interleaved loop a slice runs before the next slice's turn.
  unsigned iterationsPerTurn(const analysis::Loop& loop) const;
  /// Whether neighbouring thread blocks take turns at each iteration of an interleaved loop.
  bool interleavesThreadBlocks() const { return interleavesThreadBlocks_; }

  // Regions

  /// The entries of the regions that are always compiled: the kernel's start, the successor of each
  /// barrier that ends a region, each size cut and the header of each interleaved loop.
  const BlockSet& resumePoints() const { return resumePoints_; }
  /// Whether a slice may enter here while some of its lanes wait at other basic blocks. This holds
  /// for polling latches, whose regions are compiled on demand.
  bool resumesWaitingLanes(BlockId entry) const {
    return boundaries_[entry] == BoundaryKind::PollingLatch;
  }
  /// The basic blocks of the region that starts at `entry`, its stops included.
  BlockSet blocksOfRegion(BlockId entry) const { return blocksOfRegions({entry}); }
  /// The union of several regions. The search gives up once it has found over `limit` operations.
  BlockSet blocksOfRegions(const BlockSet& entries, size_t limit = ~size_t{0}) const;
  /// Set if only some slices need to run the region that starts at `entry`.
  const std::optional<BusySlices>& busySlicesFrom(BlockId entry) const {
    return busySlices_[entry];
  }
  /// Whether the kernel is one function, in which the loops over slices are unrolled.
  bool isUnrolled() const { return !unrolled_.regions.empty(); }
  std::span<const UnrolledRegions::Region> unrolledRegions() const { return unrolled_.regions; }
  /// Whether the code takes only new thread blocks, and runs each to its end.
  bool runsWholeBlocks() const { return isScalar() || isUnrolled(); }
  const Segments& segments() const { return segments_; }
  /// The functions that the kernel needs in order to run.
  std::vector<CompilationUnit> compilationUnits() const;
  /// The size of the largest frontier at any basic block where a slice may park, or the most ports
  /// that a segment has if that is more.
  size_t maxFrontierSize() const { return maxFrontierSize_; }

 private:
  void cutInterleavedLoops();
  void placeStepBoundary(BlockId mark);
  bool isFallThroughBarrier(BlockId barrier) const;
  bool needsCollectiveCheck(BlockId block, const std::vector<BlockId>& predecessors) const;
  bool shouldInterleave(const analysis::Loop& loop) const;
  /// Whether it is a grid-stride loop, or stores down columns, and so is bound by memory.
  bool streamsMemory(const analysis::Loop& loop) const;
  bool canInterleaveThreadBlocks() const;
  void listShapedRegisters();
  size_t sizeOfRegion(BlockId entry, size_t limit) const;
  void splitRegionsOver(size_t limit, size_t segmentSize);
  size_t largestFunctionSize() const;
  void placeSizeCuts(const std::vector<std::vector<BlockId>>& predecessors);

  const emulator::Executable& executable_;
  analysis::Specialization specialization_;
  analysis::Divergence divergence_;
  DataDependence dependence_;
  std::vector<LaneMask> possibleLanes_;
  std::vector<LaneMask> lanesAtStart_;
  bool isSmall_;
  std::vector<BoundaryKind> boundaries_;
  std::vector<bool> isBlockWideBarrier_;
  std::vector<BlockId> resumePointAfter_;
  ConvergedVersions convergedVersions_;
  BlockSet resumePoints_;
  std::vector<std::vector<Register>> shapedRegisters_;
  std::vector<std::optional<BusySlices>> busySlices_;
  UnrolledRegions unrolled_;
  Segments segments_;
  size_t maxFrontierSize_ = 0;
  bool interleavesThreadBlocks_ = false;
};

}  // namespace ocelot::translator
