#include "generator.h"

#include "writer.h"

namespace ocelot::test {
namespace {

// Only `mov` and `cvt` may read a special register, so the kernel keeps copies of some.
constexpr std::string_view kHeading = R"(.version 8.6
.target sm_100a
.address_size 64
.func (.param .b32 result) descend(.param .b32 value) {
  .reg .b32 %v, %w; .reg .pred %stop;
  ld.param.b32 %v, [value]; mov.b32 %w, 1; setp.eq.u32 %stop, %v, 0; @%stop bra done;
  shr.u32 %w, %v, 7;
  { .param .b32 in; .param .b32 out; st.param.b32 [in], %w; call (out), descend, (in); ld.param.b32 %w, [out]; }
done:
  mad.lo.s32 %w, %w, 3, %v; st.param.b32 [result], %w; ret;
}
.visible .entry random(.param .u64 input, .param .u64 output, .param .u32 number) {
.shared .align 16 .b32 cells[1024];
.shared .align 16 .b32 tile[256][12];
.local .align 16 .b32 array[8];
.reg .b32 %r<8>, %x<9999>, %thread, %global, %number, %index, %base;
.reg .b64 %d<3>, %input, %output, %address;
.reg .b16 %h<3>; .reg .f32 %f<3>; .reg .f64 %g<3>; .reg .pred %p<3>, %q<9999>, %fits;
.reg .b32 %tid_x, %tid_y, %lane, %block;
mov.u32 %tid_x, %tid.x; mov.u32 %tid_y, %tid.y; mov.u32 %lane, %laneid; mov.u32 %block, %ctaid.x;
ld.param.u64 %input, [input]; ld.param.u64 %output, [output]; ld.param.u32 %number, [number];
mov.u32 %thread, %tid.z; mov.u32 %index, %ntid.y; mov.u32 %base, %tid.y; mad.lo.s32 %thread, %thread, %index, %base;
mov.u32 %index, %ntid.x; mov.u32 %base, %tid.x; mad.lo.s32 %thread, %thread, %index, %base;
st.local.v4.b32 [array], {%thread, 1, 2, 3}; st.local.v4.b32 [array+16], {4, 5, 6, %number};
)";

class Generator {
 public:
  explicit Generator(uint64_t seed) : w_(seed) {
    w_.block = w_.pick<Dim3>({{32},
                              {64},
                              {128},
                              {1},
                              {7},
                              {45},
                              {100},
                              {16, 16},
                              {16, 3},
                              {8, 8},
                              {32, 3},
                              {13, 5},
                              {48, 2},
                              {24, 4},
                              {4, 4, 4},
                              {8, 2, 5},
                              {1, 40},
                              {2, 1, 33}});
    w_.grid = {1 + w_.below(3)};
  }

  RandomKernel generate() && {
    writePrologue();
    for (unsigned count = 2 + w_.below(3); count != 0; --count) writeTogether(0);
    writeEpilogue();
    return {w_.text + "ret;\n}\n", w_.grid, w_.block, w_.outputSize};
  }

 private:
  static constexpr unsigned kMaxDepth = 3;

  void writePrologue() {
    w_.text = kHeading;
    w_.reserveOutput(4);  // For RandomKernel::Handle::OutputSurface
    w_.line("mov.u32 %index, %ctaid.x; mad.lo.s32 %global, %index, {}, %thread;",
            w_.block.volume());
    for (unsigned index = 0; index < Writer::kWords; ++index)
      w_.line("mov.u32 %r{}, (%tid_x|%tid_y|%thread|%global|%lane|%number|%block|K);", index);
    for (unsigned index = 0; index < Writer::kOthers; ++index)
      w_.line(
          "cvt.s64.s32 %d{0}, R; cvt.u16.u32 %h{0}, R; cvt.rn.f32.s32 %f{0}, R; cvt.rn.f64.u32 "
          "%g{0}, R; setp.lt.u32 %p{0}, R, K;",
          index);
    usesShared_ = !w_.oneIn(3);
    usesCollectives_ = w_.oneIn(3);
    usesMatrices_ = w_.block.volume() % kWarpSize == 0 && w_.oneIn(2);
    if (!usesShared_) return;
    writeOwnCell();
    w_.line("bar.sync 0;");
  }

