#include "command.h"

namespace ocelot::test {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Inspect, ListsKernelsByTheirCppNames) {
  const Outcome outcome = ocelot({"inspect", program("everyday/shared_memory")});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out,
              HasSubstr("transpose(double const*, double*, int)\n    symbol _Z9transposePKdPdi\n"));
  EXPECT_THAT(outcome.out, HasSubstr("20 parameter, 2176 shared"));
}

TEST(Inspect, LinksRelocatableCode) {
  const Outcome outcome = ocelot({"inspect", program("simt/relocatable-rdc-true")});
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(outcome.out, testing::AllOf(HasSubstr("ours(int*)"), HasSubstr("theirs(int*)")));
}

TEST(Inspect, SelectsKernels) {
  const std::string file = program("everyday/shared_memory");
  EXPECT_THAT(ocelot({"inspect", "--ptx", "--kernel", "^transpose\\(", file}).out,
              testing::AllOf(HasSubstr(".entry _Z9transpose"), HasSubstr("bar.sync 0;"),
                             Not(HasSubstr("useMuch"))));
  const Outcome none = ocelot({"inspect", file, "--kernel", "absent"});
  EXPECT_EQ(none.status, 1);
  expectOneMessage(none, {"no kernel matches `absent`"});
}

TEST(Inspect, ShowsAWarpAsAVector) {
  for (const std::string lanes : {"32", "8"}) {
    const std::string code = ocelot({"inspect", "--llvm", "--lanes", lanes, "--kernel", "transpose",
                                     "--block", "32,4", program("everyday/shared_memory")})
                                 .out;
    EXPECT_THAT(code, testing::ContainsRegex("load <" + lanes + " x (i64|double)>"));
  }
}

TEST(Inspect, GivesFewerLanesToThreadsThatWalkRows) {
  const Scratch scratch;
  for (const auto& [pitch, lanes] :
       {std::pair{"4", "32"}, {"4000", "16"}, {"4096", "8"}, {"%pitch", "16"}}) {
    const std::string file = scratch.write("rows.ptx", std::string(R"(.version 8.0
        .target sm_80
        .address_size 64
        .entry rows(.param .u64 data, .param .u32 count) {
        .reg .b32 %pitch, %left, %t; .reg .b64 %p; .reg .f32 %x, %sum; .reg .pred %more;
        ld.param.u64 %p, [data]; ld.param.u32 %pitch, [count]; mov.u32 %left, %pitch;
        mov.u32 %t, %tid.x; mov.f32 %sum, 0f00000000; mad.wide.u32 %p, %t, )") +
                                                           pitch + R"(, %p;
        next: ld.global.f32 %x, [%p]; add.f32 %sum, %sum, %x; add.u64 %p, %p, 4;
        mul.f32 %sum, %sum, %sum; sub.u32 %left, %left, 1; setp.ne.u32 %more, %left, 0;
        @%more bra next;
        st.global.f32 [%p], %sum; })");
    EXPECT_THAT(ocelot({"inspect", "--llvm", "--target=x86-64", "--cpu-features=avx2", file}).out,
                testing::ContainsRegex(std::string("fadd [a-z ]*<") + lanes + " x float>"))
        << pitch;
  }
}

TEST(Inspect, ShowsMachineCodeUnderItsSource) {
  const auto listing = [](const std::string& kernel) {
    return ocelot({"inspect", "--asm", "--target=x86-64", "--cpu-features=avx2", "--kernel", kernel,
                   fixture("scenarios")})
        .out;
  };
  const std::string plain = listing("^churn");
  for (const char* part :
       {"churn(unsigned int*, int) [clone .region.0]:", "value = value * value + step;",
        "PTX line ", "mad.lo.s32", "vpmulld ymm"})
    EXPECT_THAT(plain, HasSubstr(part));
  EXPECT_THAT(plain, Not(HasSubstr("Slow places")));
  EXPECT_THAT(listing("^lookUp"),
              testing::ContainsRegex("scenarios.cu:[0-9]+ .PTX line [0-9]+. gathers"));
  EXPECT_THAT(listing("^print"), HasSubstr("calls the emulator"));
}

TEST(Inspect, DrawsControlFlow) {
  const std::string graph =
      ocelot({"inspect", "--cfg", program("simt/irreducible_with_barrier")}).out;
  for (const char* mark : {"[divergent]", "[rejoin]", "[unstructured]"})
    EXPECT_THAT(graph, HasSubstr(mark));
  const Scratch scratch;
  const Outcome drawn = execute({"dot", "-Tsvg", scratch.write("kernel.dot", graph)});
  EXPECT_EQ(drawn.err, "");
  EXPECT_THAT(drawn.out, HasSubstr("<svg"));
  EXPECT_THAT(ocelot({"inspect", "--cfg", program("everyday/geometry")}).out,
              Not(testing::ContainsRegex("divergent|rejoin|unstructured")));
}

TEST(Inspect, DrawsPtxAndNotTheKernelIr) {
  const std::string graph =
      ocelot({"inspect", "--cfg", "--kernel", "^churn", fixture("scenarios")}).out;
  EXPECT_THAT(graph, testing::AllOf(HasSubstr("mad.lo.s32 "), HasSubstr("%tid.x;"),
                                    Not(HasSubstr("<special>"))));
}

TEST(Inspect, SaysWhichKernelsCannotRun) {
  const Outcome outcome =
      ocelot({"inspect", OCELOT_SOURCE_DIR "/tests/command/fixtures/grammar.ptx"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("symbol everything"));
  EXPECT_THAT(outcome.err, HasSubstr("Ocelot does not implement depth textures"));
}

TEST(Inspect, RefusesWhatItCannotRead) {
  const Scratch scratch;
  std::string damaged = contentsOf(program("simt/partial_warps"));
  damaged.at(damaged.rfind("\x28\xB5\x2F\xFD")) = 0;  // The mark of a zstd frame
  const std::vector<std::pair<std::string, std::string>> cases{
      {scratch / "absent", "No such file"},
      {scratch / ".", "Is a directory"},
      {scratch.write("empty.ptx", ""), "empty.ptx:1:1: expected `.version`"},
      {scratch.write("damaged", damaged), "the fat binary is damaged"},
      {scratch.write("short", "\x50\xED\x55\xBA"), "cut short"},
      {OCELOT_COMMAND, "no CUDA device code"},
      {fixture("without_ptx"), "-arch=compute_75"}};
  for (const auto& [file, message] : cases) {
    const Outcome outcome = ocelot({"inspect", file});
    EXPECT_EQ(outcome.status, 1) << file;
    expectOneMessage(outcome, {message});
  }
}

}  // namespace
}  // namespace ocelot::test
