// The code cache, and the names that generated code has in other tools.

#include <sys/stat.h>

#include <fstream>
#include <future>
#include <map>

#include "command.h"

namespace ocelot::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class Cache : public testing::Test {
 protected:
  void expectPasses(std::vector<std::string> options = {},
                    const std::string& name = "everyday/shared_memory") const {
    options.insert(options.begin(),
                   {"env", "OCELOT_CACHE_SIZE=", "OCELOT_CACHE_DIR=" + scratch / "cache",
                    OCELOT_COMMAND, "run", "--backend=jit"});
    options.push_back(program(name));
    const Outcome outcome = execute(options);
    EXPECT_EQ(outcome.out + outcome.err, "PASS\n");
  }

  /// An entry that has been written again is a new file.
  std::map<fs::path, ino_t> entries() const {
    std::map<fs::path, ino_t> found;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      struct stat status{};
      ::stat(entry.path().c_str(), &status);
      found[entry] = status.st_ino;
    }
    return found;
  }

  Scratch scratch;
  const fs::path folder = scratch / "cache/ocelot-code";
};

TEST_F(Cache, IsPrivateAndSavesCompiling) {
  expectPasses();
  const auto first = entries();
  ASSERT_GT(first.size(), 1);
  EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
  expectPasses();
  EXPECT_EQ(entries(), first);
  expectPasses({"--cpu-features=baseline"});
  EXPECT_GE(entries().size(), 2 * first.size());
}

TEST_F(Cache, ReplacesEntriesThatItCannotTrust) {
  expectPasses();
  const fs::path entry = entries().begin()->first;
  const fs::path other = entries().rbegin()->first;
  const std::string good = contentsOf(entry);
  std::string flipped = good;
  flipped[good.size() / 3] ^= 1;
  for (const std::string& bad : {flipped, good.substr(0, 100), std::string(), contentsOf(other)}) {
    std::ofstream(entry) << bad;
    expectPasses();
    EXPECT_TRUE(contentsOf(entry) == good);
  }
  fs::permissions(entry, fs::perms::others_write, fs::perm_options::add);
  expectPasses();
  EXPECT_EQ(fs::status(entry).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(Cache, MayBeFilledByManyProcessesAtOnce) {
  std::array<std::future<void>, 6> runs;
  for (auto& run : runs) run = std::async([this] { expectPasses(); });
  for (auto& run : runs) run.get();
  const auto filled = entries();
  expectPasses();
  EXPECT_EQ(entries(), filled);
}

TEST_F(Cache, IsOffWhenAskedOrUnwritable) {
  expectPasses({"--cache-size=0"});
  EXPECT_FALSE(fs::exists(scratch / "cache"));
  scratch.write("cache", "a file where the folder should be");
  expectPasses();
}

TEST(GeneratedCode, HasNamesForPerf) {
  const Outcome outcome = ocelot({"run", "--backend=jit", "--perf-map=on", "sh", "-c",
                                  "echo $$; exec $0", program("everyday/shared_memory")});
  const std::string map = "/tmp/perf-" + outcome.out.substr(0, outcome.out.find('\n')) + ".map";
  EXPECT_THAT(contentsOf(map), testing::ContainsRegex("[0-9a-f]+ [0-9a-f]+ transpose\\(double"));
  fs::remove(map);
}

TEST(GeneratedCode, HasNamesForGdb) {
  const Outcome outcome =
      ocelot({"run", "--backend=jit", "gdb", "-nx", "-batch", "-ex", "run", "-ex", "bt 1", "--args",
              fixture("scenarios"), "illegal-address"});
  if (outcome.status == 127 || outcome.err.find("ptrace") != std::string::npos)
    GTEST_SKIP() << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr(" in poke(int*) [clone .region.0]"));
}

}  // namespace
}  // namespace ocelot::test