  /// What is not stored is dead, so leaving some registers out varies what is live.
  void writeEpilogue() {
    for (unsigned index = 0; index < Writer::kWords; ++index)
      if (w_.oneIn(2)) writeOutput(w_, fmt::format("%r{}", index), 4);
    writeOutput(w_, "D", 8);
    w_.line("mov.f32 %f0, F; setp.nan.f32 %fits, %f0, %f0; selp.b32 %r0, -1, %f0, %fits;");
    writeOutput(w_, "%r0", 4);
  }

  void writeSimple(unsigned most = 6) {
    for (unsigned count = 1 + w_.below(most); count != 0; --count) writeSimpleStatement(w_);
  }

  /// Code that every live thread of the block reaches equally often.
  void writeTogether(unsigned depth) {
    writeSimple();
    if (usesMatrices_ && w_.oneIn(2)) writeMatrixInstructions();
    switch (w_.below(8)) {
    case 0:
      if (depth < 2) writeLoop("(2|3|%block)", [&] { writeTogether(depth + 1); });
      break;
    case 1:
    case 2:
      if (usesShared_) writeExchange();
      break;
    case 3:
    case 4:
      if (usesCollectives_) writeCollectives();
      break;
    case 5:
      if (w_.oneIn(12)) {
        for (unsigned count = 0; count < 12; ++count)
          writeSequence(kMaxDepth - 1, "", 60);  // Enough to be cut
      } else if (depth == 0 && w_.oneIn(3)) {
        writePollingLoop();
      }
      break;
    case 6:
      if (w_.oneIn(3)) writeRegisterTile(w_);
      break;
    default: break;
    }
    writeSequence(depth, "");
  }

  /// Code that any threads may run. `escape` is a label that they may leave for.
  void writeSequence(unsigned depth, const std::string& escape, unsigned most = 6) {
    writeSimple(most);
    if (depth >= kMaxDepth) return;
    const auto inner = [&] { writeSequence(depth + 1, escape); };
    switch (w_.below(14)) {
    case 0:
    case 1: writeChoice("P", inner, [] {}); break;
    case 2:
    case 3: writeChoice("P", inner, inner); break;
    case 4:
    case 5: {
      const std::string after = w_.newLabel();
      writeLoop("R",
                [&] { writeSequence(depth + 1, w_.oneIn(4) && !escape.empty() ? escape : after); });
      w_.line("{}:", after);
      break;
    }
    case 6: writeTangle(); break;
    case 7:
    case 8:
      if (!escape.empty()) w_.line("@(!|)P bra {};", escape);
      break;
    case 9:
      if (!usesMatrices_ && w_.oneIn(2))
        w_.line("setp.(gt|eq).u32 %fits, R, (21|50); @%fits exit;");
      break;
    case 10:
      if (w_.oneIn(4)) writeCall();
      break;
    case 11: writeGridStrideLoop(inner); break;
    case 12:
      w_.line("setp.(eq|ne|lt|ge).(u32|s32) %fits, (%tid_x|%lane|%thread), (0|1|3|16);");
      writeChoice("%fits", inner, [&] { writeSimple(); });
      break;
    default: break;
    }
    writeSimple(3);
  }

  template <class Then, class Otherwise>
  void writeChoice(const std::string& condition, Then then, Otherwise otherwise) {
    const std::string second = w_.newLabel();
    const std::string joined = w_.newLabel();
    w_.line("@!{} bra {};", condition, second);
    then();
    w_.line("bra {}; {}:", joined, second);
    otherwise();
    w_.line("{}:", joined);
  }

  template <class Body>
  void writeLoop(std::string_view trips, Body body, unsigned extraTrips = 0) {
    const std::string counter = w_.newRegister();
    const std::string top = w_.newLabel();
    w_.line("mov.u32 {0}, {1}; and.b32 {0}, {0}, 3; add.s32 {0}, {0}, {2}; {3}:", counter, trips,
            extraTrips, top);
    body();
    w_.line("add.s32 R, {0}, R; sub.s32 {0}, {0}, 1; setp.gt.s32 %fits, {0}, 0; @%fits bra {1};",
            counter, top);
  }

  template <class Body>
  void writeGridStrideLoop(Body body) {
    const std::string counter = w_.newRegister();
    const std::string step = w_.newRegister();
    const std::string top = w_.newLabel();
    w_.line(
        "and.b32 {0}, (%thread|%thread|R), 127; mov.u32 {1}, (%nctaid.x|%nctaid.x|1); shl.b32 {1}, "
        "{1}, 5; {2}:",
        counter, step, top);
    w_.line("mad.wide.(s32|u32) %address, {}, 4, %input; ld.global.u32 R, [%address];", counter);
    w_.line("sub.s32 %index, {}, (0|0|5|40); (shr.s32|shr.u32) R, %index, 31;", counter);
    body();
    w_.line("add.s32 {0}, {0}, {1}; setp.lt.s32 %fits, {0}, (150|192|%number); @%fits bra {2};",
            counter, step, top);
  }

