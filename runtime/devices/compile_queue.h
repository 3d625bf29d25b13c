#pragma once

// The one queue of kernels that wait for the compiler.
//
// A kernel is compiled in steps. The first plans it and loads what the code cache has, and each of
// the others compiles one missing unit. A few background threads take steps, by three rules:
//
// 1. Only kernels that have earned it. A kernel's heat is the time that workers have spent on it
//    without its code. The look-up is due once the heat is twice the predicted cost of that step,
//    and the units once it is a quarter of theirs.
// 2. Hottest first: look-ups, and then the kernel with the most heat for what is left to compile.
// 3. Within a budget. All steps together may take at most 3/4 of the time that kernels have run. So
//    whatever a program does next, compiling has less than doubled the CPU time of emulating it.
//
// With two kernels whose one unit is predicted to take 120 ms, and which run in turn:
//
//     heat of a   heat of b   budget left
//     60 ms       20 ms       60 ms          LLVM is loaded, and both are looked up, in 50 ms
//     170 ms      57 ms       120 ms         a is compiled
//     200 ms      187 ms      120 ms         b is compiled
//
// The `jit` back end waits for a kernel instead. Its steps ignore the rules, and the waiting thread
// takes them too. At exit, background threads are stopped where they are
// (translator/jit/llvm_lifetime.h). The units that they have finished are in the cache.

#include <atomic>
#include <condition_variable>

#include "runtime/devices/compile_costs.h"
#include "runtime/devices/lazy_translator.h"

namespace ocelot::runtime {

/// One variant of a kernel (kernel_variants.h), and its compiled code once that exists.
class CompileJob {
 public:
  CompileJob(const emulator::Executable& executable, Dim3 blockDim,
             analysis::LaunchAssumptions assumptions)
      : executable_(executable), blockDim_(blockDim), assumptions_(std::move(assumptions)) {}

  /// Whether `code()` will never change again.
  bool isFinal() const { return isFinal_.load(std::memory_order_acquire); }
  /// Null while the kernel has no compiled code.
  emulator::NativeCode* code() const { return isFinal() ? code_.get() : nullptr; }

 private:
  friend class CompileQueue;

  size_t operations() const;
  bool hasStepToTake() const;
  void reportCompiled() const;

  const emulator::Executable& executable_;
  const Dim3 blockDim_;
  const analysis::LaunchAssumptions assumptions_;
  std::atomic<int64_t> heatInNanoseconds_ = 0;
  std::atomic<bool> isQueued_ = false;
  std::atomic<bool> isFinal_ = false;  ///< Publishes `code_` and `failure_`
  std::unique_ptr<emulator::NativeCode> code_;
  std::exception_ptr failure_;

  // The queue's mutex guards the rest.
  std::unique_ptr<translator::Compilation> compilation_;  ///< Null until the look-up has ended
  size_t nextUnit_ = 0;
  size_t operationsLeft_ = 0;  ///< In the units from `nextUnit_` on
  unsigned runningSteps_ = 0;
  bool isAwaited_ = false;
};

/// Any thread may call it. Once it has been given a job, it must never be destroyed.
class CompileQueue {
 public:
  using Duration = CostModel::Duration;

  CompileQueue(const Settings& settings, unsigned workers);

  /// Whether every variant that a launch could use is wanted, for `ocelot compile`.
  bool isPrecompiling() const { return isPrecompiling_; }

  /// Adds to the job's heat and to the budget. If compiling fails, the user is told, and the kernel
  /// stays in the emulator.
  void addHeat(CompileJob& job, Duration time);
  /// Adds the time of a launch that ran compiled code to the budget.
  void addKernelTime(Duration time);
  /// Returns once the job is final, or the queue has been shut down. Rethrows a failure.
  void compileAndWait(CompileJob& job);
  /// Must precede the job's destruction. Waits for the steps of it that are under way.
  void withdraw(CompileJob& job);
  /// Ends all compilation. Call it before LLVM's static objects are destroyed.
  void shutDown();

 private:
  using Lock = std::unique_lock<std::mutex>;

  void enqueue(CompileJob& job);
  Duration costOfNextStep(const CompileJob& job) const;
  double rankOf(const CompileJob& job) const;
  CompileJob* chooseJob() const;
  void startThreadIfUseful();
  void serve();
  void takeStep(CompileJob& job, Lock& lock);
  void settle(CompileJob& job);

  LazyTranslator translator_;
  const unsigned maxThreads_;
  const bool isPrecompiling_;
  const bool isVerbose_;
  std::atomic<int64_t> kernelNanoseconds_ = 0;

  std::mutex mutex_;
  std::condition_variable stepEnded_;
  std::vector<CompileJob*> jobs_;
  std::vector<pthread_t> threads_;
  bool isThreadStarting_ = false;
  unsigned runningSteps_ = 0;
  CostModel lookUpCost_;
  CostModel unitCost_;
  Duration spent_{};  ///< By steps that nobody awaited, with predictions for those under way
  bool isLlvmLoaded_ = false;
  bool isShutDown_ = false;
  bool hasStopped_ = false;  ///< No step that is under way will ever go on
};

}  // namespace ocelot::runtime
