// Misuses of clusters, mbarriers and bulk copies, and the test programs for those under tools.

#include "command.h"

namespace ocelot::test {
namespace {

using testing::HasSubstr;

struct ClusterMisuse {
  const char* name;
  const char* error;
  const char* message;
};

constexpr auto kClusterMisuses = std::to_array<ClusterMisuse>({
    {"oddSize", "IllegalInstruction",
     "the size of `cp.async.bulk` is 24, which is not a multiple of 16"},
    {"misalignedSource", "IllegalAddress", "8, which is not a multiple of 16"},
    {"misalignedTarget", "IllegalAddress", "4, which is not a multiple of 16"},
    {"pastSharedMemory", "IllegalAddress", "the destination has 65536 bytes at shared address"},
    {"mbarrierElsewhere", "IllegalAddress",
     "in block (0,0,0), but its mbarrier is in block (1,0,0)"},
    {"maskTooWide", "IllegalAddress", "there is no block of rank 2; the cluster has 2 blocks"},
    {"noMap", "IllegalInstruction", "the tensor map is invalid: a box dimension is not from 1"},
    {"misalignedTile", "IllegalAddress", "which is not a multiple of 128"},
    {"misalignedBox", "IllegalInstruction", "its first coordinate is 1, not a multiple of 4"},
    {"wrongRank", "IllegalInstruction", "the copy is .1d, but its tensor map has rank 2"},
    {"negativeStore", "IllegalInstruction", "cannot have a negative coordinate"},
    {"bitsOfFloats", "IllegalInstruction", "not defined for a tensor of .f32 elements"},
    {"uninitialised", "IllegalInstruction", "of block (0,0,0) is not initialised"},
    {"tooManyArrivals", "IllegalInstruction", "2 arrivals at an mbarrier whose phase has only 1"},
    {"remoteWait", "IllegalAddress", "the mbarrier must be in the block's own shared memory"},
    {"missingBlock", "IllegalAddress", "a block that does not exist; the cluster has 2 blocks"},
    {"secondArrival", "IllegalInstruction", "arrives at the cluster's barrier again"},
    {"missingBytes", "LaunchFailure", "lacks 0 arrivals and 32 bytes\nand in block (1,0,0):"},
    {"noMulticast", "IllegalAddress", "`multimem` needs an accessible multicast address"},
    {"loadFromExited", "IllegalAddress", "in the shared memory of block (1,0,0), which has exited"},
    {"arriveAtExited", "IllegalAddress", "in the shared memory of block (1,0,0), which has exited"},
    {"oddStride", "InvalidValue", "a global stride is not a multiple of 16"},
    {"longRows", "InvalidValue", "the rows of its box are longer than its swizzle"},
    {"indivisibleGrid", "InvalidClusterSize", "(7,1,1) blocks cannot be divided into clusters"},
    {"largeCluster", "InvalidClusterSize", "has more than the 8 blocks that it may have"},
    {"otherCluster", "InvalidClusterSize", "requires clusters of (2,1,1), but the launch asks"},
});

TEST(Clusters, EachMisuseGetsAMessageOnBothEngines) {
  for (const auto& [name, error, message] : kClusterMisuses) {
    for (const char* backend : {"emulator", "jit"}) {
      SCOPED_TRACE(std::string(name) + " on " + backend);
      const Outcome outcome =
          ocelot({"run", "--backend", backend, fixture("cluster_misuses"), name});
      EXPECT_EQ(outcome.out, std::string("cudaError") + error + "\n");
      EXPECT_THAT(outcome.err, HasSubstr(message));
    }
  }
}

TEST(Clusters, ALongWaitWithATimeLimitIsReportedAndGoesOn) {
  const Outcome outcome = ocelot({"run", fixture("cluster_misuses"), "timedWait"});
  EXPECT_EQ(outcome.out, "cudaSuccess\n");
  EXPECT_THAT(outcome.err,
              testing::AllOf(HasSubstr("has only waited"), HasSubstr("lacks 1 arrival")));
}

std::string blackwellProgram(const std::string& name) {
  return program(name + "-arch-compute_100a-code-compute_100a-lcuda-DBLACKWELL");
}

TEST(Clusters, ProgramsPassUnderToolsAndInShuffledOrder) {
  const Scratch scratch;
  const std::string profile = scratch / "profile.jsonl";
  for (const std::string& path :
       {blackwellProgram("bulk/tensors"), blackwellProgram("clusters/instructions")}) {
    for (Words command :
         {Words{"run", "--schedule-seed", "3"},
          Words{"profile", "--tool", "instructions", "--tool", "memory", "--output", profile}}) {
      command.push_back(path);
      const Outcome outcome = ocelot(command);
      EXPECT_THAT(outcome.out, testing::StartsWith("PASS\n")) << path << outcome.err;
      EXPECT_EQ(outcome.status, 0);
    }
  }
}

}  // namespace
}  // namespace ocelot::test
