#include "runtime/devices/cache_tuner.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <span>

namespace ocelot::runtime {
namespace {

using emulator::CacheHints;

constexpr uint64_t kRoundsInTrial = 2;
constexpr uint64_t kLongestInterval = 4096;
/// A shorter launch cannot fill a cache.
constexpr std::chrono::microseconds kShortestStreamingLaunch{100};

}  // namespace

CacheHints CacheTuner::choose(uint64_t threads) {
  const std::scoped_lock lock(mutex_);
  return kCandidates.at(tunings_[std::bit_floor(threads)].current);
}

void CacheTuner::record(uint64_t threads, CacheHints hints, std::chrono::nanoseconds time,
                        const std::function<bool()>& mayStream) {
  const std::scoped_lock lock(mutex_);
  Tuning& tuning = tunings_[std::bit_floor(threads)];
  if (hints != kCandidates.at(tuning.current)) return;  // Another stream's launch has overtaken it
  if (tuning.candidateCount == 0) {
    if (--tuning.launchesLeft == 0)
      startTrial(tuning, time >= kShortestStreamingLaunch && mayStream());
    return;
  }
  double& best = tuning.bestTimes.at(tuning.current);
  best = std::min(best, double(time.count()) / double(threads));
  tuning.current = (tuning.current + 1) % tuning.candidateCount;
  if (--tuning.launchesLeft == 0) endTrial(tuning);
}

void CacheTuner::startTrial(Tuning& tuning, bool triesStreaming) {
  tuning.candidateCount =
      triesStreaming ? kCandidates.size()
                     : size_t(std::ranges::count(kCandidates, false, &CacheHints::streamsStores));
  tuning.launchesLeft = kRoundsInTrial * tuning.candidateCount;
  tuning.current = 0;
  tuning.bestTimes.fill(std::numeric_limits<double>::infinity());
}

void CacheTuner::endTrial(Tuning& tuning) {
  tuning.current = size_t(std::ranges::min_element(tuning.bestTimes) - tuning.bestTimes.begin());
  tuning.candidateCount = 0;
  tuning.launchesLeft = tuning.interval;
  tuning.interval = std::min(4 * tuning.interval, kLongestInterval);
}

}  // namespace ocelot::runtime
