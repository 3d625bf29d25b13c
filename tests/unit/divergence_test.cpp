#include "ocelot/analysis/polling.h"
#include "ocelot/analysis/structure.h"
#include "ptx_text.h"

namespace ocelot::test {
namespace {

using analysis::Shape;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;

/// A kernel that starts with `%r0` = `%tid.x`, `%r1` = `n`, `%r2` = `%tid.y` and `%d0` = `out`.
struct Analysed {
  explicit Analysed(const std::string& body, Dim3 block = {256})
      : kernel(lowerText(kernelWith("mov.u32 %r0, %tid.x; ld.param.u32 %r1, [n]; mov.u32 %r2, "
                                    "%tid.y; ld.param.u64 %d0, [out];" +
                                    body))),
        liveness(kernel),
        divergence(kernel, liveness, {block, kWarpSize}) {}

  /// The shapes of the values that the kernel stores, in order.
  std::vector<Shape> stored() const {
    std::vector<Shape> shapes;
    for (const kernel::BasicBlock& block : kernel.blocks)
      for (const kernel::Operation& operation : block.operations)
        if (operation.opcode() == ptx::Opcode::St)
          shapes.push_back(divergence.shapeOf(operation.sources[1].reg()));
    return shapes;
  }

  std::vector<bool> polls() const {
    std::vector<bool> found;
    for (const analysis::Polling each :
         findPollingLoops(kernel, analysis::Loops(kernel), analysis::Liveness(kernel)))
      found.push_back(each != analysis::Polling::None);
    return found;
  }

