#include "runtime/observers/profile/host_trace.h"

#include <fmt/compile.h>
#include <pthread.h>
#include <unistd.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "runtime/core/base/error_text.h"
#include "runtime/core/commands/transfer.h"
#include "runtime/core/context/streams.h"
#include "runtime/core/memory/memory.h"
#include "runtime/core/process.h"
#include "runtime/observers/profile/profile_file.h"

namespace ocelot::runtime {
namespace {

int64_t since(Clock::time_point start) {
  return std::chrono::nanoseconds(Clock::now() - start).count();
}

}  // namespace

void HostTrace::onApiCall(const ApiCallInfo& call) {
  const auto [name, start, cpuAtStart, stream, error] = call;
  if (name.empty()) return;
  thread_local const pid_t thread = ::gettid();
  const Clock::time_point now = Clock::now();
  const int64_t cpu = (roughCpuTimeAt(now) - cpuAtStart).count();
  const int64_t time = std::chrono::nanoseconds(now - start).count();
  registerThread(start, cpuAtStart);
  // No name of a function or of an error needs escaping.
  fmt::memory_buffer line;
  const auto end = fmt::appender(line);
  fmt::format_to(
      end,
      FMT_COMPILE(
          R"({{"type":"call","name":"{}","thread":{},"start_ns":{},"time_ns":{},"cpu_ns":{})"),
      name, thread, profileTime(start), time, std::clamp<int64_t>(cpu, 0, time));
  if (stream != 0) fmt::format_to(end, FMT_COMPILE(R"(,"stream":{})"), stream);
  if (error != 0) fmt::format_to(end, R"(,"error":"{}")", textOf(error).name);
  line.append(std::string_view("}\n"));
  file_.writeLine({line.data(), line.size()});
}

void HostTrace::onHostRange(const HostRange& range, Clock::time_point end) {
  Json record{{"type", "range"},
              {"name", range.name},
              {"thread", range.thread},
              {"start_ns", profileTime(range.start)},
              {"time_ns", std::chrono::nanoseconds(end - range.start).count()}};
  if (!range.domain.empty()) record["domain"] = range.domain;
  file_.write(record);
}

void HostTrace::registerThread(Clock::time_point start, std::chrono::nanoseconds cpuAtStart) {
  struct ThreadExitHook {
    ~ThreadExitHook() {
      try {
        if (hasPlatformStarted()) trace->recordThread(::gettid());
      } catch (const std::exception&) {
        reportCurrentException("");
      }
    }
    HostTrace* trace;
  };
  thread_local bool isRegistered = false;
  if (std::exchange(isRegistered, true)) return;
  // The main thread's thread-local objects are destroyed before its exit handlers, so `onExit`
  // records it.
  if (::gettid() != ::getpid()) [[maybe_unused]]
    thread_local const ThreadExitHook exitHook{this};
  Thread thread{0, start, cpuAtStart};
  ::pthread_getcpuclockid(::pthread_self(), &thread.clock);
  const std::scoped_lock lock(mutex_);
  threads_.emplace(::gettid(), thread);
}

void HostTrace::recordThread(pid_t id) {
  const std::scoped_lock lock(mutex_);
  const auto entry = threads_.extract(id);
  if (entry.empty()) return;
  const auto& [clock, start, cpuAtStart] = entry.mapped();
  const int64_t time = since(start);
  const int64_t cpu = std::clamp<int64_t>((cpuTimeOf(clock) - cpuAtStart).count(), 0, time);
  std::string name;
  std::getline(std::ifstream("/proc/self/task/" + std::to_string(id) + "/comm"), name);
  file_.write({{"type", "thread"},
               {"thread", id},
               {"name", name},
               {"start_ns", profileTime(start)},
               {"time_ns", time},
               {"cpu_ns", cpu},
               {"off_cpu_ns", time - cpu}});
}

void HostTrace::onExit() {
  std::unique_lock lock(mutex_);
  const std::map<pid_t, Thread> alive = threads_;
  lock.unlock();
  for (const auto& [id, thread] : alive) recordThread(id);
}

void HostTrace::recordMemory(const char* type, const Allocation& allocation) {
  constexpr std::array kKinds{"device", "managed", "pinned", "registered", "mapped", "ordered"};
  if (size_t(allocation.kind) >= kKinds.size()) return;
  file_.write({{"type", type},
               {"kind", kKinds[size_t(allocation.kind)]},
               {"address", reinterpret_cast<uintptr_t>(allocation.start)},
               {"bytes", allocation.size},
               {"device", allocation.device},
               {"thread", ::gettid()},
               {"start_ns", profileTime()}});
}

void HostTrace::onAllocation(const Allocation& allocation) {
  recordMemory("allocation", allocation);
}
void HostTrace::onRelease(const Allocation& allocation) { recordMemory("release", allocation); }

void HostTrace::recordTransfer(const char* kind, uint64_t bytes, Clock::time_point start) {
  file_.write({{"type", "copy"},
               {"kind", kind},
               {"bytes", bytes},
               {"thread", ::gettid()},
               {"stream", RunningStream::id()},
               {"start_ns", profileTime(start)},
               {"time_ns", since(start)}});
}

void HostTrace::onCopy(const Copy& copy, Clock::time_point start) {
  const auto isOnDevice = [&copy](const Rows& rows) {
    const std::optional<Allocation> allocation = copy.memory->find(rows.start);
    return allocation && !allocation->isOnHost() ? 1U : 0U;
  };
  constexpr std::array kKinds{"host_to_host", "host_to_device", "device_to_host",
                              "device_to_device"};
  recordTransfer(kKinds[2 * isOnDevice(copy.from) + isOnDevice(copy.to)], copy.extent.bytes(),
                 start);
}

void HostTrace::onFill(const Fill& fill, Clock::time_point start) {
  recordTransfer("fill", fill.extent.bytes(), start);
}

}  // namespace ocelot::runtime
