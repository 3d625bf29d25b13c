#pragma once

// Tiered execution: a kernel starts in the emulator, and running launches switch to its compiled
// code when that arrives.
//
// On the `cpu` back end, each worker reports the time that it spends on a kernel that has no code.
// compile_queue.h decides from that what to compile, and when. No launch waits for it.
// emulator/native_code.h says where a running thread block can switch. The `jit` back end calls
// `compileNow` instead, and `emulator` never compiles.

#include "runtime/devices/compile_queue.h"
#include "runtime/devices/seeded_switch.h"

namespace ocelot::runtime {

/// A job, and its place in the queue for as long as it lives. Any thread may call it.
class TieredKernel : public CompileJob {
 public:
  TieredKernel(CompileQueue& queue, const emulator::Executable& executable, Dim3 blockDim,
               analysis::LaunchAssumptions assumptions)
      : CompileJob(executable, blockDim, std::move(assumptions)), queue_(queue) {}
  TieredKernel(const TieredKernel&) = delete;
  TieredKernel& operator=(const TieredKernel&) = delete;
  ~TieredKernel() { queue_.withdraw(*this); }

  /// Compiles the kernel if no earlier call has, and waits for it.
  void compileNow() { queue_.compileAndWait(*this); }
  void addTimeWithoutCode(std::chrono::nanoseconds time) { queue_.addHeat(*this, time); }
  void addTimeWithCode(std::chrono::nanoseconds time) { queue_.addKernelTime(time); }

 private:
  CompileQueue& queue_;
};

/// The NativeCode of a launch that starts before its kernel is compiled. It declines every offer of
/// warps until the kernel has code, and forwards them to that code from then on.
class TieredLaunch final : public emulator::NativeCode {
 public:
  explicit TieredLaunch(TieredKernel& kernel) : kernel_(kernel) {}
  /// For tests: the kernel's code stays hidden until the points that `seededSwitch` has chosen.
  TieredLaunch(TieredKernel& kernel, const SeededSwitch& seededSwitch)
      : kernel_(kernel), seededSwitch_(seededSwitch) {}

  /// Adds the rest of this thread's time in the launch to the kernel's heat.
  void finish();

  void run(emulator::ThreadBlock& block, unsigned firstWarp, unsigned endWarp) override;
  bool runFromStart(emulator::ThreadBlock& block, uint64_t& following) override;

 private:
  using Clock = std::chrono::steady_clock;

  /// The kernel's code. If there is none yet, adds this worker's time to the kernel's heat.
  emulator::NativeCode* codeFor(const emulator::ThreadBlock& block);

  TieredKernel& kernel_;
  std::optional<SeededSwitch> seededSwitch_;
  const Clock::time_point start_ = Clock::now();
};

}  // namespace ocelot::runtime
