// Random kernels that are mostly index arithmetic, which is what the specialising passes rewrite:
// positions in grids of several dimensions, tests of edges, clamps, divisions into rows, and
// barrier loops. Others are the chains of regions that the translator unrolls.

#include "generator.h"
#include "writer.h"

namespace ocelot::test {
namespace {

// %input lies far enough inside the input for negative indices.
constexpr std::string_view kIndexHeading = R"(.version 8.0
.target sm_80
.address_size 64
.visible .entry random(.param .u64 input, .param .u64 output, .param .u32 number) {
.shared .align 16 .b32 cells[4096];
.reg .b32 %x<9999>, %at<3>, %extent<3>, %global, %number, %sum, %a, %b, %c, %v<4>;
.reg .b64 %input, %output, %address, %wide, %other; .reg .pred %p, %q;
ld.param.u64 %input, [input]; ld.param.u64 %output, [output]; ld.param.u32 %number, [number];
add.s64 %input, %input, 8192; mov.u32 %sum, 0;
)";

class IndexGenerator {
 public:
  explicit IndexGenerator(uint64_t seed) : w_(seed) {
    w_.block = w_.pick<Dim3>({{1},
                              {24},
                              {64},
                              {100},
                              {128},
                              {256},
                              {16, 16},
                              {8, 8},
                              {32, 4},
                              {4, 4, 4},
                              {5, 7},
                              {1, 32}});
    do {
      w_.grid = {1 + w_.below(1 + 200 / w_.block.x), 1 + w_.below(3), 1 + w_.below(2)};
    } while (w_.threads() > kMaxThreads);
  }

  RandomKernel generate() && {
    writeHeading();
    const bool hasBarriers = w_.block.volume() == w_.block.x && w_.oneIn(2);
    for (unsigned count = 1 + w_.below(3); count != 0; --count) {
      writeStatement(0);
      if (hasBarriers) writeBarrierLoop();
    }
    writeStore("%global");
    return {w_.text + "ret;\n}\n", w_.grid, w_.block, w_.outputSize};
  }

  /// No loops. Threads exchange values through shared memory, and some may exit early.
  RandomKernel generateChain() && {
    writeHeading();
    const std::string thread = w_.newRegister();
    w_.line("mov.u32 %a, %tid.z; mov.u32 %b, %tid.y; mov.u32 %c, %tid.x;");
    w_.line("mad.lo.s32 %a, %a, {}, %b; mad.lo.s32 {}, %a, {}, %c;", w_.block.y, thread,
            w_.block.x);
    writeLoad("%global");
    w_.line("mov.u32 %b, cells; mad.lo.s32 %b, {}, 4, %b; st.shared.u32 [%b], %sum;", thread);
    for (unsigned count = 1 + w_.below(3); count != 0; --count) writeExchange(thread);
    writeStore("%global");
    return {w_.text + "ret;\n}\n", w_.grid, w_.block, w_.outputSize};
  }

 private:
  static constexpr size_t kMaxThreads = 1600;

  void writeHeading() {
    w_.text = kIndexHeading;
    for (unsigned axis = 0; axis < 3; ++axis) writePosition(axis);
    w_.line(
        "mad.lo.s32 %global, %at2, %extent1, %at1; mad.lo.s32 %global, %global, %extent0, %at0;");
  }

  /// Runs the body in all threads, in those that their index picks, or in those that data picks.
  template <class Body>
  void writeForSomeThreads(const std::string& thread, Body body) {
    if (w_.oneIn(4)) return w_.oneIn(2) ? body() : writeGuarded(body);
    const std::string skip = w_.newLabel();
    w_.line("mov.u32 %c, %tid.(x|y); and.b32 %a, ({0}|{0}|{0}|%c), (-1|-1|-1|31|3|28);", thread);
    w_.line("setp.(lt|ge|ge|ge|eq|ne).(s32|u32) %p, %a, (0|1|2|4|7|8|16|28|32|33|64);");
    w_.line("@%p bra {};", skip);
    body();
    w_.line("{}:", skip);
  }