  kernel::Kernel kernel;
  analysis::Liveness liveness;
  analysis::Divergence divergence;
};

TEST(Shapes, FollowAThreadIndexIntoAnAddress) {
  const auto shapes =
      Analysed(
          "mad.lo.s32 %r3, %r1, 256, %r0; mad.wide.s32 %d1, %r3, 4, %d0; st.u64 [%d0], %d1;"
          "add.s32 %r4, %r3, 1; mad.wide.s32 %d2, %r4, 4, %d0; st.u64 [%d0], %d2;")
          .stored();
  EXPECT_FALSE(shapes[0].hasIndex());
  EXPECT_EQ(shapes[0].main.delta(31), 124);
  // This index could wrap between two lanes, so it is kept apart.
  EXPECT_EQ(shapes[1].scale, 4);
  EXPECT_EQ(shapes[1].index.delta(31), 31);
}

TEST(Shapes, SurviveALoopWhoseFirstTripIsBetterAligned) {
  const auto shapes = Analysed(
                          "mov.u32 %r3, 0; again: add.s32 %r4, %r3, %r0; mad.wide.s32 %d1, %r4, 4, "
                          "%d0; st.u64 [%d0], %d1;"
                          "add.s32 %r3, %r3, 1; setp.lt.s32 %p0, %r3, %r1; @%p0 bra again;")
                          .stored();
  EXPECT_EQ(shapes[0].scale, 4);
  EXPECT_EQ(shapes[0].index.delta(31), 31);
}

TEST(Shapes, FollowFromTheValuesOfAllThreads) {
  const auto shapes = Analysed(
                          "div.u32 %r3, %r0, 96; st.u32 [%d0], %r3; div.u32 %r4, %r0, 100;"
                          "st.u32 [%d0], %r4; setp.ge.u32 %p0, %r0, 96; @%p0 exit;"
                          "div.u32 %r5, %r0, 100; st.u32 [%d0], %r5;")
                          .stored();
  EXPECT_TRUE(shapes[0].isUniform());
  EXPECT_TRUE(shapes[1].isVarying());
  EXPECT_EQ(shapes[2].main.knownValue(), 0);
}

TEST(Shapes, KnowTheSignOfAnIndexInALoopOfKnownLength) {
  const auto signInLoop = [](const std::string& start, const std::string& end) {
    return Analysed("add.s32 %r3, %r0, " + start +
                    "; again: shr.s32 %r4, %r3, 31; st.u32 [%d0], %r4; add.s32 %r3, %r3, 256;"
                    "setp.lt.s32 %p0, %r3, " +
                    end + "; @%p0 bra again;")
        .stored()[0]
        .main.knownValue();
  };
  EXPECT_EQ(signInLoop("0", "1024"), 0);
  EXPECT_EQ(signInLoop("-1024", "0"), 0xFFFFFFFF);
  EXPECT_EQ(signInLoop("-32", "1024"), std::nullopt);
  EXPECT_EQ(signInLoop("0", "%r1"), std::nullopt);  // The index could wrap around
}

TEST(Shapes, KnowWhatIsUniformInAWarp) {
  const auto shapes =
      Analysed(
          "shr.u32 %r3, %r0, 5; st.u32 [%d0], %r3; and.b32 %r4, %r0, 31; st.u32 [%d0], %r4;"
          "setp.lt.u32 %p0, %r0, 64; selp.u32 %r5, 1, 2, %p0; st.u32 [%d0], %r5;"
          "setp.le.u32 %p1, %r0, 64; selp.u32 %r6, 1, 2, %p1; st.u32 [%d0], %r6;")
          .stored();
  EXPECT_TRUE(shapes[0].isUniform());
  EXPECT_TRUE(shapes[1].main.isKnown());
  EXPECT_TRUE(shapes[2].isUniform());
  EXPECT_TRUE(shapes[3].isVarying());
}

TEST(Shapes, DependOnTheShapeOfTheBlock) {
  const std::string rowMajor = "mad.lo.s32 %r3, %r2, %r1, %r0; st.u32 [%d0], %r3;";
  EXPECT_EQ(Analysed(rowMajor, {64, 2}).stored()[0].main.groupSize(), 32);
  EXPECT_EQ(Analysed(rowMajor, {16, 16}).stored()[0].main.groupSize(), 16);
  EXPECT_EQ(Analysed(rowMajor, {24, 4}).stored()[0].main.groupSize(), 8);
  EXPECT_TRUE(Analysed(rowMajor, {13, 5}).stored()[0].isVarying());
}

TEST(Shapes, VaryOnlyAfterADivergentMerge) {
  const auto merged = [](const std::string& tested) {
    return Analysed("mov.u32 %r3, 1; setp.eq.u32 %p0, " + tested +
                    ", 7; @%p0 bra join; add.u32 %r3, %r1, 2; join: st.u32 [%d0], %r3;")
        .stored()[0];
  };
  EXPECT_TRUE(merged("%r1").isUniform());
  EXPECT_TRUE(merged("%r0").isVarying());
}

TEST(Shapes, KeepACounterUniformUntilLanesLeaveItsLoop) {
  const auto shapes =
      Analysed(
          "mov.u32 %r3, 0; top: add.u32 %r3, %r3, 1; st.u32 [%d0], %r3; setp.lt.u32 %p0, %r3, %r0;"
          "@%p0 bra top; st.u32 [%d0], %r3;")
          .stored();
  EXPECT_TRUE(shapes[0].isUniform());
  EXPECT_TRUE(shapes[1].isVarying());
}

TEST(Polling, NeedsABranchOnWhatOthersWrote) {
  EXPECT_THAT(
      Analysed("top: ld.volatile.u32 %r3, [%d0]; setp.eq.u32 %p0, %r3, 0; @%p0 bra top;").polls(),
      ElementsAre(true));
  EXPECT_THAT(Analysed("top: ld.u32 %r3, [%d0]; setp.eq.u32 %p0, %r3, 0; @%p0 bra top;").polls(),
              ElementsAre(false));
  EXPECT_THAT(Analysed("top: atom.add.u32 %r3, [%d0], 1; sub.u32 %r1, %r1, 1; setp.ne.u32 %p0, "
                       "%r1, 0; @%p0 bra top;")
                  .polls(),
              ElementsAre(false));
}

TEST(Structure, TellsNestedChoicesFromALoopWithTwoEntries) {
  const std::string tests = "setp.eq.u32 %p0, %r0, 1; setp.eq.u32 %p1, %r0, 2;";
  const Analysed nested(tests +
                        "top: @%p0 bra other; @%p1 st.u32 [%d0], %r0; bra join; other: st.u32 "
                        "[%d0], %r1; join: @%p1 bra top;");
  EXPECT_THAT(analysis::findUnstructuredBlocks(nested.kernel), Each(false));
  EXPECT_THAT(findRejoinPoints(nested.kernel, nested.divergence), Contains(true));
  const Analysed tangled(tests +
                         "@%p0 bra b; a: st.u32 [%d0], %r0; b: st.u32 [%d0], %r1; @%p1 bra a;");
  EXPECT_THAT(analysis::findUnstructuredBlocks(tangled.kernel), Contains(true));
}

}  // namespace
}  // namespace ocelot::test
