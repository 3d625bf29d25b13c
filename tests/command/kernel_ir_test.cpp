// `ocelot inspect --ir` on real compiler output.

#include "command.h"
#include "ocelot/kernel/parser.h"
#include "ocelot/kernel/printer.h"
#include "ocelot/kernel/verifier.h"
#include "ocelot/passes/pipeline.h"

namespace ocelot::test {
namespace {

using testing::HasSubstr;
using testing::Not;

/// Each kernel that `inspect` prints has a comment line before it and an empty line after it.
void expectValidIrAfterEveryStep(Words arguments) {
  SCOPED_TRACE(arguments.back());
  arguments.insert(arguments.begin(), {"inspect", "--ir", "--after", "all"});
  const std::string listing = ocelot(arguments).out;
  EXPECT_NE(listing, "");
  for (size_t start = 0; start < listing.size();) {
    const size_t body = listing.find('\n', start) + 1;
    const size_t end = listing.find("\n\n", body) + 1;
    const std::string heading = listing.substr(start, body - start);
    const std::string text = listing.substr(body, end - body);
    const kernel::Kernel parsed = kernel::parse(text);
    ASSERT_EQ(kernel::findViolation(parsed), std::nullopt) << heading;
    ASSERT_TRUE(kernel::print(parsed) == text) << heading;
    if (heading.ends_with(std::string(passes::stepNames().back()) + "\n")) {
      ASSERT_EQ(kernel::findScheduleViolation(parsed), std::nullopt) << heading;
    }
    start = end + 1;
  }
}

class IrOfProgramsIn : public testing::TestWithParam<const char*> {};

TEST_P(IrOfProgramsIn, IsValidAfterEveryStepAndRoundTrips) {
  size_t programs = 0;
  for (const auto& file : std::filesystem::directory_iterator(program(GetParam()))) {
    if (file.path().has_extension() || ocelot({"inspect", file.path()}).out.empty()) continue;
    expectValidIrAfterEveryStep({file.path()});
    ++programs;
  }
  EXPECT_GT(programs, 0);
}

INSTANTIATE_TEST_SUITE_P(Folders, IrOfProgramsIn,
                         testing::Values("api", "everyday", "instructions", "simt", "textures"));

TEST(InspectIr, IsValidWithProbes) {
  expectValidIrAfterEveryStep({"--tool", "memory", "--tool", "trace", fixture("measured")});
}

TEST(InspectIr, ShowsTheChosenStep) {
  const auto listing = [](const Words& options) {
    Words arguments{"inspect", "--ir", "--kernel", "transpose", program("everyday/shared_memory")};
    arguments.insert(arguments.end(), options.begin(), options.end());
    return ocelot(arguments).out;
  };
  EXPECT_THAT(listing({}), testing::StartsWith("// transpose(double const*, double*, int), after "
                                               "bypass-clamps\nkernel _Z9transposePKdPdi"));
  EXPECT_THAT(listing({}), HasSubstr(" = <special>.u32 ThreadX"));
  EXPECT_THAT(listing({"--after", "lower"}), HasSubstr(" = mov.u64 "));
  EXPECT_THAT(listing({"--after", "remove-dead-code"}), Not(HasSubstr(" = mov.u64 ")));
}

TEST(InspectIr, ListsThePassesWhenOneIsUnknown) {
  const Outcome unknown = ocelot({"inspect", "--ir", "--after", "unroll", fixture("scenarios")});
  EXPECT_EQ(unknown.status, 2);
  EXPECT_THAT(unknown.err, testing::AllOf(HasSubstr("there is no pass `unroll`"),
                                          HasSubstr("lower, promote-slots, ")));
  EXPECT_THAT(ocelot({"inspect", "--after", "lower", fixture("scenarios")}).err,
              HasSubstr("--after needs --ir"));
}

}  // namespace
}  // namespace ocelot::test