  /// Blocks that jump to each other at random, which is often irreducible, until the fuel runs out.
  void writeTangle() {
    const std::string fuel = w_.newRegister();
    const std::string end = w_.newLabel();
    std::vector<std::string> labels(2 + w_.below(3));
    for (std::string& label : labels) label = w_.newLabel();
    w_.line("mov.u32 {}, 7; @P bra {};", fuel, labels[w_.below(labels.size())]);
    for (const std::string& label : labels) {
      w_.line("{}: sub.s32 {}, {}, 1; setp.le.s32 %fits, {}, 0; @%fits bra {};", label, fuel, fuel,
              fuel, end);
      writeSimple(3);
      w_.line("@(!|)P bra {};", labels[w_.below(labels.size())]);
    }
    w_.line("{}:", end);
  }

  /// Long enough that both engines yield in it, and that compiled code comes to resume there.
  void writePollingLoop() {
    const std::string after = w_.newLabel();
    const auto body = [&] {
      w_.line(
          "ld.volatile.global.u32 %index, [%input]; setp.eq.u32 %fits, %index, R; @%fits bra {};",
          after);
      writeSimple();
      w_.line("add.s32 %r7, %r7, 1; setp.eq.u32 %fits, %r7, 400; @%fits bra {};", after);
    };
    writeLoop("R", body, w_.pick({600U, 6000U}));
    w_.line("{}:", after);
  }

  void writeCall() {
    w_.line("{{ .param .b32 in; .param .b32 out; st.param.b32 [in], R;");
    w_.text += "call (out), descend, (in);\n";
    w_.line("ld.param.b32 R, [out]; }}");
  }

  void writeOwnCell() {
    w_.line(
        "mov.u32 %base, cells; mad.lo.s32 %index, %thread, 4, %base; st.shared.u32 [%index], R;");
    if (w_.oneIn(2))
      w_.line("atom.shared.(add.u32|min.s32|max.u32|xor.b32|exch.b32|inc.u32) R, [%index], R;");
  }

  void writeExchange() {
    const auto barrier = [&] { w_.line("barrier.sync 0;"); };
    writeChoice("P", [&] { writeOwnCell(); }, [] {});
    if (w_.oneIn(3)) {
      writeChoice("P", barrier, [&] { writeSimple(), barrier(); });
    } else {
      w_.line(
          "(bar.sync 0|bar.sync 0|bar.red.popc.u32 R, 0, P|bar.red.or.pred P, 0, "
          "P|bar.red.and.pred P, 0, !P);");
    }
    w_.line(
        "(add.s32|xor.b32) %index, (%thread|%tid_x|%tid_y|R), K; setp.lt.u32 %fits, %index, {};",
        w_.block.volume());
    w_.line(
        "mov.u32 %base, cells; mad.lo.s32 %index, %index, 4, %base; @%fits ld.shared.u32 R, "
        "[%index]; bar.sync 0;");
  }

  /// Lanes that meet from two branches need the same modifiers, so no kind offers a choice of
  /// those.
  void writeCollectives() {
    const auto kind = w_.pick<std::string_view>({"shfl.sync.down.b32 R, R, (1|5|R), (31|0x181f)",
                                                 "shfl.sync.up.b32 R, R, (2|R), (0|0x1000)",
                                                 "shfl.sync.idx.b32 R, R, (3|%number|R), 31",
                                                 "shfl.sync.bfly.b32 R, R, (1|16|%number), (31|R)",
                                                 "vote.sync.ballot.b32 R, P",
                                                 "vote.sync.all.pred P, P",
                                                 "vote.sync.uni.pred P, P",
                                                 "match.any.sync.b32 R, R",
                                                 "redux.sync.add.s32 R, R",
                                                 "redux.sync.min.s32 R, R",
                                                 "redux.sync.max.u32 R, R",
                                                 "redux.sync.and.b32 R, R",
                                                 "match.any.sync.b64 R, D",
                                                 "match.all.sync.b32 R|P, R",
                                                 "match.all.sync.b64 R, D",
                                                 "elect.sync R|P",
                                                 "redux.sync.min.f32 R, (R|F)",
                                                 "redux.sync.max.abs.f32 R, (R|F)",
                                                 "redux.sync.max.NaN.f32 R, (R|F)",
                                                 "redux.sync.min.abs.NaN.f32 R, (R|F)"});
    const auto everyone = [&] { w_.line("{}, -1;", kind); };
    if (w_.oneIn(2)) return everyone();
    if (w_.oneIn(2)) return writeChoice("P", everyone, [&] { writeSimple(), everyone(); });
    const std::string members = w_.newRegister();
    const std::string takesPart = w_.newRegister('q');
    w_.line("mov.pred {0}, P; vote.sync.ballot.b32 {1}, {0}, -1;", takesPart, members);
    writeChoice(takesPart, [&] { w_.line("{}, {};", kind, members); }, [&] { writeSimple(); });
  }

