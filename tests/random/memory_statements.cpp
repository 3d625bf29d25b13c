// Statements that use memory in the ways of tuned kernels. Their results do not depend on the order
// in which threads run.

#include <fmt/format.h>

#include <array>
#include <vector>

#include "generator.h"
#include "writer.h"

namespace ocelot::test {
namespace {

using Registers = std::vector<std::string>;

Registers newRegisters(Writer& writer, unsigned count) {
  Registers registers;
  while (registers.size() < count) registers.push_back(writer.newRegister());
  return registers;
}

/// Accesses consecutive words from `%address` on, as vectors, or one by one in some order.
void writeWords(Writer& writer, bool isStore, const Registers& words, size_t offset) {
  const size_t count = words.size();
  const size_t width = count % 2 == 0 ? std::min<size_t>(count, writer.pick({1U, 2U, 4U, 4U})) : 1;
  const size_t rotation = writer.below(count / width) * width;
  for (size_t step = 0; step < count; step += width) {
    const size_t first = (step + rotation) % count;
    const auto start = words.begin() + ptrdiff_t(first);
    const std::string data =
        fmt::format("{{{}}}", fmt::join(start, start + ptrdiff_t(width), ", "));
    const std::string type = width == 1 ? "b32" : fmt::format("v{}.b32", width);
    const std::string place = fmt::format("[%address+{}]", offset + 4 * first);
    if (width == 4 && writer.oneIn(4)) {
      const std::string packing =
          isStore ? "mov.b64 %d0, {{{0}, {1}}}; mov.b64 %d1, {{{2}, {3}}}; st.global.v2.b64 {4}, "
                    "{{%d0, %d1}};"
                  : "ld.global.v2.b64 {{%d0, %d1}}, {4}; mov.b64 {{{0}, {1}}}, %d0; mov.b64 {{{2}, "
                    "{3}}}, %d1;";
      writer.text +=
          fmt::format(fmt::runtime(packing), start[0], start[1], start[2], start[3], place);
    } else {
      writer.line("{}.global.{} {}, {};", isStore ? "st" : "ld", type, isStore ? place : data,
                  isStore ? data : place);
    }
  }
}

/// What is done to each element `{0}`, where `{1}` is the same element of other data.
constexpr auto kElementwise = std::to_array<std::string_view>({
    "(add.s32|xor.b32|mul.lo.s32|max.s32) {0}, {0}, ({1}|{1}|R|K|%number);",
    "setp.lt.s32 %fits, {0}, {1}; selp.b32 {0}, {0}, ({1}|R|K), (%fits|P);",
    "cvt.rn.f32.s32 %f0, {0}; fma.rn.f32 %f0, %f0, (0.3|%f1), %f0; cvt.rzi.s32.f32 {0}, %f0;",
    "(add|mul|mul.sat|max).f16x2 {0}, {0}, ({1}|{1}|R|%number);",
    "fma.rn.(f16x2|bf16x2) {0}, {0}, {1}, ({0}|R); (neg.f16x2|abs.bf16x2|not.b32) {0}, {0};",
    "mov.b32 {{%h0, %h1}}, {0}; cvt.f32.f16 %f0, %h0; cvt.f32.f16 %f2, %h(0|1|1); "
    "cvt.rn.f16x2.f32 {0}, %f2, %f0;",
});

/// Loads packets, treats their elements alike or nearly so, perhaps in a loop, and stores them. The
/// input and the output may be the same array.
void writePackets(Writer& writer) {
  const unsigned count = writer.pick({1U, 2U, 3U, 4U, 4U, 4U, 8U});
  const unsigned stride = 4 * count * writer.pick({1U, 1U, 1U, 2U, 5U});
  const size_t output = writer.reserveOutput(stride);
  const auto load = [&] {
    const Registers words = newRegisters(writer, count);
    const bool isInPlace = writer.oneIn(4);
    if (isInPlace) {
      writer.line("mad.wide.u32 %address, %global, {}, %output;", stride);
    } else {
      writer.line("and.b32 %index, (%thread|%thread|%tid_x|R), 63;");
      writer.line("mad.wide.u32 %address, %index, {}, %input;", stride);
    }
    writeWords(writer, false, words, isInPlace ? output : 0);
    return words;
  };
  Registers values = load();
  const std::string trips = writer.newRegister();
  const std::string top = writer.newLabel();
  const bool loops = writer.oneIn(3);
  if (loops) writer.line("and.b32 {}, (%number|%block|R), 3; {}:", trips, top);
  const Registers others = load();
  for (unsigned step = writer.below(4); step != 0; --step) {
    const std::string statement = writer.expand(kElementwise[writer.below(kElementwise.size())]);
    for (unsigned element = 0; element < count; ++element)
      if (!writer.oneIn(40))
        writer.text +=
            fmt::format(fmt::runtime(statement), values[element], others[element]) + "\n";
  }
  if (loops)
    writer.line("sub.s32 {0}, {0}, 1; setp.ge.s32 %fits, {0}, 0; @%fits bra {1};", trips, top);
  if (writer.oneIn(8)) std::swap(values.front(), values.back());
  writer.line("mad.wide.(s32|u32) %address, %global, {}, %output;", stride);
  writeWords(writer, true, values, output);
  if (writer.oneIn(2)) writer.line("mov.b32 R, {};", values[writer.below(count)]);
}

/// Each thread updates a place of its own twice, so that any atomic has one outcome.
void writeOwnAtomic(Writer& writer) {
  const auto [statement, bytes] = writer.pick<std::pair<const char*, unsigned>>(
      {{"(add.u32|min.s32|max.u32|inc.u32|dec.u32|exch.b32|or.b32) R, [%address], R", 4},
       {"cas.b32 R, [%address], (0|R), R", 4},
       {"cas.b16 H, [%address], (0|H), H", 2},
       {"(add.u64|max.s64|xor.b64) D, [%address], D", 8},
       {"add.noftz.(f16x2|bf16x2) R, [%address], R", 4},
       {"(add|min|max).noftz.v2.f16 {%h0, %h1}, [%address], {H, H}", 4}});
  const unsigned stride = bytes * writer.pick({1U, 1U, 3U});
  writer.line("mad.wide.u32 %address, %global, {}, %output; add.s64 %address, %address, {};",
              stride, writer.reserveOutput(stride));
  for (unsigned count = 0; count < 2; ++count) writer.line("atom(.global|).{};", statement);
}

/// Threads take ranges from one counter, and mark their ends. The marks cancel unless ranges
/// overlap or leave gaps.
void writeTicket(Writer& writer) {
  constexpr unsigned kMarks = 64;
  const size_t counter = writer.reserveOutput(4 * (kMarks + 1));
  const Registers ends = newRegisters(writer, 2);
  writer.line("and.b32 {}, (R|R|%number|1), 7; atom(.global|).add.u32 {}, [%output+{}], {};",
              ends[1], ends[0], counter, ends[1]);
  writer.line("add.s32 {0}, {0}, {1};", ends[1], ends[0]);
  for (const std::string& end : ends)
    writer.line(
        "and.b32 %index, {}, {}; mad.wide.u32 %address, %index, 4, %output; red.global.add.s32 "
        "[%address+{}], {};",
        end, kMarks - 1, counter + 4, &end == ends.data() ? 1 : -1);
}

/// Threads update bins that they share. Sums of small whole numbers are exact in any order.
void writeReduction(Writer& writer) {
  constexpr unsigned kBins = 32;
  constexpr unsigned kBinSize = 16;
  writer.line("and.b32 %index, (R|R|%thread|%block|0), {};", kBins - 1);
  writer.line("mad.wide.u32 %address, %index, {}, %output; add.s64 %address, %address, {};",
              kBinSize, writer.reserveOutput(size_t{kBins} * kBinSize));
  writer.line("rem.s32 %index, R, 4; cvt.rn.f32.s32 %f0, %index; cvt.rn.f64.s32 %g0, %index;");
  writer.line(
      "red(.global|).(add.u32 [%address], R|min.s32 [%address], R|xor.b32 [%address], R|max.u64 "
      "[%address], D|add.f32 [%address], %f0|add.f64 [%address], %g0|add.v2.f32 [%address], {{%f0, "
      "%f0}});");
}

/// A thread updates a place of its own with no result, and then uses it in another way.
void writeReductionAndUse(Writer& writer) {
  writer.line("mad.wide.u32 %address, %global, 8, %output; add.s64 %address, %address, {};",
              writer.reserveOutput(8));
  for (unsigned count = 0; count < 2; ++count)
    writer.line("red(.global|).(add.u32|max.s32|or.b32) [%address+(0|4)], R;");
  writer.line(
      "(ld.global.u32 R, [%address]|ld.u64 D, [%address]|st.global.u32 [%address+4], R|"
      "red.global.add.u64 [%address], D|red.global.inc.u32 [%address], R);");
}

void writeTextureUse(Writer& writer) {
  using enum RandomKernel::Handle;
  writer.line(
      "rem.s32 %index, R, 200; cvt.rn.f32.s32 %f0, %index; mul.f32 %f0, %f0, (0.01|0.37); "
      "mov.u64 %address, {};",
      int(Image));
  const auto statement = writer.pick<std::string>(
      {"(tex|tld4.g).2d.v4.f32.f32 {%r0, %r1, %r2, %r3}, [%address, {%f0, (%f0|F)}];",
       "tex.level.2d.v4.f32.f32 {%r4, %r5, %r6, %r7}, [%address, {%f0, %f0}], F;",
       "tex.2d.v4.f32.s32 {%r0, %r2, %r4, %r6}, [%address, {%index, (%tid_y|R)}];",
       "txq.(width|channel_order).b32 R, [%address]; istypep.(texref|surfref) P, %address;",
       fmt::format("mov.u64 %address, {}; suq.height.b32 R, [%address]; suld.b.2d.b32.(clamp|zero) "
                   "{{R}}, [%address, {{R, %index}}];",
                   int(InputSurface)),
       fmt::format(
           "mov.u64 %address, {}; shl.b32 %index, %global, 2; (sust.b.1d.b32.trap [%address, "
           "{{%index}}], {{R}}|sust.p.1d.b32.zero [%address, {{%global}}], {{R}}|"
           "sured.b.add.1d.u32.clamp [%address, {{%index}}], R);",
           int(OutputSurface))});
  writer.line("{}", statement);
}

}  // namespace

void writeMemoryStatement(Writer& writer) {
  const auto write = writer.pick({writePackets, writePackets, writeOwnAtomic, writeTicket,
                                  writeReduction, writeReductionAndUse, writeTextureUse});
  write(writer);
}

void writeRegisterTile(Writer& writer) {
  constexpr unsigned kSide = 4;
  const Registers sums = newRegisters(writer, kSide * kSide + writer.below(3));
  for (const std::string& sum : sums) writer.line("add.s32 {}, R, K;", sum);
  const std::string counter = writer.newRegister();
  const std::string top = writer.newLabel();
  const bool loops = writer.oneIn(2);
  if (loops) writer.line("mov.u32 {}, (0|0|1|%block); {}:", counter, top);
  for (unsigned depth = 0; depth < (loops ? 1 : 4); ++depth) {
    const Registers factors = newRegisters(writer, 2 * kSide);
    for (const std::string& factor : factors) writer.line("xor.b32 {}, R, K;", factor);
    for (unsigned cell = 0; cell < sums.size(); ++cell)
      writer.line("dp4a.s32.u32 {0}, {1}, {2}, {0};", sums[cell], factors[cell / kSide % kSide],
                  writer.oneIn(100) ? sums[0] : factors[kSide + cell % kSide]);
  }
  if (loops)
    writer.line(
        "add.s32 {0}, {0}, 1; add.s32 R, R, {0}; setp.lt.s32 %fits, {0}, (1|5|7|64); @%fits bra "
        "{1};",
        counter, top);
  for (const std::string& sum : sums) writer.line("mad.lo.s32 %r0, %r0, 3, {};", sum);
  writeOutput(writer, "%r0", 4);
}

}  // namespace ocelot::test
