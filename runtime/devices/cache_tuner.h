#pragma once

// Finds the cache hints with which a kernel runs fastest, by timing its launches.
//
// Software prefetches halve the time of some kernels and double that of others, and which it is
// depends on the CPU and on where the data lies. So a kernel's launches try each candidate twice,
// and later ones use the best. The trial is repeated at growing intervals:
//
//     launch    1         2 to 7          8 to 71    72 to 77    78 to 333
//     hints     default   each in turn    the best   each        the best
//
// Launches count as alike if their numbers of threads have the same highest bit, and are compared
// by their time for each thread. Streaming stores leave nothing in the cache for the next kernel,
// which no timing here would show, so they are tried only if the data could not stay there anyway.

#include <array>
#include <chrono>
#include <functional>
#include <map>
#include <mutex>

#include "emulator/cache_hints.h"

namespace ocelot::runtime {

/// Any thread may call it.
class CacheTuner {
 public:
  emulator::CacheHints choose(uint64_t threads);
  /// `mayStream` is called when a trial starts, if the launch is long enough to make that cheap.
  void record(uint64_t threads, emulator::CacheHints hints, std::chrono::nanoseconds time,
              const std::function<bool()>& mayStream);

 private:
  /// The first is the default, and those that stream come last.
  static constexpr std::array<emulator::CacheHints, 5> kCandidates{
      {{}, {0, false}, {1, false}, {0, true}, {1, true}}};

  struct Tuning {
    size_t current = 0;         ///< An index into kCandidates
    size_t candidateCount = 0;  ///< In the trial, or 0 between trials
    uint64_t launchesLeft = 1;  ///< Of the trial, or until the next
    uint64_t interval = 64;
    std::array<double, kCandidates.size()> bestTimes{};
  };

  static void startTrial(Tuning& tuning, bool triesStreaming);
  static void endTrial(Tuning& tuning);

  std::mutex mutex_;
  std::map<uint64_t, Tuning> tunings_;  ///< By the highest bit of the number of threads
};

}  // namespace ocelot::runtime