  /// Some threads read others' cells, and after a barrier some write their own.
  void writeExchange(const std::string& thread) {
    const std::string kept = w_.newRegister();
    w_.line("mov.u32 {}, (%sum|%at0|%number|{}); bar.sync 0;", kept, thread);
    writeForSomeThreads(thread, [&] {
      w_.line("(add.s32|xor.b32|mul.lo.s32) %a, {}, (1|2|4|16|32);", thread);
      if (w_.oneIn(5)) w_.line("and.b32 %a, %sum, 255;");
      w_.line("mov.u32 %b, cells; mad.lo.s32 %b, %a, 4, %b;");
      w_.line("setp.lt.u32 %q, %a, {}; @%q ld.shared.u32 {}, [%b];", w_.block.volume(), kept);
      if (w_.oneIn(4)) writeClampedLoads(2);
    });
    if (w_.oneIn(5)) writeForSomeThreads(thread, [&] { writeStore("%global"); });
    if (w_.oneIn(8)) {
      writeComparison("%p");
      w_.line("@%p ret;");
    }
    w_.line("bar.sync 0; mad.lo.s32 %sum, %sum, 5, {};", kept);
    writeForSomeThreads(thread, [&] {
      w_.line("mov.u32 %b, cells; mad.lo.s32 %b, {}, 4, %b; st.shared.u32 [%b], %sum;", thread);
    });
  }

  void writePosition(unsigned axis) {
    w_.line("mov.u32 %a, %ctaid.{0}; mov.u32 %b, %ntid.{0}; mov.u32 %c, %tid.{0};", "xyz"[axis]);
    switch (w_.below(4)) {
    case 0: w_.line("mad.lo.s32 %at{}, %a, {}, %c;", axis, w_.block[axis]); break;
    case 1:
      w_.line("mul.wide.u32 %wide, %a, %b; cvt.u64.u32 %other, %c; add.s64 %wide, %wide, %other;");
      w_.line("cvt.u32.u64 %at{}, %wide;", axis);
      break;
    case 2:
      w_.line("add.s32 %v0, %c, 3; mad.lo.s32 %v0, %b, %a, %v0; sub.s32 %at{}, %v0, 3;", axis);
      break;
    default: w_.line("mad.lo.s32 %at{}, %a, %b, %c;", axis);
    }
    // Each of these looks much like a position, and is one only where a block has one thread.
    if (w_.oneIn(12)) w_.line("mad.lo.s32 %sum, (%a|%c), (%b|%number|1), %sum;");
    if (w_.block[axis] == 1 && w_.oneIn(2)) w_.line("add.s32 %sum, %sum, (%a|%a|%c);");
    if (w_.oneIn(20))
      w_.line("mad.lo.s32 %v0, %a, {}, %c; xor.b32 %sum, %sum, %v0;", w_.block[axis] + 1);
    w_.line("mov.u32 %a, %nctaid.{}; mul.lo.s32 %extent{}, %a, %b;", "xyz"[axis], axis);
  }

  void writeStatement(unsigned depth) {
    if (w_.oneIn(5)) writeClampedLoads(depth);
    if (w_.oneIn(6)) writeLoadInPartOfWarp();
    switch (w_.below(depth < 3 ? 8 : 3)) {
    case 0: return writeStore("%global");
    case 1:
      w_.line("mad.lo.s32 %a, (%at0, %extent1, %at1|%at1, %extent0, %at0);");
      return writeLoad("%a");
    case 2: return writeLoadPastWrap();
    case 3:
    case 4: return writeGuarded([&] { writeStatement(depth + 1), writeStatement(depth + 1); });
    case 5: return writeLoop([&](const std::string& index) { writeRows(index, depth + 2); });
    default: return writeRows(w_.expand("(%global|%global|%at0)"), depth + 1);
    }
  }

  /// The index may be from -1000 to 5000.
  void writeLoad(std::string_view index) {
    w_.line("mul.wide.s32 %address, {}, 4; add.s64 %address, %address, %input;", index);
    for (unsigned count = 1 + w_.below(2); count != 0; --count)
      w_.line("ld.global.u32 %v0, [%address+(0|4|-4|64)]; mad.lo.s32 %sum, %sum, 3, %v0;");
  }

  void writeClamp(const std::string& index, std::string_view start) {
    w_.line("add.s32 {}, {}, (-3|-1|0|1|2);", index, start);
    for (unsigned count = 1 + w_.below(2); count != 0; --count) {
      const std::string bound = w_.expand("(0|1|20|100|%number|%extent0)");
      switch (w_.below(5)) {
      case 0: w_.line("(min|max).s32 {0}, ({0}, {1}|{1}, {0});", index, bound); break;
      case 1: w_.line("max.s32 {0}, {0}, 0; min.(s32|u32) {0}, {0}, {1};", index, bound); break;
      case 2: w_.line("min.u32 {0}, {0}, {1};", index, bound); break;
      default:
        w_.line("setp.(lt|le|gt|ge|eq|ne).(s32|u32) %p, ({0}, {1}|{1}, {0});", index, bound);
        if (w_.oneIn(3)) w_.line("setp.ge.s32 %q, {}, 0; (and|or).pred %p, %p, %q;", index);
        w_.line("selp.b32 {0}, ({0}, {1}|{1}, {0}|{0}, %at0|{2}, {0}), %p;", index, bound, start);
      }
    }
  }

