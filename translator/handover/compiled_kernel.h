#pragma once

// The hand-over of warps between the emulator and compiled code.
//
// The emulator can continue a warp from any state. Compiled code handles the common states only: it
// takes warps at a few basic blocks, and gives them back whenever something rare happens. So
// deadlock reports, counted barriers and fairness between polling threads are implemented once, in
// the emulator. plan/region_plan.h defines slices, regions, resume points and stops.
//
// Who owns which state
// --------------------
//
// emulator::ThreadBlock owns all that lasts: shared and local memory, a register file for each
// warp, the position of each lane (the warp's paths) and the barriers. Compiled code keeps nothing
// between calls. One call of `run` or `runFromStart` is an activation, during which the state of
// its warps has another form:
//
//                       in the emulator              during an activation
//     lane positions    Warp::paths()                RegionState::lanes, stops and waiting
//     registers         expanded: 32 values each     compact (compact_form.h), at the same offsets
//     barriers          counted by Barriers          implicit: all slices have the same stop
//     memory            the same in both
//
// Inside a region, the registers that it writes are LLVM values. A slice stores the live ones when
// it stops.
//
// Entering
// --------
//
// The emulator offers a range of warps (emulator/native_code.h says when). They are accepted if:
//
// 1. all that have not exited are ready at one basic block, and a region starts there;
// 2. none has lanes anywhere else, except that at a polling latch lanes may wait in the frontier;
// 3. no slice lacks lanes where the divergence analysis proved that all are present;
// 4. the values of each live register have the shape that the code was compiled for.
//
// The last two can fail because the emulator runs lanes in orders that compiled code never does. A
// declined offer changes no value, and the interpreter runs the warps up to the next one. A new
// thread block needs no checks. A scalar or an unrolled plan takes only new thread blocks.
//
// Running
// -------
//
// A region runs each slice to a stop. If all slices have the same stop, the activation goes on with
// the region after it: always at a size cut or an interleaved loop, and at a barrier if it waits
// for the whole thread block and the activation holds all warps. Slices with different stops are
// first run on one at a time, until each exits, parks or reaches a barrier.
//
// When a new thread block has finished, the activation goes on with the next one that its worker
// has claimed. If the plan interleaves thread blocks, it starts several at once, each with register
// files of its own, and gives each a turn of one region until all have finished.
//
// Leaving
// -------
//
// When the slices cannot go on together, the activation ends. It turns each slice's stop into a
// path. A slice that stopped at a barrier stands just before it, so the emulator executes the
// barrier. A thread block that polls across barriers also leaves now and then, marked as having
// yielded, so that its worker can run another.
//
// A warp's registers stay compact until the interpreter needs them (emulator::RegisterExpander). If
// the warp comes back before that, after a barrier or a wait, they are neither converted nor
// checked.
//
// Parking
// -------
//
// A slice parks, and so ends the activation, when only the emulator can continue it:
//
// - it reaches a barrier while other lanes of it wait elsewhere;
// - it reaches a collective whose members include lanes that wait elsewhere;
// - it has gone round a polling loop many times. It then counts as having yielded.
//
// It stores the mask of each basic block in the frontier, and each nonzero mask becomes a path.
//
// Switching in mid-launch
// -----------------------
//
// Compiled code that arrives during a launch needs no further mechanism: offers that were declined
// start to be accepted. Here a thread block of two warps runs with 32 lanes:
//
//     b0: %r0 = threadIdx.x; %r1 = ld ...; jump b1       %r0 is base + lane, and %r1 is varying
//     b1: bar; jump b2
//     b2: st ..., %r0, %r1; jump exit
//
// 1. The interpreter runs warp 0 to the barrier. Then the code arrives.
// 2. Warp 1 is offered, and accepted at b0. Region b0 stores 32 in the first lane of %r0, stores
//    all of %r1, and returns the stop b1.
// 3. The activation does not hold all warps, so it leaves. It gives warp 1 a path at b1.
// 4. The emulator counts both warps at the barrier, and moves them to b2.
// 5. Both are offered. Warp 1 is still compact, and warp 0 is accepted after a check that its %r0
//    counts up by one. Region b2 runs both slices and returns kFinished, and the warps are left
//    with no paths.
//
// The next thread block takes `runFromStart`, and runs region b0 and region b2 without the
// emulator.

#include "emulator/native_code.h"
#include "translator/handover/region_table.h"
#include "translator/plan/region_plan.h"

namespace ocelot::translator {

class CompiledKernel final : public emulator::NativeCode, public emulator::RegisterExpander {
 public:
  CompiledKernel(Jit& jit, RegionPlan plan) : plan_(std::move(plan)), regions_(jit, plan_) {}

  /// The kernel can run once this has returned true for each of the plan's compilation units.
  bool load(const CompilationUnit& unit, Jit::Source source) { return regions_.load(unit, source); }

  void run(emulator::ThreadBlock& block, unsigned firstWarp, unsigned endWarp) override;
  bool runFromStart(emulator::ThreadBlock& block, uint64_t& following) override;
  void expandRegisters(emulator::ThreadBlock& block, unsigned warp) const override;

 private:
  RegionPlan plan_;
  RegionTable regions_;
};

}  // namespace ocelot::translator
