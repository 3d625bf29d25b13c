// Runs the cases in tests/unit/passes, where each pass has a file of its name:
//
//     === what the case shows
//     the IR before the pass
//     ---
//     the IR after it, or `unchanged`
//
// A line that starts with `N times` stands for N copies of the rest of it.

#include "ocelot/kernel/parser.h"
#include "ocelot/kernel/printer.h"
#include "ocelot/kernel/verifier.h"
#include "ocelot/support/architecture.h"
#include "ocelot/support/files.h"
#include "ocelot/support/text.h"
#include "ptx_text.h"

namespace ocelot::test {
namespace {

struct PassCase {
  std::string title;
  std::string before = "kernel k\n";
  std::string after{};
};

std::string expandRepeats(const std::string& line) {
  constexpr std::string_view kTimes = " times";
  const size_t end = line.find(kTimes);
  if (end == std::string::npos) return line + "\n";
  std::string lines;
  for (int copies = std::stoi(line); copies > 0; --copies)
    lines.append(line, end + kTimes.size()).append("\n");
  return lines;
}

std::vector<PassCase> readPassCases(std::string_view pass) {
  std::vector<PassCase> cases;
  for (const std::string& line :
       linesOf(readFile(OCELOT_SOURCE_DIR "/tests/unit/passes/" + std::string(pass) + ".ir"))) {
    if (line.starts_with("=== ")) {
      cases.push_back({line});
      continue;
    }
    PassCase& current = cases.at(cases.size() - 1);
    if (line == "---") {
      current.after = "kernel k\n";
    } else if (line == "unchanged") {
      current.after = current.before;
    } else if (!line.empty()) {
      (current.after.empty() ? current.before : current.after) += expandRepeats(line);
    }
  }
  return cases;
}

std::vector<passes::Pass> distinctPasses() {
  std::vector<passes::Pass> all = passes::allPasses();
  std::erase_if(all, [](const passes::Pass& pass) { return pass.name.ends_with("-2"); });
  return all;
}

class EachPass : public testing::TestWithParam<size_t> {};

TEST_P(EachPass, GivesTheExpectedIr) {
  const passes::Pass pass = distinctPasses().at(GetParam());
  const std::vector<PassCase> cases = readPassCases(pass.name);
  for (const auto& [title, before, after] : cases) {
    SCOPED_TRACE(title);
    kernel::Kernel code = kernel::parse(before);
    ASSERT_EQ(kernel::findViolation(code), std::nullopt);
    pass.run(code);
    ASSERT_EQ(kernel::findViolation(code), std::nullopt);
    EXPECT_EQ(kernel::print(code), after);
  }
  const auto changes = [](const PassCase& each) { return each.before != each.after; };
  EXPECT_TRUE(std::ranges::any_of(cases, changes)) << "no case makes the pass fire";
  EXPECT_FALSE(std::ranges::all_of(cases, changes)) << "no case must be left unchanged";
}

std::string passTestName(const testing::TestParamInfo<size_t>& index) {
  std::string name(distinctPasses().at(index.param).name);
  std::ranges::replace(name, '-', '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(Passes, EachPass, testing::Range(size_t{0}, distinctPasses().size()),
                         passTestName);

std::vector<std::string_view> stepsRunWith(passes::Options options) {
  std::vector<std::string_view> steps;
  options.afterStep = [&](std::string_view step, const kernel::Kernel&) { steps.push_back(step); };
  const ptx::Program program = link({kernelWith("ret;")});
  passes::buildKernel(program, program.kernels().at(0), options);
  return steps;
}

TEST(Pipeline, RunsEveryStepByDefault) {
  std::vector<std::string_view> steps = passes::stepNames();
  if (kHostArchitecture != Architecture::X86) std::erase(steps, "flush-in-hardware");
  EXPECT_EQ(stepsRunWith({}), steps);
}

TEST(Pipeline, CanRunOnlyTheRequiredPasses) {
  EXPECT_THAT(
      stepsRunWith({.runsOnlyRequiredPasses = true}),
      testing::ElementsAre("lower", "lay-out-frames", "remove-unreachable-blocks",
                           "canonicalize-nans", "zero-undefined-registers", "schedule-blocks"));
}

TEST(Pipeline, KeepsPtxRegistersForTheDebugger) {
  EXPECT_THAT(stepsRunWith({.lowering = {.purpose = lowering::Purpose::Debugging}}),
              testing::AllOf(testing::Contains("promote-slots"),
                             testing::Not(testing::Contains("split-registers"))));
}

}  // namespace
}  // namespace ocelot::test
