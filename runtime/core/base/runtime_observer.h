#pragma once

// The one interface through which the profiler, the checker and the comparison see a program. The
// core calls these hooks and knows nothing of the classes in runtime/observers/ that override them.
//
// - Observers are attached while the platform starts, before any memory is allocated, and stay for
//   the life of the process. runtime/observers/attach.cpp chooses them from the settings.
// - A hook named `on...` reports an event to every observer, in the order of attachment.
// - `runGrid` hooks nest, with the first observer outermost, and may replace a grid's execution.
// - Any thread may call a hook, and several may at once. `Memory` is not locked, so a hook may look
//   up allocations. It must not call the CUDA API.
//
// This observer counts copied bytes and grids:
//
//   class Counter final : public RuntimeObserver {
//     void onCopy(const Copy& copy, Clock::time_point) override { bytes_ += copy.extent.bytes(); }
//     void runGrid(const PendingGrid&, const std::function<void()>& proceed) override {
//       ++grids_;
//       proceed();
//     }
//     void onExit() override { fmt::print("{} {}\n", bytes_.load(), grids_.load()); }
//
//     std::atomic<uint64_t> bytes_ = 0, grids_ = 0;
//   };
//
// Once `attachObservers` has added it, a program of four calls has these hooks called:
//
//   cudaMalloc(&p, n)                              onAllocation
//   cudaMemcpy(p, h, n, cudaMemcpyHostToDevice)    onRangeRequested (p, then h), onCopy
//   kernel<<<1, 1>>>(p)                            runGrid, when the stream reaches the launch
//   cudaFree(p)                                    onRelease
//
// To report a new kind of event, add a hook that does nothing, and pass it to `Observers::notify`
// where the event happens.

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/base/clock.h"

namespace ocelot::runtime {

struct Allocation;
class Context;
struct Copy;
struct Fill;
class Function;
struct LaunchShape;
struct LibraryOperand;
struct LibraryOutcome;
struct LibraryWork;
struct PendingGrid;
struct Submission;

/// How the core must behave for the sake of the observers. It follows from the settings alone,
/// because it is needed before any observer exists.
struct ObserverNeeds {
  /// Unused gaps separate allocations, module variables and device heap blocks, and freed addresses
  /// are quarantined, so that a stray access hits no other object.
  bool redZones = false;
  /// `KernelLaunch::caller` and `LibraryWork::caller` are filled in.
  bool launchCallStacks = false;
  /// `onApiCall` is called.
  bool apiCalls = false;
  /// Only one host thread is inside the API at a time, and it waits for the work that it queues.
  bool serialExecution = false;
  /// All work, even a synchronous copy, goes through its stream's queue, one task for each command.
  /// The hooks under "The order of work" are called.
  bool workOrder = false;
  /// How long a process that exits waits for kernels that are still running.
  std::chrono::seconds exitTimeout{2};
};

/// A call of the runtime or driver API that is about to return.
struct ApiCallInfo {
  /// Empty for the calls that nvcc generates and those of libraries, which have no times either.
  std::string_view name;
  Clock::time_point start{};
  std::chrono::nanoseconds cpuAtStart{};  ///< The calling thread's CPU time
  uint64_t stream = 0;                    ///< The id of the stream that it used, or 0
  int error = 0;
};

/// A span of time that the program has named through NVTX.
struct HostRange {
  std::string name;
  std::string domain;
  Clock::time_point start = Clock::now();
  pid_t thread = 0;
};

class RuntimeObserver {
 public:
  virtual ~RuntimeObserver() = default;

  // The host's threads

  /// Runs on the calling thread, with the entry point still on its stack. Calls that one entry
  /// point makes to another are left out. Needs `ObserverNeeds::apiCalls`.
  virtual void onApiCall(const ApiCallInfo& /*call*/) {}
  /// A range has ended. A mark is a range that ends when it starts.
  virtual void onHostRange(const HostRange& /*range*/, Clock::time_point /*end*/) {}

  // The order of work. These hooks need `ObserverNeeds::workOrder`.

