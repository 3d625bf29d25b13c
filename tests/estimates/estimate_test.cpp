// The estimated time on a GPU, and what reports make of it.

#include "subjects.h"

namespace ocelot::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::Gt;
using testing::HasSubstr;
using testing::Lt;

constexpr uint64_t kCopiedBytes = 4 << 20;

std::string slowGpu(const std::string& more = "") {
  return R"({"name": "Slow", "compute_capability": 8.6, "multiprocessors": 40, "memory_gib": 4, "clock_mhz": 1500,
             "memory_bus_bits": 256, "memory_bandwidth_gb_per_s": 10, "l2_cache_mib": 2)" +
         more + "}";
}

TEST(Estimate, IsTheSameHoweverTheLaunchRuns) {
  const Words names{"product-naive", "transpose-naive", "chase-uneven"};
  const Profiled run =
      profileSubjects({"--device-model=t4", "--backend=emulator", "--threads=1"}, names);
  EXPECT_THAT(run.counts("estimated_time_ns"), ElementsAre(Gt(0), Gt(0), Gt(0)));
  const Profiled other =
      profileSubjects({"--device-model=t4", "--backend=jit", "--threads=3"}, names);
  for (const char* metric : {"estimated_time_ns", "l1_hits", "l2_hits", "dram_read_bytes"})
    EXPECT_EQ(other.counts(metric), run.counts(metric)) << metric;
}

// The T4 holds 160 of these thread blocks at once, so most of the copy's 4096 are not in the
// sample.
TEST(Estimate, CountsTheTrafficOfEachCache) {
  const Profiled run = profileSubjects({"--device-model=t4"}, {"copy-twice", "copy"});
  EXPECT_THAT(run.counts("l1_sectors"), ElementsAre(8, kCopiedBytes / 32));
  EXPECT_THAT(run.counts("l1_hits"), ElementsAre(4, 0));
  EXPECT_THAT(run.counts("dram_read_bytes"), ElementsAre(128, kCopiedBytes));
  EXPECT_THAT(run.counts("dram_write_bytes"), ElementsAre(256, kCopiedBytes));
}

// The sample has room for about half of each warp's unrolled loads.
TEST(Estimate, DoesNotSendLoadsToDramForLyingBeyondTheSample) {
  EXPECT_THAT(profileSubjects({"--device-model=t4"}, {"sum-rows"}).counts("dram_read_bytes"),
              ElementsAre(AllOf(Gt(4096), Lt(16384))));
}

TEST(Estimate, OfACopyIsNearItsBytesOverTheBandwidth) {
  const Scratch scratch;
  const Words model{"--device-model",
                    scratch.write("slow.json", "\xEF\xBB\xBF" + slowGpu() + "\r\n")};
  constexpr uint64_t kLeast = 2 * kCopiedBytes / 10;
  const Profiled run = profileSubjects(model, {"copy"});
  EXPECT_THAT(run.counts("estimated_time_ns"), ElementsAre(AllOf(Gt(kLeast), Lt(kLeast * 5 / 4))));
  EXPECT_THAT(run.err, AllOf(HasSubstr("Estimated time on the Slow"), ContainsRegex("copy +DRAM"),
                             HasSubstr("not from a measurement")));
  EXPECT_THAT(profileSubjects({model[0], model[1], "--sample-blocks=8"}, {"copy"})
                  .counts("estimated_time_ns"),
              ElementsAre(AllOf(Gt(kLeast), Lt(kLeast * 5 / 4))));
}

TEST(Estimate, NamesWhatBoundsEachKernel) {
  for (const auto& [name, bound] : {std::pair{"sum-atomic", "L2"},
                                    {"product-tiled", "shared memory and L1"},
                                    {"chase-few", "latency"},
                                    {"copy-twice", "launch"}})
    EXPECT_THAT(profileSubjects({"--device-model=t4"}, {name}).err,
                ContainsRegex(std::string("DRAM\n  [^ ]+ +") + bound))
        << name;
}

TEST(Estimate, ComesWithRegistersSpillsAndOccupancy) {
  const Profiled run = profileSubjects({"--device-model=a100"}, {"hungry", "hungry-spilling"});
  const Json& roomy = run.launches.at(0)["resources"];
  const Json& tight = run.launches.at(1)["resources"];
  EXPECT_GT(roomy["registers"], 40);
  EXPECT_EQ(roomy["spill_bytes"], 0);
  EXPECT_EQ(roomy["occupancy"], 0.5);
  EXPECT_EQ(roomy["occupancy_limit"], "registers");
  EXPECT_EQ(tight["registers"], 32);
  EXPECT_GT(tight["spill_bytes"], 0);
  EXPECT_EQ(tight["occupancy"], 1.0);
}

TEST(Estimate, RefusesWhatItCannotEstimate) {
  const Scratch scratch;
  const auto messageFor = [](const Words& options) {
    return Profiled(options, {fixture("subjects")}).err;
  };
  EXPECT_THAT(messageFor({"--tool=estimate"}), HasSubstr("give --device-model"));
  EXPECT_THAT(messageFor({"--tool=estimate", "--device-model=t4", "--lines=3"}),
              HasSubstr("leave out --lines"));
  for (const auto& [text, cause] :
       {std::pair{slowGpu(R"(, "clock": 1)"), "`clock` is no key"},
        {slowGpu(R"(, "pcie_generation": -1)"), "`pcie_generation` must be a positive number"},
        {R"({"name": "x"})", "`compute_capability` is missing"},
        {"{\n,", "line 2"}})
    EXPECT_THAT(messageFor({"--device-model", scratch.write("bad.json", text)}), HasSubstr(cause));
}

TEST(Estimate, IsAllThatADiffJudges) {
  const Scratch scratch;
  for (const char* name : {"product-naive", "product-registers"})
    ocelot({"profile", "--device-model=t4", "--output", scratch / (name + std::string(".jsonl")),
            fixture("subjects"), name});
  const std::string naive = scratch / "product-naive.jsonl";
  const std::string tuned = scratch / "product-registers.jsonl";
  const Outcome better =
      ocelot({"report", "--diff", "--threshold=0", "--html", scratch / "d.html", naive, tuned});
  EXPECT_EQ(better.status, 0) << better.out << better.err;
  EXPECT_THAT(better.out,
              AllOf(HasSubstr("The estimated time went from"), HasSubstr("shared_requests")));
  EXPECT_THAT(contentsOf(scratch / "d.html"), HasSubstr(R"("isByEstimate":true)"));
  EXPECT_THAT(ocelot({"report", "--diff", "--threshold=0", tuned, naive}).err,
              HasSubstr("1 metric got worse"));
  EXPECT_EQ(ocelot({"report", "--diff", "--threshold=0", "--metric=shared_requests", naive, tuned})
                .status,
            1);
}

}  // namespace
}  // namespace ocelot::test
