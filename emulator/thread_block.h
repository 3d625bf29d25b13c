#pragma once

// The scheduler of one thread block, and the emulator's side of parking.
//
// `run` repeats these steps for as long as any lane is ready:
//
// 1. If there is compiled code (NativeCode) and no barrier has a pending arrival, the compiled code
//    gets all warps at once, and may take them through many barriers.
// 2. Each warp with ready lanes is offered to compiled code alone, and then interpreted until none
//    of its lanes is ready (interpreter.h) or it passes a KeepInStep mark. Warps go in ascending
//    order, or in an order drawn from the launch's schedule seed.
// 3. Barriers count the warps that have arrived, and release them (barriers.h).
//
// Compiled code parks a warp that it cannot continue: it stores the warp's registers in the
// register file and the positions of its lanes in its Warp, as the interpreter would have left
// them. The scheduler needs to know nothing else about which engine ran. For example, when half of
// a warp reaches a `shfl.sync` while the other half waits in another branch, compiled code parks
// the warp, and step 2 runs the other half and the rendezvous. A later step 1 or 2 gives the warp
// back to compiled code, once it stands at a resume point.
//
// When no lane is ready, the block's Cluster decides what happens next (cluster.h).

#include "emulator/barriers.h"
#include "emulator/executable.h"
#include "emulator/native_code.h"
#include "emulator/tensor_memory.h"
#include "emulator/warp.h"
#include "emulator/warpgroup_factors.h"
#include "ocelot/support/virtual_memory.h"

namespace ocelot::emulator {

class Cluster;

/// The state of a running thread block: its registers, its warps and its barriers. One object runs
/// many blocks, of many launches, one after another.
class ThreadBlock {
 public:
  ThreadBlock(Cluster& cluster, unsigned rank) : cluster_(cluster), rank_(rank) {}

  /// Allocates registers for the blocks of the launch that the cluster has been attached to.
  void attach(const Launch& launch);
  /// Begins the block with this index in the attached launch. It executes nothing until `run`,
  /// which may also run up to `following` of the next blocks.
  void start(Dim3 index, unsigned multiprocessor, uint64_t following);
  /// How many of those it has not reached.
  uint64_t following() const { return following_; }
  /// Lets compiled code reuse the state of a block that has finished, or that has none.
  void setIndex(Dim3 index) {
    for (unsigned axis = 0; axis < 3; ++axis)
      inputs_[size_t(alongAxis(kernel::Input::BlockX, axis))] = index[axis];
  }
  /// Selects the tool counters of the worker that is about to run the block.
  void assignToWorker(unsigned worker);
  /// Puts every thread at the start of the kernel.
  void setUpWarps();
  /// Runs the block until none of its lanes is ready. Throws KernelFault. An illegal address raises
  /// a signal, with no lock held.
  void run();
  /// Makes yielded lanes ready: in all warps, or in those that await a phase that has completed.
  /// Returns whether there were any.
  bool wakeWarps(bool wakesAll);

  /// Whether it has not run yet. Its warps are then not set up.
  bool isNew() const { return isNew_; }
  /// Whether all its threads have exited. Its warps are then not to be looked at.
  bool hasExited() const { return hasExited_; }
  Cluster& cluster() const { return cluster_; }
  unsigned rank() const { return rank_; }
  /// The start of its shared and local memory; see ocelot/kernel/window.h.
  std::byte* window() const { return window_; }
  /// The offset in the window just past its dynamic shared memory.
  uint32_t sharedEnd() const { return sharedEnd_; }
  std::span<const Warp> warps() const { return std::span(warps_).first(warpCount_); }
  const Launch& launch() const { return *launch_; }
  const Executable& executable() const { return *launch_->executable; }
  const Inputs& inputs() const { return inputs_; }
  uint64_t linearIndex() const { return launch_->grid.indexOf(blockIndexIn(inputs_)); }
  /// The block's name in messages, such as `block (1,0,0)`. If the launch is reshaped, that is a
  /// range of the program's blocks.
  std::string describe() const;

  unsigned warpCount() const { return warpCount_; }
  Warp& warp(unsigned index) { return warps_[index]; }
  const Warp& warp(unsigned index) const { return warps_[index]; }
  /// The warps' register files are contiguous. One more follows the last warp's, as scratch space
  /// for compiled code.
  std::byte* registersOf(unsigned warp) const { return registers_.start() + warp * fileSize_; }
  /// Must precede any use of the warp's registers by the interpreter; see RegisterExpander.
  void expandRegisters(unsigned warp) {
    if (const RegisterExpander* expander = std::exchange(warps_[warp].expander, nullptr))
      expander->expandRegisters(*this, warp);
  }
  Issue issueFor(unsigned warp, LaneMask active) const {
    return {nullptr,
            registersOf(warp),
            active,
            warp,
            &inputs_,
            launch_,
            const_cast<ThreadBlock*>(this)};
  }
  /// The issue of the barrier or collective at which a path waits.
  Issue issueAt(unsigned warp, const Path& path) const {
    Issue issue = issueFor(warp, path.lanes);
    issue.instruction = &executable().instructionsOf(path.block).front();
    return issue;
  }

  /// The instruction that the interpreter is executing, for reports of faults.
  Issue current;
  TensorMemory tensorMemory;
  WarpgroupFactors warpgroupFactors;

 private:
  bool anyWarpHas(Path::State state) const;
  bool haveAllExited() const;
  /// Returns whether all threads have exited.
  bool advance();
  void runReadyWarps();
  void runWarp(unsigned index);

  Cluster& cluster_;
  unsigned rank_;
  const Launch* launch_ = nullptr;
  Inputs inputs_{};
  std::byte* window_ = nullptr;
  uint32_t sharedEnd_ = 0;
  Reservation registers_;
  size_t fileSize_ = 0;
  unsigned warpCount_ = 0;
  uint64_t following_ = 0;
  bool isNew_ = false;
  bool hasExited_ = false;
  uint64_t rounds_ = 0;  ///< Rounds of a seeded schedule so far; each has its own order
  std::array<Warp, kMaxBlockWarps> warps_;
  Barriers barriers_;
};

}  // namespace ocelot::emulator