  /// Each thread copies to its own row of the tile, which its warp then reads. Sums are integers or
  /// f16, since the payload of an f32 NaN is left to the CPU.
  /// Products of one form in a row may be batched, if their registers allow it.
  void writeProducts() {
    w_.line(
        "(mma.sync.aligned.m16n8k32.row.col.s32.s8.u8.s32 {{%r0, %r1, %r2, %r3}}, {{R, R, R, R}}, "
        "{{R, R}}, {{%r0, %r1, R, %r3}}"
        "|mma.sync.aligned.m8n8k32.row.col.satfinite.s32.u4.s4.s32 {{%r4, %r5}}, {{R}}, {{R}}, "
        "{{R, R}}; "
        "mma.sync.aligned.m8n8k32.row.col.satfinite.s32.u4.s4.s32 {{%r2, %r3}}, {{R}}, {{R}}, "
        "{{R, R}}"
        "|mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {{%r6, %r7}}, {{R, R, R, R}}, {{R, "
        "R}}, {{R, R}}"
        "|mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {{%r1, %r2}}, {{%r0, %r3}}, {{R}}, "
        "{{%r1, %r2}}; "
        "mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {{%r4, %r5}}, {{%r0, %r3}}, {{R}}, "
        "{{R, %r5}}"
        "|movmatrix.sync.aligned.m8n8.trans.b16 R, R);");
    if (w_.below(2) == 0) writeChains();
  }

  /// Two rounds of products, of which the second often continues the sums of the first.
  void writeChains() {
    for (unsigned round = 0; round < 2; ++round)
      for (const char* sums : {"{%r0, %r1}", "{%r2, %r3}"})
        w_.line(
            "mma.sync.aligned.m8n8k16.row.col.s32.u8.s8.s32 {0}, {{(%r4|%r5|%r6|R)}}, "
            "{{(%r7|%r4|%r5)}}, {0};",
            sums);
  }

  void writeMatrixInstructions() {
    w_.line("mov.u32 %base, tile; mad.lo.s32 %index, %thread, 48, %base;");
    w_.line("mad.wide.u32 %address, %thread, 16, %input; and.b32 %base, R, 15;");
    w_.line(
        "cp.async.cg.shared.global [%index], [%address], 16(, %base|); cp.async.wait_all; "
        "bar.warp.sync -1;");
    w_.line(
        "ldmatrix.sync.aligned.m8n8(.trans|).shared(.x1.b16 {{R}}|.x4.b16 {{%r0, %r2, %r4, %r6}}), "
        "[%index];");
    for (unsigned count = 1 + w_.below(4); count != 0; --count) {
      writeSimple(w_.below(2));
      writeProducts();
    }
    w_.line("mov.u32 %base, tile; mad.lo.s32 %index, %thread, 48, %base; bar.warp.sync -1;");
    w_.line(
        "stmatrix.sync.aligned.m8n8(.trans|).shared.x2.b16 [%index+32], {{R, R}}; bar.warp.sync "
        "-1;");
    w_.line(
        "and.b32 %base, %lane, 16; setp.eq.u32 %fits, %base, 0; @%fits ld.shared.u32 R, "
        "[%index+36]; bar.warp.sync -1;");
  }

  Writer w_;
  bool usesShared_ = false;
  bool usesCollectives_ = false;
  bool usesMatrices_ = false;  ///< They need whole warps, so no thread may exit early
};

}  // namespace

RandomKernel generateKernel(uint64_t seed) { return Generator(seed).generate(); }

}  // namespace ocelot::test
