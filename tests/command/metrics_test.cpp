// The built-in tools, against figures worked out from the kernels' source.

#include "profiled.h"

namespace ocelot::test {
namespace {

using testing::Each;
using testing::ElementsAre;

TEST(Metrics, OfControlFlowAreThoseOfTheWorkedExample) {
  const Profiled run = measure({}, {"worked"});
  EXPECT_THAT(run.counts("warp_instructions"), ElementsAre(10, 10));
  EXPECT_THAT(run.counts("thread_instructions"), ElementsAre(232, 120));
  EXPECT_THAT(run.counts("enabled_thread_instructions"), ElementsAre(224, 112));
  EXPECT_THAT(run.counts("branches"), Each(2));
  EXPECT_THAT(run.counts("divergent_branches"), Each(1));
  EXPECT_THAT(run.counts("arithmetic_instructions"), Each(2));
  EXPECT_THAT(run.counts("logic_instructions"), Each(2));
  EXPECT_EQ(run.launches.at(0)["metrics"]["activity_factor"], 0.725);
  EXPECT_EQ(run.launches.at(1)["metrics"]["activity_factor"], 0.375);
  EXPECT_EQ(run.launches.at(0)["sites"]["basic_block_executions"],
            Json::parse("[[0,32],[4,8],[7,24],[9,32]]"));
}

TEST(Metrics, FollowTheSizeOfAProblem) {
  const Profiled run = measure({}, {"saxpy"});
  EXPECT_THAT(run.counts("global_load_requests"), ElementsAre(64, 64, 32));
  EXPECT_THAT(run.counts("global_load_sectors"), ElementsAre(256, 250, 128));
  EXPECT_THAT(run.counts("global_store_requests"), ElementsAre(32, 32, 16));
  EXPECT_THAT(run.counts("global_store_sectors"), ElementsAre(128, 125, 64));
  EXPECT_THAT(run.counts("bytes"), ElementsAre(12288, 12000, 6144));
  EXPECT_THAT(run.counts("floating_point_operations"), ElementsAre(2048, 2000, 1024));
  EXPECT_THAT(run.counts("divergent_branches"), ElementsAre(0, 1, 0));
}

TEST(Metrics, AreGivenForEachSourceLine) {
  std::map<int, Json> lines;
  const Profiled run = measure({}, {"saxpy"});
  for (const Json& line : run.launches.at(0)["lines"]) lines[line["line"]] = line["metrics"];
  EXPECT_EQ(lines[lineWith("loads x")]["global_load_requests"], 32);
  EXPECT_FALSE(lines[lineWith("loads x")].contains("global_store_requests"));
  EXPECT_EQ(lines[lineWith("updates y")]["global_store_sectors"], 128);
}

TEST(Metrics, CountSectorsAndTransactions) {
  const Profiled run = measure({"--tool", "memory"}, {"sectors"});
  EXPECT_THAT(run.counts("global_load_requests"), Each(1));
  EXPECT_THAT(run.counts("global_load_sectors"), ElementsAre(4, 5, 8, 32, 1, 16, 5, 12, 3));
  // The store adds 2 transactions and 4 ideal sectors, or 8 and 16 where it is 16 bytes wide.
  EXPECT_THAT(run.counts("global_transactions"), ElementsAre(4, 6, 6, 34, 4, 16, 6, 8, 5));
  EXPECT_THAT(run.counts("global_ideal_sectors"), ElementsAre(8, 8, 8, 8, 5, 32, 8, 8, 6));
  EXPECT_EQ(run.launches.at(0)["metrics"]["memory_efficiency"], 1);
  EXPECT_EQ(run.launches.at(5)["metrics"]["memory_efficiency"], 0.25);
}

TEST(Metrics, CountBankConflicts) {
  EXPECT_THAT(measure({"--tool", "memory"}, {"banks"}).counts("shared_bank_conflicts"),
              ElementsAre(0, 0, 0, 1, 31, 0, 0, 2, 0, 0));
}

TEST(Metrics, CountBarriersForEachWarp) {
  EXPECT_THAT(measure({}, {"barriers"}).counts("barriers"), ElementsAre(2 * 4 * 3));
}

TEST(Metrics, CountTheTripsOfALoop) {
  const Profiled run = measure({}, {"loop"});
  Counts executions;
  for (const Json& site : run.launches.at(0)["sites"]["basic_block_executions"])
    executions.push_back(site[1]);
  EXPECT_EQ(std::ranges::max(executions), 16 * 5 + 16 * 6);
  EXPECT_THAT(run.counts("divergent_branches"), ElementsAre(1));
}

TEST(Metrics, FollowGenericAddressesInDeviceFunctions) {
  const Profiled run = measure({}, {"spaces"});
  EXPECT_THAT(run.counts("global_load_bytes"), ElementsAre(24 * 4));
  EXPECT_THAT(run.counts("global_load_sectors"), ElementsAre(3));
  EXPECT_THAT(run.counts("shared_requests"), ElementsAre(2));
  EXPECT_THAT(run.counts("shared_bank_conflicts"), ElementsAre(7 + 7));
  EXPECT_THAT(run.counts("call_instructions"), ElementsAre(1));
}

TEST(Metrics, OfAKernelThatPollsAreMarked) {
  const Profiled run = measure({}, {"polling", "loop"});
  EXPECT_EQ(run.launches.at(0)["schedule_dependent"], true);
  EXPECT_FALSE(run.launches.at(1).contains("schedule_dependent"));
}

TEST(Metrics, SayWhereEachBlockRan) {
  const Profiled run = measure({"--tool", "timing", "--threads", "2"}, {"saxpy"});
  const Json& blocks = run.launches.at(0)["blocks"];
  EXPECT_EQ(blocks["block_cycles"]["starts"].size(), 4);
  EXPECT_THAT(Counts(blocks["block_multiprocessor"]["values"]),
              testing::AllOf(testing::SizeIs(4), Each(testing::Lt(2))));
  EXPECT_EQ(run.launches.at(0)["tools"], Json{"timing"});
  EXPECT_THAT(std::string(run.records.at(0)["times"]), testing::HasSubstr("GPU"));
}

TEST(Metrics, TraceEachAccess) {
  const Profiled run = measure({"--tool", "trace", "--launches", "2:1"}, {"sectors"});
  const Json rows = run.ofType("records").at(0)["rows"];
  ASSERT_EQ(rows.size(), 64);
  for (uint64_t lane = 0; lane < 32; ++lane) {
    EXPECT_EQ(rows[lane][2], lane);
    EXPECT_EQ(rows[lane][3], uint64_t(rows[0][3]) + 8 * lane);
    EXPECT_EQ(rows[lane][4], 4);
  }
}

class OnEveryEngine : public testing::TestWithParam<const char*> {};

TEST_P(OnEveryEngine, CountsAreTheEmulators) {
  const Words all{"worked", "saxpy", "sectors", "banks", "barriers", "loop", "spaces", "roots"};
  const Profiled compiled =
      measure({"--backend", "jit", "--threads", "3", "--lanes", GetParam()}, all);
  EXPECT_EQ(compiled.exactPart(), measure({"--backend", "emulator"}, all).exactPart());
  for (const Json& launch : compiled.launches) EXPECT_EQ(launch["engine"], "compiled");
}

INSTANTIATE_TEST_SUITE_P(Lanes, OnEveryEngine, testing::Values("1", "8", "16", "32"));

class WithTools : public testing::TestWithParam<const char*> {};

TEST_P(WithTools, AProgramPassesAndBothEnginesAgree) {
  const auto runOn = [](const char* backend) {
    const Profiled run({"--backend", backend}, {program(GetParam())});
    EXPECT_EQ(run.out, "PASS\n") << run.err;
    EXPECT_FALSE(run.launches.empty());
    std::vector<Json> exact = run.exactPart();
    std::erase_if(exact, [](const Json& launch) { return launch.contains("schedule_dependent"); });
    return exact;
  };
  EXPECT_EQ(runOn("jit"), runOn("emulator"));
}

INSTANTIATE_TEST_SUITE_P(Programs, WithTools,
                         testing::Values("everyday/shared_memory", "everyday/variables",
                                         "simt/calls", "simt/divergent_recursion",
                                         "simt/inactive_lanes", "simt/irreducible_with_barrier",
                                         "simt/partial_warps", "simt/spin_lock_in_warp",
                                         "simt/warp_sync_across_branches"));

}  // namespace
}  // namespace ocelot::test
