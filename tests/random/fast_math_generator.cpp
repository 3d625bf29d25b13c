// Random kernels of `.ftz` arithmetic on values of which many are subnormal, as flush-in-hardware
// rewrites them. Their constants are those that LLVM folds into copies.

#include "generator.h"
#include "writer.h"

namespace ocelot::test {
namespace {

constexpr std::string_view kFastMathHeading = R"(.version 8.0
.target sm_80
.address_size 64
.visible .entry random(.param .u64 input, .param .u64 output, .param .u32 number) {
.reg .b32 %global, %count, %a, %b, %r<8>; .reg .f32 %f<3>, %k; .reg .b16 %half;
.reg .b64 %input, %output, %address; .reg .pred %p<3>;
ld.param.u64 %input, [input]; ld.param.u64 %output, [output];
mov.u32 %a, %ctaid.x; mov.u32 %b, %tid.x; mad.lo.s32 %global, %a, 64, %b;
mad.wide.u32 %input, %global, 4, %input; mad.wide.u32 %output, %global, 4, %output;
)";

void writeSmallLoad(Writer& w, std::string_view target) {
  w.line("ld.global.u32 %a, [%input+{}]; shf.l.wrap.b32 %a, %a, %a, (0|0|31);", 4 * w.below(4000));
  w.line("and.b32 %a, %a, (0x807fffff|0x81ffffff|0xbfffffff); mov.b32 {}, %a;", target);
}

void writeStoreOfFloat(Writer& w) {
  const std::string value = w.expand("F");
  w.line("setp.nan.ftz.f32 %p0, {0}, {0}; selp.f32 %k, 0f3f800000, {0}, %p0;", value);
  if (w.oneIn(4)) w.line("cvt.rn.(f16|bf16).f32 %half, %k; mov.b32 %k, {{%half, %half}};");
  w.line("st.global.f32 [%output+{}], %k;", w.reserveOutput(4));
}

void writeFastMathStatement(Writer& w) {
  constexpr std::string_view kConstant =
      "(0f00000000|0f80000000|0f3f800000|0fbf800000|0f3f000000|0f00800000|0f00000005|0f7e000000)";
  w.line("selp.f32 %k, {0}, {0}, P;", kConstant);
  if (w.oneIn(2)) w.line("mov.f32 %k, (F|F|{});", w.expand(kConstant));
  switch (w.below(14)) {
  case 0: return writeSmallLoad(w, "F");
  case 1: return writeStoreOfFloat(w);
  case 2: return w.line("(abs|neg)(.ftz|).f32 F, F;");
  case 3: return w.line("(ex2|lg2|sin|sqrt|rsqrt|rcp).approx.ftz.f32 F, F;");
  case 4: return w.line("(tanh.approx.f32|cvt.ftz.sat.f32.f32|cvt.rzi.ftz.f32.f32) F, F;");
  case 5: return w.line("shfl.sync.bfly.b32 F, F, (1|16), 31, -1;");
  case 6: return w.line("(min|max).ftz.f32 F, F, %k;");
  case 7: {
    const std::string value = w.expand("F");
    return w.line("setp.(lt|gt|eq|geu).ftz.f32 %p1, {0}, %k; selp.f32 F, {0}, %k, %p1;", value);
  }
  case 8: return w.line("div.(approx|full|rn).ftz.f32 F, (F, %k|%k, F);");
  case 9:
  case 10: return w.line("fma.rn.ftz.f32 F, F, (%k, F|F, %k|%k, %k);");
  default: return w.line("(add|sub|mul)(.rn||).ftz.f32 F, (F, %k|%k, F);");
  }
}

}  // namespace

RandomKernel generateFastMathKernel(uint64_t seed) {
  Writer w(seed);
  w.grid = {4};
  w.block = {64};
  w.text = kFastMathHeading;
  for (unsigned index = 0; index < Writer::kOthers; ++index) {
    writeSmallLoad(w, fmt::format("%f{}", index));
    w.line("and.b32 %a, %a, 4; setp.eq.u32 %p{}, %a, 0;", index);
  }
  if (w.oneIn(3)) w.line("(add|mul|min).f32 F, F, F;");
  w.line("mov.u32 %count, (1|3); top:");
  for (unsigned count = 2 + w.below(20); count != 0; --count) writeFastMathStatement(w);
  w.line("sub.s32 %count, %count, 1; setp.ne.u32 %p2, %count, 0; @%p2 bra top;");
  if (w.oneIn(6)) w.line("cvt.f64.f32 %address, F; cvt.rn.f32.f64 F, %address;");
  for (unsigned count = 0; count < 3; ++count) writeStoreOfFloat(w);
  return {w.text + "ret;\n}\n", w.grid, w.block, w.outputSize};
}

}  // namespace ocelot::test
