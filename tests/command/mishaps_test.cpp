#include <csignal>

#include "ocelot/support/text.h"
#include "profiled.h"

namespace ocelot::test {
namespace {

using testing::HasSubstr;

class Mishap : public testing::TestWithParam<const char*> {
 protected:
  /// In a session of its own, so that a signal to its group spares the tests.
  Outcome profile(const Words& arguments, const std::string& setUp = "") {
    Words words{"bash",
                "-c",
                setUp + "setsid env --default-signal=INT \"$@\"; exit",
                "bash",
                OCELOT_COMMAND,
                "profile",
                "--backend",
                GetParam(),
                "--output",
                path,
                fixture("mishaps")};
    words.insert(words.end(), arguments.begin(), arguments.end());
    return execute(words);
  }

  /// Of those that are whole.
  size_t recordsWith(const std::string& text) const {
    return std::ranges::count_if(linesOf(contentsOf(path)), [&](const std::string& line) {
      return Json::accept(line) && line.find(text) != std::string::npos;
    });
  }
  size_t launches() const { return recordsWith(R"("type":"launch")"); }

  Scratch scratch;
  std::string path = scratch / "profile.jsonl";
};

TEST_P(Mishap, OfASuddenEndLosesNoFinishedRecord) {
  for (const auto& [name, status] : {std::pair("exit", 5),
                                     {"kill", 128 + SIGKILL},
                                     {"interrupt", 128 + SIGINT},
                                     {"stop-command", 128 + SIGTERM}}) {
    EXPECT_EQ(profile({name}).status, status) << name;
    EXPECT_EQ(launches(), 3) << name;
    EXPECT_EQ(recordsWith("cudaMallocManaged"), 2) << name;
    EXPECT_THAT(ocelot({"report", path}).out, HasSubstr("count")) << name;
  }
}

TEST_P(Mishap, OfAForkFailsInTheChildAlone) {
  const Outcome outcome = profile({"fork"});
  EXPECT_EQ(outcome.out,
            "cudaErrorInitializationError\ncudaErrorInitializationError\nchild 7\nchild 7\n4\n");
  EXPECT_THAT(outcome.err, HasSubstr("was forked"));
  EXPECT_EQ(launches(), 5);
  EXPECT_EQ(recordsWith(R"("type":"end")"), 1);
  EXPECT_EQ(ocelot({"run", fixture("mishaps"), "fork-first"}).out, "cudaSuccess\nchild 7\n3\n");
}

TEST_P(Mishap, OfAClosedLibraryLetsItsKernelFinish) {
  EXPECT_EQ(profile({"dlclose", fixture("libmishaps.so")}).out, "5\n");
  EXPECT_EQ(launches(), 7);
}

// A limit on the size of files fails a write just as a full disk does.
TEST_P(Mishap, OfAFullDiskKeepsTheProgramAndTheRecordsSoFar) {
  const Outcome outcome = profile({"many"}, "trap '' XFSZ; ulimit -f 64; ");
  EXPECT_EQ(outcome.out, "5003\n");
  EXPECT_THAT(outcome.err, HasSubstr("its records end here"));
  EXPECT_GT(launches(), 10);
  const Outcome report = ocelot({"report", path});
  EXPECT_EQ(report.status, 0);
  EXPECT_THAT(report.out, HasSubstr(std::to_string(launches()) + " launches"));
}

INSTANTIATE_TEST_SUITE_P(On, Mishap, testing::Values("emulator", "cpu", "jit"),
                         [](const auto& backend) { return backend.param; });

TEST(ClosedLibrary, DoesNotWaitForItsCompilation) {
  for (const char* mishap : {"dlclose-compiling", "dlclose-unloading"})
    EXPECT_EQ(
        ocelot({"run", "--threads=1", fixture("mishaps"), mishap, fixture("libmishaps.so")}).out,
        "4\n")
        << mishap;
}

TEST(FullDisk, FailsACheck) {
  const Outcome outcome =
      execute({"bash", "-c", "trap '' XFSZ; ulimit -f 4; exec \"$@\"", "bash", OCELOT_COMMAND,
               "check", "--leaks=off", fixture("mishaps"), "many"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("findings may be lost"));
}

}  // namespace
}  // namespace ocelot::test
