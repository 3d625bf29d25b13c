#pragma once

#include <sys/types.h>

#include <map>

#include "ocelot/records/record_file.h"
#include "runtime/core/observe/listener.h"

namespace ocelot::runtime {

/// Writes what the host's threads do to a profile.
class HostTrace final : public Listener {
 public:
  struct Range {
    std::string name;
    std::string domain;
    Clock::time_point start = Clock::now();
    pid_t thread = 0;
  };

  explicit HostTrace(records::RecordFile& file) : file_(file) {}

  /// Names the call after the entry point that is running.
  void recordCall(Clock::time_point start, std::chrono::nanoseconds cpuAtStart, uint64_t stream,
                  int error);
  void recordRange(const Range& range, Clock::time_point end);
  void finish();

  void onAllocation(const Allocation& allocation) override;
  void onRelease(const Allocation& allocation) override;
  void onCopy(const Copy& copy, Clock::time_point start) override;
  void onFill(const Fill& fill, Clock::time_point start) override;

 private:
  struct Thread {
    clockid_t clock;
    Clock::time_point start;
    std::chrono::nanoseconds cpuAtStart;
  };

  void enrolThread(Clock::time_point start, std::chrono::nanoseconds cpuAtStart);
  void recordThread(pid_t id);
  std::string_view runningEntryPoint();
  void recordMemory(const char* type, const Allocation& allocation);
  void recordTransfer(const char* kind, uint64_t bytes, Clock::time_point start);

  records::RecordFile& file_;
  std::mutex mutex_;
  std::map<pid_t, Thread> threads_;
  /// By return address; empty where that is in no entry point.
  std::map<const void*, std::string> entryPoints_;
};

std::chrono::nanoseconds cpuTimeOf(clockid_t clock = CLOCK_THREAD_CPUTIME_ID);

}  // namespace ocelot::runtime