  /// A task is about to be queued. The observer may wrap it, and tag the marker that follows it.
  /// Calls for one context come one at a time, in the order in which the tasks are queued.
  virtual void onSubmit(Submission* /*submission*/) {}
  /// This thread queues the nodes of a graph, one after another in one stream, between
  /// `onGraphBegin` and `onGraphEnd`. The calls nest for a child graph. Each node is announced
  /// before its tasks, and after the nodes that it depends on.
  virtual void onGraphBegin() {}
  virtual void onGraphNode(size_t /*index*/, std::span<const size_t> /*dependencies*/) {}
  virtual void onGraphEnd() {}
  /// The running task is about to call a function of the program.
  virtual void onHostCall() {}
  /// The running task is about to write a word for `cuStreamWriteValue`, or has seen the value that
  /// `cuStreamWaitValue` waits for.
  virtual void onStreamValue(const void* /*start*/, uint64_t /*size*/, bool /*isWritten*/) {}
  /// The running task is where a stream-ordered allocation begins, or where it ends.
  virtual void onLifetimeBoundary(const void* /*start*/, uint64_t /*size*/, bool /*isEnd*/) {}

  // Allocations

  virtual void onAllocation(const Allocation& /*allocation*/) {}
  /// Runs before the allocation's addresses can be reused.
  virtual void onRelease(const Allocation& /*allocation*/) {}
  /// The context is idle, and its allocations are about to be freed by a reset.
  virtual void onReset(const Context& /*context*/) {}
  /// Other processes are about to read and write the allocation, unseen by this one.
  virtual void onExport(const Allocation& /*allocation*/) {}
  /// The program has called `cudaFreeAsync` outside a capture. `start` is not yet validated.
  virtual void onOrderedRelease(const void* /*start*/) {}
  /// The program has tried to free what is not the start of an allocation of the right kind.
  virtual void onBadRelease(const void* /*address*/) {}
  /// A module's variable has been given an address, inside an internal allocation.
  virtual void onVariable(std::string_view /*name*/, const std::byte* /*start*/, uint64_t /*size*/,
                          bool /*isConstant*/) {}
  /// A kernel's `malloc` has returned a block, which lies inside an internal allocation.
  virtual void onHeapAllocation(const void* /*start*/, uint64_t /*size*/) {}
  /// A kernel has called `free`. `start` is not yet validated.
  virtual void onHeapRelease(const void* /*start*/) {}

  // Copies and fills

  /// A range of a copy or fill is about to be validated, on the thread that asked for it.
  virtual void onRangeRequested(const void* /*start*/, uint64_t /*size*/, bool /*isWritten*/) {}
  /// A copy or fill is refused, because it gives pageable host memory as device memory.
  virtual void onHostPointer(const void* /*start*/, uint64_t /*size*/, bool /*isWritten*/) {}
  /// A copy has finished. `RunningStream::id()` gives its stream.
  virtual void onCopy(const Copy& /*copy*/, Clock::time_point /*start*/) {}
  /// A fill has finished. `RunningStream::id()` gives its stream.
  virtual void onFill(const Fill& /*fill*/, Clock::time_point /*start*/) {}

  // Kernels

  /// A launch is about to be validated, on the thread that asked for it.
  virtual void onLaunchRequested(const Function& /*function*/, const LaunchShape& /*shape*/) {}
  /// The program has tried to launch a kernel that cannot be loaded.
  virtual void onLaunchRefused(const Function& /*function*/) {}
  /// Wraps the execution of a grid, which must have finished on return. Either call `proceed` once,
  /// which passes the grid to the next observer and finally to the back end, or run the grid
  /// yourself. An exception fails the launch.
  virtual void runGrid(const PendingGrid& /*pending*/, const std::function<void()>& proceed) {
    proceed();
  }

  // Library calls

  /// The stream has reached a library call, and these operands are about to be validated. A call
  /// that has indirect operands reports them in a second step.
  virtual void onLibraryOperands(const LibraryWork& /*work*/,
                                 const std::vector<LibraryOperand>& /*operands*/) {}
  /// A library call has ended. `RunningStream::id()` gives its stream.
  virtual void onLibraryCall(const LibraryOutcome& /*outcome*/) {}

  /// The program's exit handlers and static destructors have run.
  virtual void onExit() {}

  /// While no observer does, launches may be fused, which bypasses `runGrid`, or run side by side.
  virtual bool watchesGrids() const { return true; }
};

}  // namespace ocelot::runtime