  void writeClampedLoads(unsigned depth) {
    const std::string index = w_.newRegister();
    for (unsigned count = 1 + w_.below(3); count != 0; --count) {
      w_.line("mov.u32 %v1, (%at0|%at0|%at1|%global);");
      if (w_.oneIn(6)) w_.line("and.b32 %v1, %sum, 63;");
      writeClamp(index, "%v1");
      if (depth < 2 && w_.oneIn(4)) {
        writeLoop([&](const std::string&) { writeLoad(index); });
      } else {
        w_.oneIn(4) ? writeGuarded([&] { writeLoad(index); }) : writeLoad(index);
      }
    }
    if (w_.oneIn(2)) w_.line("xor.b32 %sum, %sum, {};", index);
  }

  /// The unsigned index wraps around in lanes that are not active.
  void writeLoadPastWrap() {
    const std::string skip = w_.newLabel();
    const unsigned first = 1 + w_.below(40);
    w_.line("setp.lt.u32 %p, %at0, {}; @%p bra {};", first, skip);
    w_.line("sub.s32 %a, %at0, {}; mul.wide.u32 %address, %a, 4;", first);
    w_.line("add.s64 %address, %address, %input; ld.global.u32 %v0, [%address];");
    w_.line("ld.global.u32 %v1, [%address+256]; mad.lo.s32 %sum, %v1, %v0, %sum; {}:", skip);
  }

  /// The quotient is uniform only among the lanes that compute it.
  void writeLoadInPartOfWarp() {
    const std::string skip = w_.newLabel();
    const std::string lane = w_.newRegister();
    const std::string quotient = w_.newRegister();
    const unsigned first = 1 + w_.below(20);
    w_.line("mov.u32 %c, %tid.x; and.b32 {}, %c, (31|31|15|-1);", lane);
    w_.line("setp.lt.u32 %p, {}, {}; @%p bra {};", lane, first, skip);
    w_.line("sub.s32 %a, {}, {}; shr.s32 {}, %a, (3|5|5);", lane, first, quotient);
    w_.line("mad.lo.s32 %a, {}, (1|3|32), (%c|%c|%at0);", quotient);
    writeLoad("%a");
    w_.line("{}:", skip);
  }

  /// `slot` is the thread's number, however it was computed.
  void writeStore(std::string_view slot) {
    const auto bytes = w_.pick({1U, 2U, 4U, 4U, 8U, 16U});
    w_.line("mul.wide.s32 %address, {}, {}; add.s64 %address, %address, %output;", slot, bytes);
    const size_t offset = w_.reserveOutput(bytes);
    if (bytes == 16)
      return w_.line("st.global.v4.u32 [%address+{}], {{%sum, %at0, %at1, 7}};", offset);
    if (bytes == 8) return w_.line("st.global.v2.u32 [%address+{}], {{%sum, %at0}};", offset);
    w_.line("st.global.u{} [%address+{}], %sum;", 8 * bytes, offset);
  }

  void writeComparison(std::string_view predicate) {
    // The large offsets wrap around within a warp.
    const auto offset = w_.pick({0U, 0U, 0U, ~0U, 3U, 0x7FFFFFF0U, 0xFFFFFFECU});
    w_.line("add.s32 %a, (%at0|%at0|%at1|%global), {};", offset);
    if (w_.oneIn(3)) w_.line("(min.s32|max.s32|min.u32|max.u32|or.b32) %a, %a, (%at0|%at1|%at2);");
    if (w_.oneIn(8)) w_.line("and.b32 %a, %sum, 63;");
    w_.line("setp.(lt|le|gt|ge|eq|ne).(s32|u32) {}, %a, (0|1|17|32|-1|%number|%at1|{});", predicate,
            offset + 40);
  }

  template <class Body>
  void writeGuarded(Body body) {
    writeComparison("%p");
    for (unsigned count = w_.below(3); count != 0; --count) {
      writeComparison("%q");
      if (w_.oneIn(4)) w_.line("not.pred %q, %q;");
      w_.line("(and|or).pred %p, %p, %q;");
    }
    const std::string skip = w_.newLabel();
    w_.line("@(%p|!%p) bra {};", skip);
    body();
    w_.line("{}:", skip);
  }

