#include "writer.h"

#include <algorithm>
#include <array>

#include "generator.h"

namespace ocelot::test {
namespace {

/// Statements that keep or nearly keep the patterns of thread indices, which compiled code
/// exploits.
constexpr auto kIndexArithmetic = std::to_array<std::string_view>({
    "mov.u32 R, "
    "(%tid.x|%tid.x|%tid.y|%tid.z|%laneid|%thread|%global|%ctaid.x|%ntid.x|%warpid|%lanemask_lt|%"
    "number|K|R);",
    "(add|sub).s32 R, R, (R|K);",
    "mul.lo.s32 R, R, (R|K|K);",
    "mad.lo.s32 R, R, (R|K), R;",
    "(and|or|xor).b32 R, R, (R|K|K);",
    "(shl.b32|shr.u32|shr.s32) R, R, S;",
    "(neg.s32|not.b32) R, R;",
    "mov.u32 %base, (%thread|%global|R); shr.s32 %index, %base, 31; shr.u32 %index, %index, 28; "
    "add.s32 %index, %base, %index; shr.s32 R, %index, 4;",
    "(div.u32|rem.u32|div.s32|min.s32) R, (%thread|%tid_x|R), (8|16|24|32|48|96);",
    "selp.b32 R, R, (R|K), P;",
    "setp.(lt|le|gt|ge|eq|ne).(s32|u32) P, R, (R|K|K);",
    "setp.(lt|le|gt|ge).(s32|u32) P, K, R;",
    "(cvt.s64.s32|cvt.u64.u32) D, R;",
    "mul.wide.(s32|u32) D, R, (K|K|R);",
    "mad.wide.(s32|u32) D, R, K, D;",
    "(add|sub|mul.lo).s64 D, D, (D|K);",
    "(shl.b64|shr.s64|shr.u64) D, D, S;",
    "(mov.b64|neg.s64) D, D;",
    "cvt.u32.u64 R, D;",
    "cvt.u16.u32 H, R;",
    "cvt.(s32.s16|u32.u16|s32.s8) R, H;",
});

constexpr auto kOtherArithmetic = std::to_array<std::string_view>({
    "(min|max|div|rem|mul.hi|mul24.lo|mul24.hi).(s32|u32) R, R, (R|K);",
    "(div|rem).(s32|u32) R, (%thread|R), %number;",
    "(min|max|div|rem|mul.hi).(s64|u64) D, D, (D|K);",
    "(add|mul.lo|div|rem|max|mul.hi).(s16|u16) H, H, H;",
    "(shl.b16|shr.s16|shr.u16) H, H, (R|S);",
    "(shl.b32|shr.u32|shr.s32) R, R, R;",
    "(and|or|xor).b64 D, D, (D|K);",
    "(abs.s32|popc.b32|clz.b32|brev.b32|bfind.s32|cnot.b32|cvt.sat.u8.s32) R, R;",
    "(popc|clz).b64 R, D;",
    "and.b32 %index, R, 31; rem.s32 %base, R, 9; fns.b32 R, R, (%index|R|S), (%base|R|1|-2);",
    "bfe.(u32|s32) R, R, (R|S), (R|S);",
    "bfi.b32 R, R, R, (R|S), (R|S);",
    "(shf.l.wrap|shf.r.wrap|shf.l.clamp|shf.r.clamp|prmt).b32 R, R, R, (R|K);",
    "bmsk.(clamp|wrap).b32 R, (R|S), (R|S);",
    "lop3.b32 R, R, R, R, (0|0x1a|0x96|0xe8|0xff);",
    "add.cc.u32 R, R, R; addc.u32 R, R, K;",
    "mov.b64 D, {R, R};",
    "mov.b64 {%r0, %r1}, D;",
    "setp.(lt|ge|ne).(s64|u64) P, D, (D|K);",
    "(and|or|xor).pred P, P, P;",
    "not.pred P, P;",
    "selp.b64 D, D, D, P;",
    "cvt.(rn|rz).f32.(s32|u32) F, R;",
    "cvt.rn.f32.(s64|u64) F, D;",
    "cvt.rn.f64.(s32|u32) G, R;",
    "cvt.(rzi|rni|rmi|rpi).(s32|u32|s8|u16).f32 R, F;",
    "cvt.(rzi|rni).(s32|u32).f64 R, G;",
    "cvt.(rzi|rpi).(s64|u64).f32 D, F;",
    "cvt.(rzi|rni|rmi|sat|ftz).f32.f32 F, F;",
    "cvt.f64.f32 G, F;",
    "cvt.rn.f32.f64 F, G;",
    "cvt.rn.(f16|bf16).f32 H, F;",
    "cvt.f32.(f16|bf16) F, H;",
    "(add|sub|mul|div.rn|min|max|add.rz|mul.ftz|add.sat|div.approx).f32 F, F, F;",
    "(add|mul|div.rn|min|max|mul.rp).f64 G, G, G;",
    "(min|max).f32 F, F, (0f00000000|0f80000000|1.5|0f7fc00000|0fff800000);",
    "(min|max).f64 G, (0.0|-0.0|-2.0), G;",
    "fma.rn.f32 F, F, F, F;",
    "mul(.ftz|).f32 %f0, F, (0f00800000|0f00000100); (neg|abs.ftz|mov).f32 %f1, (%f0|F); "
    "(add|max).ftz.f32 F, %f1, F;",
    "fma.rn.f64 G, G, G, G;",
    "(neg|abs|sqrt.rn|rcp.rn|rsqrt.approx|ex2.approx|lg2.approx|sin.approx).f32 F, F;",
    "(ex2|lg2|sin|cos|tanh).approx.f32 F, F;",
    "sin.approx.f32 %f0, F; cvt.sat.f32.f32 %f0, %f0; fma.rm(.ftz|).f32 F, %f0, (252.0|-0.3), "
    "12582913.0;",
    "mov.b32 F, R;",
    "setp.(lt|ge|ne|equ|gtu|nan).f32 P, F, F;",
});

/// Statements that passes expand, or that have a vector routine.
constexpr auto kNarrowArithmetic = std::to_array<std::string_view>({
    "(add|sub|mul|add.sat|mul.ftz|min|max).f16x2 R, R, R;",
    "fma.rn.(f16|bf16|relu.bf16|ftz.sat.f16) H, H, H, H;",
    "fma.rn.(f16x2|bf16x2) R, R, R, R;",
    "(neg.bf16x2|abs.f16x2|ex2.approx.f16x2|tanh.approx.f16x2) R, R;",
    "setp.(lt|equ|nan).f16 P, H, H;",
    "cvt.(rn|rz|rn.relu|rz.satfinite).(f16x2|bf16x2).f32 R, F, F;",
    "cvt.(rn|rz|rm|rp).f16.(s32 H, R|u64 H, D|f64 H, G);",
    "cvt.(rz|rm|rp).(f32.s64 F, D|f32.f64 F, G|f64.u64 G, D);",
    "cvt.rna.tf32.f32 R, F;",
    "cvt.rn.satfinite.(e4m3x2|e5m2x2).(f32 H, F, F|f16x2 H, R);",
    "cvt.rn.f16x2.(e4m3x2|e5m2x2) R, H;",
    "(min|max).xorsign.abs.f16x2 R, R, R;",
    "testp.(finite|normal|subnormal).f32 P, F;",
    "(dp4a|dp2a.lo|dp2a.hi).(s32|u32).(s32|u32) R, R, (R|K), R;",
    "prmt.b32.(f4e|b4e|rc8|ecl|ecr|rc16) R, R, R, (R|K);",
    "(add|sub).sat.s32 R, R, (R|K);",
    "sad.(s32|u32) R, R, R, R;",
    "szext.(clamp|wrap).(s32|u32) R, R, (R|S);",
    "bfind(.shiftamt|).(s64|u64) R, D;",
    "cvt.pack.sat.(u8|s4).s32.b32 R, R, R, R;",
    "(vadd|vabsdiff|vmin).(s32|u32).(s32|u32).(s32|u32)(.sat|) R.(b1|h1), R(.b2|.h1|), R(.b0|), R;",
    "(vshl|vshr).(s32|u32).(s32|u32).u32(.sat|).(clamp|wrap).(add|min|max) R, R(.h1|), R(.b0|), R;",
    "vmad.(s32|u32).(s32|u32).(s32|u32)(.sat|)(.shr7|.shr15|) R, (-R, R, R|R.h1, R.b3, -R|R, R, "
    "R);",
    "(vadd4|vavrg4|vmax4).(s32|u32).(s32|u32).(s32|u32)(.sat|.add|) R(.b310|), R(.b0426|), R, R;",
    "vset2.(s32|u32).(s32|u32).(lt|ne)(.add|) R(.h1|), R(.h03|), R(.h21|), R;",
});

/// Lanes whose index is out of range, perhaps because it has wrapped, do not load.
void writeLoad(Writer& writer) {
  const auto [suffix, target] =
      writer.pick<std::pair<const char*, const char*>>({{"u32", "R"},
                                                        {"u32", "R"},
                                                        {"u64", "D"},
                                                        {"s8", "R"},
                                                        {"u16", "H"},
                                                        {"v2.u32", "{%r2, %r3}"},
                                                        {"v4.u32", "{%r4, %r5, %r6, %r7}"}});
  unsigned size = 4;
  if (suffix[1] == '2' || suffix[1] == '6') size = 8;
  if (suffix[1] == '4') size = 16;
  const unsigned stride =
      std::string_view(target) == "H" ? 2 : size * writer.pick({1U, 1U, 1U, 2U, 3U});
  writer.line("add.s32 %index, (R|R|%thread|%tid_x|%tid_y), (0|1|-1|-3|-17|%number);");
  if (writer.oneIn(3))
    writer.line(
        "(min.u32|max.s32|rem.u32) %index, %index, (2|20|50); mad.lo.s32 %index, "
        "(%tid_y|%block|0), (3|%number), %index;");
  writer.line("setp.lt.u32 %fits, %index, {};", RandomKernel::kInputSize / stride - 4);
  writer.line("mad.wide.(s32|u32) %address, %index, {}, %input;", stride);
  writer.line("@%fits ld(.global|.global.nc|).{} {}, [%address+(0|16)];", suffix, target);
}

/// Each thread has a row of the tile, so the lanes lie at a stride.
void writeRowAccess(Writer& writer) {
  writer.line("mov.u32 %base, tile; mad.lo.s32 %index, %thread, 48, %base;");
  writer.line("st.shared.v4.b32 [%index+16], {{R, R, R, R}};");
  writer.line(
      "@P st.shared(.b32 [%index+20], R|.v2.b32 [%index+24], {{R, R}}|.v2.b16 [%index+16], {{H, "
      "H}});");
  writer.line(
      "ld.shared(.b32 R|.v2.b32 {{%r0, %r1}}|.v4.b32 {{%r2, %r3, %r4, %r5}}|.v2.b64 {{%d0, %d1}}), "
      "[%index+16];");
}

void writeLocalAccess(Writer& writer) {
  struct Form {
    unsigned size;
    const char* type;
    const char* data;
  };
  const auto [size, type, data] = writer.pick<Form>({{4, "u32", "R"},
                                                     {4, "u32", "R"},
                                                     {1, "u8", "R"},
                                                     {2, "u16", "H"},
                                                     {8, "u64", "D"},
                                                     {4, "v2.u16", "{%h0, %h1}"},
                                                     {16, "v2.u64", "{%d0, %d1}"}});
  writer.line(
      "and.b32 %index, (R|%number), {}; mov.u32 %base, array; add.u32 %index, %index, %base;",
      32 - size);
  writer.line("(ld.local.{0} {1}, [%index]|st.local.{0} [%index], {1});", type, data);
}

}  // namespace

std::string Writer::expand(std::string_view pattern) {
  std::string result;
  for (size_t at = 0; at < pattern.size(); ++at) {
    const char c = pattern[at];
    if (c == '(') {
      const size_t end = pattern.find(')', at);
      std::string_view choices = pattern.substr(at + 1, end - at - 1);
      for (unsigned skipped = below(size_t(std::ranges::count(choices, '|')) + 1); skipped != 0;
           --skipped)
        choices.remove_prefix(choices.find('|') + 1);
      result += expand(choices.substr(0, choices.find('|')));
      at = end;
    } else if (c == 'K') {
      result +=
          pick({"0",  "1",  "2",  "3",   "4",  "7",  "8",   "15",  "16",         "31",
                "32", "33", "64", "255", "-1", "-5", "-16", "-32", "0x7ffffff0", "0x12345678"});
    } else if (c == 'S') {
      result += pick({"0", "1", "2", "3", "4", "5", "8", "27", "31", "32", "70"});
    } else if (std::string_view("RDHFGP").find(c) != std::string_view::npos) {
      result += fmt::format("%{}{}", char(c - 'A' + 'a'), below(c == 'R' ? kWords : kOthers));
    } else {
      result += c;
    }
  }
  return result;
}

void writeOutput(Writer& writer, std::string_view value, unsigned bytes) {
  const unsigned gap = writer.pick({1U, 1U, 1U, 2U});
  const bool isPermuted = writer.threads() % 8 == 0 && writer.oneIn(3);
  writer.line("xor.b32 %index, %global, {}; mad.wide.(s32|u32) %address, %index, {}, %output;",
              isPermuted ? writer.below(8) : 0, bytes * gap);
  const std::string type = bytes == 16 ? "v4.b32" : fmt::format("b{}", 8 * bytes);
  writer.line("st.global.{} [%address+{}], {};", type, writer.reserveOutput(size_t{bytes} * gap),
              value);
}

void writeSimpleStatement(Writer& writer) {
  const unsigned roll = writer.below(100);
  if (roll < 5) return writeMemoryStatement(writer);
  if (roll < 55) return writer.line("{}", kIndexArithmetic[writer.below(kIndexArithmetic.size())]);
  if (roll < 60)
    return writer.line("@(!|)P {}", kIndexArithmetic[writer.below(kIndexArithmetic.size())]);
  if (roll < 62) return writeRowAccess(writer);
  if (roll < 68)
    return writer.line("{}", kNarrowArithmetic[writer.below(kNarrowArithmetic.size())]);
  if (roll < 82) return writer.line("{}", kOtherArithmetic[writer.below(kOtherArithmetic.size())]);
  if (roll < 90) return writeLoad(writer);
  if (roll < 92) return writeLocalAccess(writer);
  if (roll < 93) return writer.line("red.global.add.u32 [%output+{}], R;", writer.reserveOutput(4));
  const auto [value, bytes] = writer.pick<std::pair<const char*, unsigned>>(
      {{"R", 4}, {"R", 4}, {"D", 8}, {"H", 2}, {"{R, R, R, R}", 16}});
  writeOutput(writer, value, bytes);
}

}  // namespace ocelot::test
