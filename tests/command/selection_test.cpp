// Which launches, blocks and instructions `ocelot profile` measures.

#include "profiled.h"

namespace ocelot::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<bool> areInstrumented(const Profiled& run) {
  std::vector<bool> flags;
  flags.reserve(run.launches.size());
  for (const Json& launch : run.launches)
    flags.push_back(launch["metrics"].contains("global_load_requests"));
  return flags;
}

TEST(Selection, TakesKernelsByEitherName) {
  for (const char* pattern : {"^_Z4loop", "loop\\(unsigned"})
    EXPECT_THAT(areInstrumented(measure({"--kernel", pattern}, {"barriers", "loop"})),
                ElementsAre(false, true));
}

TEST(Selection, CountsTheLaunchesOfMatchingKernels) {
  EXPECT_THAT(
      areInstrumented(measure({"--kernel", "saxpy", "--launches", "1:1"}, {"loop", "saxpy"})),
      ElementsAre(false, false, true, false));
}

TEST(Selection, TakesSourceLines) {
  const Profiled run =
      measure({"--lines", "measured.cu:" + std::to_string(lineWith("loads x"))}, {"saxpy"});
  EXPECT_THAT(run.counts("global_load_requests"), ElementsAre(32, 32, 16));
  EXPECT_THAT(run.counts("global_store_requests"), ElementsAre(0, 0, 0));
}

TEST(Selection, TakesInstructionsByName) {
  EXPECT_THAT(measure({"--instructions", "^st\\.global"}, {"saxpy"}).counts("warp_instructions"),
              ElementsAre(32, 32, 16));
}

TEST(Selection, SamplesBlocks) {
  for (const char* backend : {"emulator", "jit"}) {
    const Profiled run = measure({"--backend", backend, "--sample-blocks", "3"}, {"saxpy"});
    EXPECT_THAT(run.counts("global_store_bytes"), ElementsAre(2048, 1024 + 4 * 232, 1024));
    EXPECT_EQ(run.launches.at(0)["sampled_blocks"], 2);
  }
}

TEST(Selection, ReportsAFilterThatMatchedNothing) {
  for (const auto& [flag, value] : {std::pair{"--kernel", "gemm"},
                                    {"--launches", "9:1"},
                                    {"--lines", "other.cu:1-999"},
                                    {"--instructions", "wmma"}})
    EXPECT_THAT(measure({flag, value}, {"loop"}).err, HasSubstr(flag));
}

TEST(Selection, IsUpToAProgramThatAttachesTools) {
  EXPECT_THAT(areInstrumented(measure({"--tool", "none"}, {"attach"})),
              ElementsAre(false, false, true, false, true, false, false, false));
  EXPECT_EQ(ocelot({"run", fixture("measured"), "attach"}).out, "PASS\n");
}

TEST(Selection, KeepsWhatAFailedLaunchHadMeasured) {
  const Profiled run({}, {fixture("measured"), "loop", "fault"});
  EXPECT_EQ(run.status, 1);
  EXPECT_FALSE(run.launches.at(0).contains("failed"));
  EXPECT_EQ(run.launches.at(1)["failed"], true);
}

}  // namespace
}  // namespace ocelot::test
