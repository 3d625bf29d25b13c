#pragma once

#include <sys/types.h>

#include <map>
#include <mutex>

#include "ocelot/records/record_file.h"
#include "runtime/core/base/runtime_observer.h"

namespace ocelot::runtime {

/// Writes the host's activity to a profile: API calls, NVTX ranges, allocations, copies and the CPU
/// time of each thread.
class HostTrace final : public RuntimeObserver {
 public:
  explicit HostTrace(records::RecordFile& file) : file_(file) {}

  void onApiCall(const ApiCallInfo& call) override;
  void onHostRange(const HostRange& range, Clock::time_point end) override;
  void onAllocation(const Allocation& allocation) override;
  void onRelease(const Allocation& allocation) override;
  void onCopy(const Copy& copy, Clock::time_point start) override;
  void onFill(const Fill& fill, Clock::time_point start) override;
  void onExit() override;

 private:
  struct Thread {
    clockid_t clock;
    Clock::time_point start;
    std::chrono::nanoseconds cpuAtStart;
  };

  void registerThread(Clock::time_point start, std::chrono::nanoseconds cpuAtStart);
  void recordThread(pid_t id);
  void recordMemory(const char* type, const Allocation& allocation);
  void recordTransfer(const char* kind, uint64_t bytes, Clock::time_point start);

  records::RecordFile& file_;
  std::mutex mutex_;
  std::map<pid_t, Thread> threads_;
};

}  // namespace ocelot::runtime
