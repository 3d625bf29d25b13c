// How a grid is dealt out to workers, and how a kernel's cache hints are chosen.

#include <gmock/gmock.h>

#include <random>

#include "runtime/devices/cache_tuner.h"
#include "runtime/devices/cluster_ranges.h"

namespace ocelot::test {
namespace {

using emulator::CacheHints;
using runtime::CacheTuner;
using runtime::ClusterRanges;
using namespace std::chrono_literals;

TEST(ClusterRanges, GiveOutEachPositionOnce) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must be repeatable
  for (int round = 0; round < 200; ++round) {
    const uint64_t first = random() % 5;
    std::vector<int> claims(random() % 3000);
    const auto workers = unsigned(1 + random() % 7);
    ClusterRanges ranges({first, first + claims.size()}, workers);
    // The last worker never arrives.
    std::vector<ClusterRanges::Cursor> cursors;
    for (unsigned worker = 0; worker < std::max(workers - 1, 1U); ++worker)
      cursors.emplace_back(ranges, worker);
    while (const auto chunk = cursors[random() % cursors.size()].claim()) {
      for (uint64_t position = chunk->first; position < chunk->end; ++position)
        ++claims.at(position - first);
      if (const auto single = random() % 4 == 0 ? ranges.claimOne() : std::nullopt)
        ++claims.at(*single - first);
    }
    EXPECT_TRUE(ranges.areAllClaimed());
    EXPECT_THAT(claims, testing::Each(1));
  }
}

TEST(ClusterRanges, StartEachWorkerOnItsOwnPart) {
  ClusterRanges ranges({0, 16}, 2);
  ClusterRanges::Cursor late(ranges, 1);
  std::vector<uint64_t> starts;
  while (const auto chunk = late.claim()) starts.push_back(chunk->first);
  EXPECT_THAT(starts, testing::ElementsAre(8, 12, 14, 15, 0, 4, 6, 7));
}

/// The hints of some launches, which are quick only with `fastest`.
std::vector<CacheHints> hintsOfLaunches(CacheTuner& tuner, int count, CacheHints fastest,
                                        bool mayStream, uint64_t threads = 1000) {
  std::vector<CacheHints> used;
  for (int launch = 0; launch < count; ++launch) {
    const CacheHints hints = used.emplace_back(tuner.choose(threads));
    tuner.record(threads, hints, hints == fastest ? 1ms : 2ms, [=] { return mayStream; });
  }
  return used;
}

TEST(CacheTuner, SettlesOnTheFastestHints) {
  for (const CacheHints fastest : {CacheHints{}, {0, false}, {1, false}, {1, true}}) {
    CacheTuner tuner;
    EXPECT_EQ(hintsOfLaunches(tuner, 11, fastest, true).front(), CacheHints());
    EXPECT_THAT(hintsOfLaunches(tuner, 60, fastest, true), testing::Each(fastest));
  }
}

TEST(CacheTuner, StreamsOnlyIfAllowed) {
  CacheTuner tuner;
  EXPECT_THAT(hintsOfLaunches(tuner, 400, {0, true}, false),
              testing::Each(testing::Field(&CacheHints::streamsStores, false)));
}

TEST(CacheTuner, FollowsAChange) {
  CacheTuner tuner;
  hintsOfLaunches(tuner, 20, {0, true}, true);
  EXPECT_EQ(hintsOfLaunches(tuner, 100, {1, false}, false).back(), (CacheHints{1, false}));
}

TEST(CacheTuner, KeepsSizesApart) {
  CacheTuner tuner;
  hintsOfLaunches(tuner, 20, {0, true}, true, 1 << 20);
  EXPECT_EQ(tuner.choose(1 << 10), CacheHints());
  EXPECT_EQ(tuner.choose((1 << 20) + 5), (CacheHints{0, true}));
}

}  // namespace
}  // namespace ocelot::test
