#pragma once

#include <chrono>
#include <ctime>

namespace ocelot::runtime {

using Clock = std::chrono::steady_clock;

/// The CPU time that a thread has used. The default clock is the calling thread's.
inline std::chrono::nanoseconds cpuTimeOf(clockid_t clock = CLOCK_THREAD_CPUTIME_ID) {
  timespec time{};
  ::clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

/// The calling thread's CPU time, to within 20 microseconds. Reading it takes a system call, so for
/// that long after a reading the thread is taken to have stayed on its CPU.
inline std::chrono::nanoseconds roughCpuTimeAt(Clock::time_point now) {
  constexpr std::chrono::microseconds kTolerance(20);
  struct Reading {
    Clock::time_point when;
    std::chrono::nanoseconds cpu;
  };
  constinit thread_local Reading last{};
  if (now - last.when > kTolerance) last = {now, cpuTimeOf()};
  return last.cpu + (now - last.when);
}

}  // namespace ocelot::runtime
