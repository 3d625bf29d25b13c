#pragma once

// The emulator's interface to compiled code.
//
// The emulator is in charge of every thread block: it schedules the warps, and implements barriers
// and suspension. Compiled code is an accelerator, to which ThreadBlock offers warps:
//
// - a new thread block, through `runFromStart`;
// - all warps together, at the start of each scheduling round in which no barrier is partly
//   reached;
// - a single warp, just before the interpreter would run it, if the thread block has several.
//
// Compiled code may decline any offer, or advance the warps as far as it can. Either way it leaves
// them in a state from which the interpreter can continue. So a launch can switch from the emulator
// to compiled code at any offer. The interpreter keeps a warp until it exits, waits or yields, so a
// loop that neither polls nor has a barrier makes no offers.
//
// translator/handover/compiled_kernel.h describes the protocol in full.

#include <cstdint>

namespace ocelot::emulator {

class ThreadBlock;

/// Puts the registers of a warp that compiled code has left into the interpreter's form. That is
/// put off because compiled code mostly takes the warp back first, after a barrier or a wait.
class RegisterExpander {
 public:
  virtual ~RegisterExpander() = default;

  virtual void expandRegisters(ThreadBlock& block, unsigned warp) const = 0;
};

/// A kernel compiled for one thread block size. Any worker may call it. Both functions throw
/// KernelFault, and an illegal address raises a signal, as in the interpreter.
class NativeCode {
 public:
  virtual ~NativeCode() = default;

  /// Advances the warps from `firstWarp` up to `endWarp`, or does nothing unless they all stand at
  /// the same resume point. If they are the whole thread block, they may also pass barriers. Their
  /// paths are left as the interpreter would have left them, and so are their registers, unless
  /// Warp::expander is set.
  virtual void run(ThreadBlock& block, unsigned firstWarp, unsigned endWarp) = 0;

  /// Runs a new thread block whose warps have not been set up, which saves that work if it finishes
  /// in compiled code. It may then go on to as many as `following` of the grid's next blocks, and
  /// counts them off. Returns true if the last one has finished, and otherwise leaves that one's
  /// warps set up.
  virtual bool runFromStart(ThreadBlock& block, uint64_t& following) = 0;
};

}  // namespace ocelot::emulator
