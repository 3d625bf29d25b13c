// The memory tool's counts for atomics, matrices, merged loads, and local and constant memory.

#include "subjects.h"

namespace ocelot::test {
namespace {

using testing::ElementsAre;

/// Both engines must give the same counts.
Profiled countInBothEngines(const Words& names) {
  const Words tools{"--tool=memory", "--tool=instructions"};
  Profiled run = profileSubjects({tools[0], tools[1], "--backend=emulator"}, names);
  EXPECT_EQ(profileSubjects({tools[0], tools[1], "--backend=jit"}, names).exactPart(),
            run.exactPart());
  return run;
}

TEST(MemoryCounts, CoverAtomics) {
  const Profiled run = countInBothEngines({"atomics-apart", "atomics-together"});
  EXPECT_THAT(run.counts("global_atomic_sectors"), ElementsAre(32, 1));
  EXPECT_THAT(run.counts("global_sectors"), ElementsAre(32, 1));
  EXPECT_THAT(run.counts("shared_bank_conflicts"), ElementsAre(31, 0));
  EXPECT_THAT(run.counts("atomic_conflicts"), ElementsAre(0, 2 * 31));
}

TEST(MemoryCounts, CoverMatrices) {
  const Profiled run = countInBothEngines({"matrices-apart", "matrices-packed", "product-tile"});
  // The eight rows of each of two matrices lie in the same four banks.
  EXPECT_THAT(run.counts("shared_bank_conflicts"), ElementsAre(2 * 7, 0, 0));
  EXPECT_THAT(run.counts("global_load_sectors"), ElementsAre(0, 0, 2 * 16 * 16 * 2 / 32));
  EXPECT_THAT(run.counts("global_store_bytes"), ElementsAre(0, 0, 16 * 16 * 4));
  EXPECT_THAT(run.counts("tensor_core_operations"), ElementsAre(0, 0, 2 * 16 * 16 * 16));
}

TEST(MemoryCounts, CoverTextures) {
  const Words names{"texels-adjacent", "texels-between", "texels-apart"};
  const Profiled run = countInBothEngines(names);
  EXPECT_THAT(run.counts("texture_requests"), ElementsAre(1, 1, 1));
  // Between texels, the warp filters 33 floats of each of two rows.
  EXPECT_THAT(run.counts("texture_sectors"), ElementsAre(4, 2 * 5, 32));
  EXPECT_THAT(run.counts("unmeasured_requests"), ElementsAre(0, 0, 0));
  EXPECT_THAT(profileSubjects({"--device-model=t4"}, names).counts("dram_read_bytes"),
              ElementsAre(4 * 32, 2 * 5 * 32, 32 * 32));
}

// The product has matrices of 1,024 x 1,024 halves, and tiles of 128 x 128.
TEST(MemoryCounts, CoverTensorCopiesAndBlackwellProducts) {
  constexpr uint64_t kSide = 1024;
  constexpr uint64_t kFactorBytes = 2 * kSide * kSide * 2;
  const Profiled run({"--device-model=b200", "--launches=0:1"},
                     {OCELOT_TEST_DIR "/../benchmarks/tuned/blackwell", "0"});
  ASSERT_EQ(run.status, 0) << run.err;
  const auto first = [&](const char* metric) { return run.launches.at(0)["metrics"][metric]; };
  EXPECT_EQ(first("tensor_core_operations"), 2 * kSide * kSide * kSide);
  EXPECT_EQ(first("global_load_bytes"), kFactorBytes * (kSide / 128));
  EXPECT_EQ(first("dram_read_bytes"), kFactorBytes);
  EXPECT_GT(first("estimated_tensor_ns"), 0);
}

TEST(MemoryCounts, MergeAlignedNeighbours) {
  const Profiled run = countInBothEngines({"neighbours", "neighbours-shifted"});
  EXPECT_THAT(run.counts("shared_requests"), ElementsAre(1 + 1, 1 + 2));
  // A lone word of each lane's 16 bytes falls into one of eight banks.
  EXPECT_THAT(run.counts("shared_bank_conflicts"), ElementsAre(0, 3));
}

TEST(MemoryCounts, CoverLocalAndConstantMemory) {
  const Profiled run = countInBothEngines({"constants-apart", "constants-together", "local-array"});
  EXPECT_THAT(run.counts("constant_replays"), ElementsAre(8 * 31, 0, 0));
  EXPECT_THAT(run.counts("local_bytes"), ElementsAre(0, 0, 32 * (8 + 1) * 4));
}

TEST(Launches, CarryTheirPythonLine) {
  const Scratch scratch;
  const std::string script = scratch.write(
      "train.py", "import ctypes, sys\nlibrary = ctypes.CDLL(sys.argv[1])\nlibrary.check()\n");
  const Profiled run({"--tool=none"}, {"python3", script, binary("cuda13/libstatic.so")});
  EXPECT_EQ(run.launches.at(0)["python"],
            (Json{{"file", script}, {"line", 3}, {"function", "<module>"}}));
  EXPECT_THAT(run.err, testing::HasSubstr("train.py:3"));
}

}  // namespace
}  // namespace ocelot::test
