// Which fetches get a sampler. tests/programs/textures/inline_samplers.cu checks their results.

#include "ocelot/passes/inline_samplers.h"

#include <gmock/gmock.h>

#include "ocelot/kernel/parser.h"
#include "ocelot/kernel/verifier.h"

namespace ocelot::passes {
namespace {

constexpr analysis::FixedPlace kSecondParameter{kernel::Input::ParameterBase, 8, 8};
constexpr SamplerKind kFilteredPlane{.geometry = {2},
                                     .format = {kernel::TexelFormat::Kind::Float, 1, 4},
                                     .readsFloats = true,
                                     .isLinear = true};

kernel::Kernel kernelFetching(const std::string& fetch) {
  return kernel::parse(R"(kernel k
  parameters 16
b0:
  %rd0 = <special>.u64 ParameterBase
  %rd1, %rd2 = ld.u64 param [%rd0]
  %rd3, %rd4 = ld.u64 global [%rd1]
  %r5 = <special>.u32 ThreadX
  %r6, %r7, %r8, %r9 = )" +
                       fetch +
                       R"(
  st.u32 global [%rd1], %r6
  jump exit
)");
}

TEST(InlineSamplers, FiltersWithOneLoadForEachRowAndKeepsTheFetchForTheEdges) {
  kernel::Kernel kernel = kernelFetching("tex.2d.v4.f32.f32 %rd2, 0, %r5, %r5, 0, 0, 0, 0");
  EXPECT_THAT(findHandles(kernel), testing::ElementsAre(kSecondParameter));
  ASSERT_TRUE(inlineSamplers(kernel, {{kSecondParameter, kFilteredPlane}}));
  EXPECT_EQ(kernel::findViolation(kernel), std::nullopt);
  EXPECT_EQ(kernel::findScheduleViolation(kernel), std::nullopt);
  EXPECT_EQ(kernel.parameterSize, 16 + sizeof(ImageView));
  const kernel::BasicBlock& head = kernel.blocks[0];
  EXPECT_EQ(std::ranges::count(kernel.blocks[head.taken].operations, ptx::Space::Global,
                               &kernel::Operation::space),
            2);
  EXPECT_EQ(kernel.blocks[head.next].operations.at(0).opcode(), ptx::Opcode::Tex);
}

TEST(InlineSamplers, GivesTheEdgesFormulasIfNoAxisRepeats) {
  for (const Outside alongY : {Outside::NearestTexel, Outside::Other}) {
    kernel::Kernel kernel = kernelFetching("tex.2d.v4.f32.f32 %rd2, 0, %r5, %r5, 0, 0, 0, 0");
    SamplerKind kind = kFilteredPlane;
    kind.outside = {Outside::Zeros, alongY};
    ASSERT_TRUE(inlineSamplers(kernel, {{kSecondParameter, kind}}));
    EXPECT_EQ(kernel::findViolation(kernel), std::nullopt);
    EXPECT_EQ(kernel::findScheduleViolation(kernel), std::nullopt);
    const kernel::Operation& afterInterior = kernel.blocks[kernel.blocks[0].next].operations.at(0);
    EXPECT_EQ(afterInterior.opcode() == ptx::Opcode::Tex, alongY == Outside::Other);
  }
}

TEST(InlineSamplers, LeavesWhatItHasNoFormulaFor) {
  for (const char* fetch : {"tex.2d.v4.f32.f32 %rd3, 0, %r5, %r5, 0, 0, 0, 0",
                            "tex.2d.v4.f32.f32 %rd2, 0, %r5, %r5, 0, 1, 0, 0",
                            "tex.3d.v4.f32.f32 %rd2, 0, %r5, %r5, %r5, 0, 0, 0"}) {
    kernel::Kernel kernel = kernelFetching(fetch);
    EXPECT_FALSE(inlineSamplers(kernel, {{kSecondParameter, kFilteredPlane}})) << fetch;
  }
}

}  // namespace
}  // namespace ocelot::passes
