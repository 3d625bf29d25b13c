// Launches that run fused or side by side. The fixture checks the results, and `--verbose` shows
// what Ocelot did.

#include "command.h"
#include "ocelot/support/text.h"

namespace ocelot::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Fusion : public testing::Test {
 protected:
  /// Returns Ocelot's messages.
  static std::string messagesOf(const Words& scenario, Words command = {"run"}) {
    command.insert(command.end(),
                   {"--backend=jit", "--threads=3", "--verbose=on", fixture("fusion")});
    command.insert(command.end(), scenario.begin(), scenario.end());
    const Outcome outcome = ocelot(command);
    EXPECT_EQ(outcome.out, "PASS\n") << outcome.err;
    return outcome.err;
  }
};

TEST_F(Fusion, JoinsNeighboursOfDifferentShapesInGraphsAndStreams) {
  for (const char* scenario : {"graph", "stream"})
    EXPECT_THAT(
        messagesOf({scenario}),
        testing::ContainsRegex("fused 3 launches in [0-9]+ chunks: combine, normalise, combine\n"));
}

TEST_F(Fusion, KeepsTheResultsOfRandomSequencesWithOverlappingArguments) {
  const std::vector<std::string> lines = linesOf(messagesOf({"random", "200"}));
  for (const char* kernel : {"combine", "inFours", "normalise", "inTiles", "count", "sample"})
    EXPECT_THAT(lines, testing::Contains(testing::AllOf(HasSubstr("fused"), HasSubstr(kernel))));
}

TEST_F(Fusion, JoinsLaunchesThatFitInTheCacheToo) {
  EXPECT_THAT(messagesOf({"small", "200"}), HasSubstr("fused"));
}

TEST_F(Fusion, LeavesMemoryWithTwoAddressesAlone) {
  EXPECT_THAT(messagesOf({"mapped-twice"}), Not(HasSubstr("fused")));
}

TEST_F(Fusion, NamesTheKernelThatFails) {
  EXPECT_THAT(messagesOf({"failure"}),
              testing::AllOf(HasSubstr("fused 2"), HasSubstr("kernel `trapInLastBlock(")));
}

TEST_F(Fusion, RunsIndependentNodesAndChildGridsSideBySide) {
  EXPECT_THAT(messagesOf({"branches"}), HasSubstr("ran 4 nodes of a graph side by side"));
  EXPECT_THAT(messagesOf({"children"}), HasSubstr("child grids of 5 streams side by side"));
}

TEST_F(Fusion, IsOffWhenAskedOrObserved) {
  const Scratch scratch;
  for (const Words& command : {Words{"run", "--fusion=off"},
                               {"profile", "--tool=none", "--output", scratch / "profile.jsonl"},
                               {"check", "--kernel=none"}}) {
    EXPECT_THAT(messagesOf({"graph"}, command), Not(HasSubstr("fused")));
    EXPECT_THAT(messagesOf({"branches"}, command), Not(HasSubstr("side by side")));
  }
}

}  // namespace
}  // namespace ocelot::test