  template <class Body>
  void writeLoop(Body body) {
    const std::string index = w_.newRegister();
    const std::string top = w_.newLabel();
    w_.line("mov.u32 {}, %at0; {}:", index, top);
    body(index);
    w_.line("add.s32 {0}, {0}, (%extent0|128); setp.lt.s32 %p, {0}, (%number|300); @%p bra {1};",
            index, top);
  }

  /// Splits the index into a row and a column, in one of the ways that compilers do.
  void writeRows(const std::string& index, unsigned depth) {
    const std::string row = w_.newRegister();
    const std::string column = w_.newRegister();
    const auto constant = w_.pick({3U, 17U, 20U, 56U, 100U});
    std::string length = w_.oneIn(2) ? "%number" : std::to_string(constant);
    switch (w_.below(4)) {
    case 0:
      w_.line("mul.hi.u32 {}, {}, {};", row, index, UINT32_MAX / constant + 1);
      w_.line("mad.lo.s32 {}, {}, -{}, {};", column, row, length = std::to_string(constant), index);
      break;
    case 1:
      w_.line("rem.(s32|u32) {0}, {2}, {3}; div.u32 {1}, {2}, {3};", column, row, index, length);
      break;
    default:
      w_.line("div.(s32|u32) {0}, {2}, {3}; mul.lo.s32 %a, {0}, {3}; sub.s32 {1}, {2}, %a;", row,
              column, index, length);
    }
    for (unsigned count = 1 + w_.below(3); count != 0; --count) {
      if (w_.oneIn(3)) writeStatement(depth);
      const auto load = [&] {
        w_.line("mad.lo.s32 %a, {}, (0|1|2), {};", row, column);
        writeLoad(w_.expand(fmt::format("(%a|%a|{}|{})", row, column)));
      };
      w_.oneIn(4) ? writeGuarded(load) : load();
    }
    if (index == "%global") {
      w_.line("mad.lo.s32 %a, {}, {}, {};", row, length, column);
      writeStore("%a");
    }
    if (w_.oneIn(2)) w_.line("xor.b32 %sum, %sum, ({}|{});", row, column);
  }

  /// Each level reads cells that the level before it wrote, and writes others.
  void writeBarrierLoop() {
    const std::string stride = w_.newRegister();
    const std::string top = w_.newLabel();
    const std::string skip = w_.newLabel();
    const bool halves = w_.oneIn(2);
    w_.line(
        "mov.u32 %c, %tid.x; mov.u32 %b, cells; mad.lo.s32 %b, %c, 4, %b; mov.u32 %v3, %ntid.x;");
    w_.line("bar.sync 0; st.shared.u32 [%b], %sum; bar.sync 0;");
    halves ? w_.line("shr.u32 {0}, (%v3|%v3|%number), 1; min.u32 {0}, {0}, {1};", stride,
                     w_.block.x / 2)
           : w_.line("mov.u32 {}, 1;", stride);
    w_.line("{}: add.s32 %v2, %c, {}; setp.ge.u32 %q, %v2, %v3;", top, stride);
    halves ? w_.line("setp.ge.u32 %p, %c, {};", stride)
           : w_.line("shl.b32 %a, {}, 1; rem.u32 %a, %c, %a; setp.ne.u32 %p, %a, 0;", stride);
    if (!halves) w_.line("or.pred %p, %p, %q;");
    w_.line("@%p bra {}; mad.lo.s32 %a, {}, 4, %b;", skip, stride);
    w_.line("ld.shared.u32 %v0, [%b]; ld.shared.u32 %v1, [%a]; mad.lo.s32 %v0, %v0, 5, %v1;");
    w_.line("st.shared.u32 [%b], %v0; (mov.u32 %v2, 0|add.s32 %sum, %sum, %v1); {}: bar.sync 0;",
            skip);
    halves ? w_.line("shr.u32 {0}, {0}, 1; setp.ne.u32 %p, {0}, 0;", stride)
           : w_.line("shl.b32 {0}, {0}, 1; setp.lt.u32 %p, {0}, %v3;", stride);
    w_.line("@%p bra {}; ld.shared.u32 %v0, [(%b|cells)]; add.s32 %sum, %sum, %v0;", top);
  }

  Writer w_;
};

}  // namespace

RandomKernel generateIndexKernel(uint64_t seed) { return IndexGenerator(seed).generate(); }
RandomKernel generateChainKernel(uint64_t seed) { return IndexGenerator(seed).generateChain(); }

}  // namespace ocelot::test
