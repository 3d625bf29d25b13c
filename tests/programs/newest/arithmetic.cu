// The arithmetic of PTX 9.1 to 9.5.
// nvcc-newest: -gencode arch=compute_107f,code=compute_107f
#include "instructions/forms.h"

constexpr Type u8x4{Type::kUnsigned, 8, 0, 0, 4}, s8x4{Type::kSigned, 8, 0, 0, 4};
#define REG_u8x4 IN_R
#define REG_s8x4 IN_R

Int relu(const Form& f, Int v) { return f.has(".relu") && v < 0 ? 0 : v; }

Int carryless_product(Word a, Word b) {
  unsigned __int128 product = 0;
  for (int bit = 0; bit < 64; ++bit)
    if (a >> bit & 1) product ^= (unsigned __int128)b << bit;
  return Int(product);
}

// The manual bounds the error within one turn of zero and within fifty.
Want of_turns(Real (*function)(Real), Real turns) {
  if (turns == 0 || !std::isfinite(turns)) return function(turns);
  if (fabsl(turns) > 50) return {};
  return near(function(2 * M_PIl * turns), fabsl(turns) <= 1 ? 0x1p-20 : exp2l(-14.2L));
}

#define BYTES(T)                     \
  OP2(T, "add", a + b);              \
  OP2(T, "sub", a - b);              \
  OP2(T, "add.sat", T.clamp(a + b)); \
  OP2(T, "sub.sat", T.clamp(a - b)); \
  OP2(T, "min", a < b ? a : b);      \
  OP2(T, "max", a > b ? a : b)
#define SET(T, comparison) OP2(T, "set" comparison, compare(FORWARD) ? -1 : 0)
#define SETS(T)  \
  SET(T, ".eq"); \
  SET(T, ".lt"); \
  SET(T, ".ge")
#define TO_BFLOATS(T)                                                                       \
  CVT(bf16x2, T, ".rn");                                                                    \
  CVT(bf16x2, T, ".rn.relu.satfinite");                                                     \
  FORM(bf16x2, T, u8x2, no, "cvt.rn.scaled::n2::ue8m0.bf16x2." #T " %0, %1, %2;",           \
       b == 255 ? NAN : ldexpl(x, b - 127));                                                \
  FORM(bf16x2, T, u8x2, no, "cvt.rn.satfinite.scaled::n2::ue8m0.bf16x2." #T " %0, %1, %2;", \
       b == 255 ? NAN : ldexpl(x, b - 127))

FORMS {
  BYTES(u8x4);
  BYTES(s8x4);
  OP1(s8x4, "neg", -a);
  OP2(s8x4, "min.relu", relu(f, a < b ? a : b));
  OP2(u16x2, "add.sat", u16x2.clamp(a + b));
  OP2(s16x2, "add.sat", s16x2.clamp(a + b));
  OP2(u32, "add.sat", u32.clamp(a + b));
  SETS(u8x4);
  SETS(s8x4);
  SETS(u16x2);
  SETS(s16x2);
  SET(u8x4, ".hi");
  OP3(u64, "clmad.lo", carryless_product(a, b) ^ c);
  OP3(u64, "clmad.hi", carryless_product(a, b) >> 64 ^ c);
  OP1(f32, "sin.approx.2pi.ftz", of_turns(sinl, x));
  OP1(f32, "cos.approx.2pi.ftz", of_turns(cosl, x));
  TO_BFLOATS(e4m3x2);
  TO_BFLOATS(e5m2x2);
  TO_BFLOATS(e2m3x2);
  TO_BFLOATS(e3m2x2);
  FORM(bf16x2, e2m1x2, no, no, ".reg .b8 t, u; mov.b16 {t, u}, %1; cvt.rn.bf16x2.e2m1x2 %0, t;", x);
  CVT(e4m3x2, bf16x2, ".rn.satfinite");
  CVT(e3m2x2, f16x2, ".rn.satfinite.relu");
  MEMORY_FORM(f32, f32, f32, no,
              "st.f32 [%4], %1; red.global.add.noftz.f32 [%4], %2; ld.f32 %0, [%4];", x + y);
  MEMORY_FORM(f32, f32, f32, no,
              ".reg .f32 t, u; st.f32 [%4+4], %1; atom.add.noftz.v2.f32 {t, u}, [%4], {%1, %2};"
              "ld.f32 %0, [%4+4];",
              x + y);
}

int main() { return run_forms(); }
