#include <random>

#include "ocelot/ptx/constant_parser.h"
#include "ocelot/ptx/printer.h"
#include "ocelot/ptx/verifier.h"
#include "ptx_text.h"

namespace ocelot::test {
namespace {

ptx::Operand evaluate(std::string_view text) {
  ptx::Lexer lexer("test.ptx", text);
  return parseConstant(lexer);
}

TEST(Constants, FollowTheManualsRules) {
  const std::vector<std::pair<const char*, int64_t>> cases{{"0x1F + 010 + 0b11 + WARP_SZ", 74},
                                                           {"1 + 2 * 3 << 1 | 1", 15},
                                                           {"-8 >> 1", -4},
                                                           {"-8U >> 60", 15},
                                                           {"-1 < 0", 1},
                                                           {"-1 < 0U", 0},
                                                           {"(.s64)~0 >> 9", -1},
                                                           {"-7 / 2", -3},
                                                           {"-1 % 10", 5},
                                                           {"0 ? 1 : 2 ? 3 : 4", 3},
                                                           {"!5 || 2.5 > .5", 1},
                                                           {"1 << 64", 0}};
  for (const auto& [text, value] : cases) EXPECT_EQ(evaluate(text).value, value) << text;
}

TEST(Constants, ConvertToTheTypeOfTheirUse) {
  EXPECT_EQ(constantBits(evaluate("1.5e-1 * 10.0"), ptx::Type::F32), 0x3FC00000);
  EXPECT_EQ(constantBits(evaluate("-0f3FC00000"), ptx::Type::F64), 0xBFF8000000000000);
  EXPECT_EQ(constantBits(evaluate("0f7FC00001"), ptx::Type::B32), 0x7FC00001);
  EXPECT_EQ(constantBits(evaluate("-1"), ptx::Type::U16), 0xFFFF);
}

TEST(Parser, GivesLineAndColumnOfEachMistake) {
  const std::vector<std::pair<std::string, const char*>> cases{
      {kernelWith("  add.s32 %r1, %r2 %r3;"), "test.ptx:5:20: expected `;`, found `%r3`"},
      {kernelWith("frobnicate.b32 %r1;"),
       "test.ptx:5:1: `frobnicate.b32` is not a PTX instruction"},
      {kernelWith("mov.b32 %r1, %r20;"), "test.ptx:5:14: `%r20` is not declared"},
      {kernelWith("{ a: } bra a;"), "test.ptx:5:12: `a` is not declared"},
      {kernelWith("a: a:"), "test.ptx:5:4: the label `a` is defined twice"},
      {kernelWith("ld.u32 %r1, [%d1-4];"), "test.ptx:5:17: a negative offset is written with `+-`"},
      {kernelWith("@%r1 ret;"), "test.ptx:5:2: expected a predicate register"},
      {kernelWith("mov.b32 %r1, 1 / 0;"), "test.ptx:5:16: `/` is not defined"},
      {kernelWith("mov.b32 %r1, 09;"), "test.ptx:5:14: `09` is not a valid number"},
      {kernelWith("mov.b32 %r1, " + std::string(999, '(')), "nested too deeply"},
      {".entry k() {\n  ret;", "test.ptx:4:12: this `{` is never closed"},
      {"/* open", "test.ptx:4:1: this comment is never closed"},
      {".global .b32 a[2] = {1, 2, 3};", "test.ptx:4:28: the initialiser has too many values"},
      {".global .b32 a[2][] = {{1}, {2}};", "test.ptx:4:14: an initialiser can decide only"},
      {".global .align 3 .b32 a;", "test.ptx:4:16: an alignment must be a power of two"},
      {".global .b32 a; .global .b32 a;", "test.ptx:4:30: `a` is defined twice"},
      {".shared .b32 a = 1;", "test.ptx:4:16: only a .global or .const variable"}};
  for (const auto& mistake : cases)
    EXPECT_THAT([&] { lowerText(mistake.first); }, failsWith<InputError>(mistake.second));
}

TEST(Parser, LeavesABodyAloneUntilItIsNeeded) {
  const ptx::Program program = link({".entry broken() { what is this; }\n" + kernelWith("ret;")});
  EXPECT_EQ(passes::buildKernel(program, program.kernels().at(1)).name, "k");
  EXPECT_THROW(passes::buildKernel(program, program.kernels().at(0)), InputError);
}

TEST(Parser, ReadsTextAsEditorsSaveIt) {
  const std::string plain = std::string(kHeading) + kernelWith("add.s32 %r1, %r2, 3;");
  std::string saved = "\xEF\xBB\xBF// r\xC3\xA9sum\xC3\xA9 }\n";
  for (const char c : plain) saved += c == '\n' ? "\r\n" : std::string(1, c == ' ' ? '\t' : c);
  EXPECT_EQ(print(ptx::Module("saved", saved)), print(ptx::Module("plain", plain)));
}

TEST(Parser, SkipsWhatDescribesOtherLanguages) {
  const ptx::Module module("test.ptx", R"(.version 9.4
.target sm_80
.address_size 64
.nv_intermediate_source_section { .code_block { .ir_name: "TileIR" .sourceFileName: 2
  .source_begin
    an odd quote " and brace { // and a comment
  .source_end
} }
.entry k() .language "cuda c++", 7 .maxntid 64 {
  .loc 1 2 3
  .loc_intermediate 2 4 6
  ret;
})");
  ASSERT_EQ(module.functions.size(), 1);
  EXPECT_NE(module.functions[0].signature.directive("maxntid"), nullptr);
  EXPECT_EQ(module.body(0).statements.size(), 2);
}

TEST(Verifier, TellsBadOperandsFromUnsupportedInstructions) {
  EXPECT_THAT([] { lowerText(kernelWith("add.s32 %r1, %d1, 1;")); },
              failsWith<InputError>("PTX line 5: operand 2 of `add.s32`"));
  EXPECT_THAT([] { lowerText(kernelWith("add.s32 %r1, 1;")); },
              failsWith<InputError>("needs more operands"));
  EXPECT_THAT([] { lowerText(kernelWith("ld.v2.u32 %r1, [%d1];")); },
              failsWith<InputError>("operand 1"));
  EXPECT_THAT([] { lowerText(kernelWith("mul.next.s32 %r1, 1, 1;")); },
              failsWith<UnsupportedError>("no such form of `mul`"));
  EXPECT_THAT(
      [] { lowerText(kernelWith("mma.sync.aligned.m3n5k7;")); },
      failsWith<UnsupportedError>("PTX line 5: unsupported instruction `mma.sync.aligned.m3n5k7`"));
}

TEST(Verifier, SaysWhatWouldBeValid) {
  const std::vector<std::pair<std::string, const char*>> cases{
      {"mul.s32 %r1, 1, 1;", "`mul.s32` needs .lo or .hi"},
      {"and.u32 %r1, 1, 1;", "`and.u32` needs .pred, .b16, .b32 or .b64 as its type"},
      {"cvt.s32.f32 %r1, %r2;", "needs .rni, .rzi, .rmi or .rpi"},
      {"cvt.rn.s32.f32 %r1, %r2;", "needs .rni, .rzi, .rmi or .rpi in place of .rn"},
      {"add.ftz.f64 %d1, %d2, %d3;", "cannot have .ftz together with .f64"},
      {"ld.acquire.u32 %r1, [%d1];", "needs .cta, .cluster, .gpu or .sys to go with .acquire"},
      {"elect.sync %r1|%p1, -1;", "needs sm_90; this module targets sm_80"},
      {"mov.u32 %r1, %cluster_ctarank;", "`%cluster_ctarank` needs sm_90"},
      {"vote.all.pred %p1, %p2;", "is not valid from sm_70 and PTX 6.4 on"},
      {"add.f32 %r1, %r2, 1;", "operand 3 of `add.f32` is an integer"},
      {"add.u32 %r1, %tid.x, 1;", "only an integer `mov` or `cvt` can read"},
      {"{ .reg .f32 f; add.s32 %r1, f, 1; }", "must be .s32 or untyped"},
      {"ld.global.u32 %r1, [n];", "another state space"},
      {"bar.sync 0, 33;", "must be a multiple of 32"}};
  for (const auto& mistake : cases)
    EXPECT_THAT([&] { lowerText(kernelWith(mistake.first)); },
                failsWith<InputError>(mistake.second));
  EXPECT_THAT([] { ptx::Module("old.ptx", ".version 6.5 .target sm_80"); },
              failsWith<InputError>("sm_80 needs PTX 7.0; this module has `.version 6.5`"));
}

TEST(Verifier, HoldsInjectedCodeAndUnknownVersionsToNoTarget) {
  const auto verifyFirst = [](const std::string& version, bool isInjected) {
    const ptx::Module module("test.ptx", ".version " + version + " .target sm_50\n" +
                                             kernelWith("match.any.sync.b32 %r1, %r2, -1;"));
    auto instruction = std::get<ptx::Instruction>(module.body(0).statements.at(0));
    instruction.isInjected = isInjected;
    ptx::verify(instruction, module.body(0), module);
  };
  EXPECT_THROW(verifyFirst("9.0", false), InputError);
  EXPECT_NO_THROW(verifyFirst("9.0", true));
  EXPECT_NO_THROW(verifyFirst("9.9", false));
}

TEST(Parser, ReadsARegisterPlusAConstantAsASum) {
  const auto store = [](const std::string& code) {
    return kernelWith("ld.param.u64 %d1, [out]; " + code);
  };
  const std::string text = store("st.u64 [%d1], %d1 + -2;");
  EXPECT_THAT(print(ptx::Module("test.ptx", std::string(kHeading) + text)),
              testing::HasSubstr("st.u64 [%d1], %d1+-2;"));
  const auto constantsAdded = [](const kernel::Kernel& kernel) {
    std::vector<uint64_t> constants;
    for (const kernel::BasicBlock& block : kernel.blocks)
      for (const kernel::Operation& operation : block.operations)
        if (operation.opcode() == ptx::Opcode::Add && operation.sources[1].isConstant)
          constants.push_back(operation.sources[1].payload);
    return constants;
  };
  EXPECT_THAT(constantsAdded(lowerText(text)), testing::Contains(uint64_t(-2)));
  EXPECT_THROW(lowerText(store("add.f32 %r1, %r2 + 1, %r3;")), UnsupportedError);
}

TEST(Verifier, ChecksTextureOperandsAgainstTheirGeometry) {
  const std::vector<std::pair<std::string, const char*>> cases{
      {"tex.2d.v4.s32.s32 {%r1, _, _, _}, [%d1, {%r1}];", "too few elements"},
      {"tex.grad.2d.v4.s32.f32 {%r1, _, _, _}, [%d1, {%r1, %r1}], {%r1}, {%r1};",
       "too few elements"},
      {"tex.cube.v4.s32.s32 {%r1, _, _, _}, [%d1, {0, 0, 0, 0}];", "needs .f32 coordinates"},
      {"tex.cube.v4.s32.f32 {%r1, _, _, _}, [%d1, {0, 0, 0, 0}], {0, 0, 0, 0};", "offsets"},
      {"suld.b.a1d.b32.trap %r1, [%d1, %r1];", "too few elements"},
      {"tex.1d.v4.s32.s32 {%r1, _, _, _}, [%r1, {0}];", "operand 2"},
      {"tex.1d.v4.s32.s32 {%r1, _, _, _}, [%d1];", "operand 2"}};
  for (const auto& mistake : cases)
    EXPECT_THAT([&] { lowerText(kernelWith(mistake.first)); },
                failsWith<InputError>(mistake.second));
}

TEST(Verifier, NamesTheTextureFeaturesThatDoNotRun) {
  const std::string references = ".global .texref t; .global .samplerref s; .global .surfref u;";
  const std::vector<std::pair<std::string, const char*>> cases{
      {"tex.1d.v4.s32.s32 {%r1, _, _, _}, [t, {0}];", "PTX line 5: `t`: Ocelot implements texture"},
      {"suq.width.b32 %r1, [u];", "not .surfref variables"},
      {"mov.u64 %d1, s;", "not .samplerref variables"},
      {"tex.1d.v4.s32.s32 {%r1, _, _, _}, [%d1, s, {0}];", "separate samplers"},
      {"tld4.r.2d.v4.f32.f32 {%r1, _, _, _}, [%d1, {0, 0}], {1, 1}, %r2;", "depth textures"},
      {"tex.a2dms.v4.s32.s32 {%r1, _, _, _}, [%d1, {0, 0, 0, 0}];", "`tex.a2dms.v4.s32.s32`"}};
  for (const auto& feature : cases)
    EXPECT_THAT([&] { lowerText(references + kernelWith(feature.first)); },
                failsWith<UnsupportedError>(feature.second));
}

TEST(Parser, NeverBlamesItselfForDamagedText) {
  const std::string valid =
      ".global .u64 table[2] = {generic(table)+8, 3};\n.func (.param .b32 r) f(.param .b32 a) { "
      "ret; }\n" +
      kernelWith(
          "top: ld.param.u64 %d1, [out]; { .param .b32 x, y; st.param.b32 [x], 1; call (y), f, "
          "(x); }\n"
          "shfl.sync.up.b32 %r1|%p1, %r2, 1, 0, -1; mov.b64 {%r3, _}, %d1; @!%p1 bra top;\n"
          "bar.red.popc.u32 %r4, 0, %p1; atom.add.u32 %r5, [table+4], %r4; st.v2.b32 [%d1], {%r5, "
          "%r3};");
  std::mt19937 generator(1);
  unsigned refused = 0;
  for (int attempt = 0; attempt < 5000; ++attempt) {
    std::string text = valid;
    text.replace(generator() % text.size(), generator() % 4,
                 valid.substr(generator() % valid.size(), generator() % 5));
    try {
      const ptx::Program program = link({text});
      for (const ptx::FunctionId kernel : program.kernels()) passes::buildKernel(program, kernel);
    } catch (const std::runtime_error&) {  // Anything else is our own fault, and fails the test
      ++refused;
    }
  }
  EXPECT_GT(refused, 1000);
}

}  // namespace
}  // namespace ocelot::test
