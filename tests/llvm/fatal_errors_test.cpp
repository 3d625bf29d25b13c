#include <gmock/gmock.h>
#include <llvm/Support/ErrorHandling.h>

#include "translator/jit/llvm_errors.h"

namespace ocelot::translator {
namespace {

void fail() { llvm::report_fatal_error("Cannot select: t1\n  t1: its operands", false); }

TEST(FatalErrors, BecomeExceptionsWithTheirFirstLine) {
  using testing::HasSubstr;
  for (int attempt = 0; attempt < 2; ++attempt)
    EXPECT_THAT([] { throwingFatalErrors(fail); },
                testing::ThrowsMessage<InternalError>(testing::AllOf(
                    HasSubstr("Cannot select: t1"), testing::Not(HasSubstr("operands")))));
}

TEST(FatalErrors, StillEndAProgramThatUsesLlvmItself) {
  throwingFatalErrors([] {});
  EXPECT_EXIT(fail(), testing::ExitedWithCode(1), "LLVM ERROR: Cannot select");
}

}  // namespace
}  // namespace ocelot::translator
