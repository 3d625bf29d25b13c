// Floating-point arithmetic and comparison. Lowering has already split packed types, and has turned
// `.ftz`, `.sat` and `.relu` into operations of their own.

#include "emulator/approximations.h"
#include "emulator/instructions/float_format.h"
#include "emulator/instructions/handlers.h"
#include "emulator/instructions/lanewise.h"
#include "emulator/round_to_odd.h"

namespace ocelot::emulator {
namespace {

/// `.sat`: limits a value to [0, 1], and turns a NaN into 0.
template <class T>
T clampToUnit(T a) {
  return a > 0 ? std::min(a, T{1}) : T{0};
}

bool compareFloats(Modifier comparison, double a, double b) {
  switch (comparison) {
  case Modifier::Eq: return a == b;
  case Modifier::Ne: return a < b || a > b;
  case Modifier::Lt: return a < b;
  case Modifier::Le: return a <= b;
  case Modifier::Gt: return a > b;
  case Modifier::Ge: return a >= b;
  case Modifier::Equ: return !compareFloats(Modifier::Ne, a, b);
  case Modifier::Neu: return a != b;
  case Modifier::Ltu: return !(a >= b);
  case Modifier::Leu: return !(a > b);
  case Modifier::Gtu: return !(a <= b);
  case Modifier::Geu: return !(a < b);
  case Modifier::Num: return !std::isunordered(a, b);
  default: return std::isunordered(a, b);
  }
}

/// The handler of the comparison `wanted`, or null if it is not among `Comparisons`.
template <class T, Modifier... Comparisons>
Handler comparisonAmong(Modifier wanted) {
  Handler found = nullptr;
  const auto consider = [&]<Modifier Comparison> {
    if (wanted == Comparison)
      found = lanewise<Predicate, T, T>([](T a, T b) { return compareFloats(Comparison, a, b); });
  };
  (consider.template operator()<Comparisons>(), ...);
  return found;
}

/// The handler of an operation that rounds as the host thread's rounding mode says, or else null.
template <class T>
Handler roundedHandler(Opcode opcode) {
  switch (opcode) {
  case Opcode::Add: return lanewise<T, T, T>([](T a, T b) { return a + b; });
  case Opcode::Sub: return lanewise<T, T, T>([](T a, T b) { return a - b; });
  case Opcode::Mul: return lanewise<T, T, T>([](T a, T b) { return a * b; });
  case Opcode::Div: return lanewise<T, T, T>([](T a, T b) { return a / b; });
  case Opcode::Fma: return lanewise<T, T, T, T>([](T a, T b, T c) { return std::fma(a, b, c); });
  case Opcode::Sqrt: return lanewise<T, T>([](T a) { return std::sqrt(a); });
  default: return nullptr;
  }
}

template <class T>
void withDirectedRounding(const Issue& issue) {
  // The pointer is volatile so that the compiler cannot inline the arithmetic and then move it
  // across the change of rounding mode.
  const volatile Handler rounded = roundedHandler<T>(issue.operation().opcode());
  const RoundingScope scope(roundingOf(issue.operation().mnemonic));
  rounded(issue);
}

/// A vectorised handler in the host's `float` or `double`, or null if the operation has none.
template <class T>
Handler nativeHandler(const Operation& operation) {
  if (const Handler rounded = roundedHandler<T>(operation.opcode()))
    return roundingOf(operation.mnemonic) == Rounding::NearestEven ? rounded
                                                                   : withDirectedRounding<T>;
  if (operation.has(Modifier::KeepNan)) return nullptr;
  using enum Modifier;
  switch (operation.opcode()) {
  case Opcode::Min: return lanewise<T, T, T>([](T a, T b) { return minOrMax<false>(a, b); });
  case Opcode::Max: return lanewise<T, T, T>([](T a, T b) { return minOrMax<true>(a, b); });
  case Opcode::Saturate: return lanewise<T, T>([](T a) { return clampToUnit(a); });
  case Opcode::Setp:
    if (const Handler ordered = orderedComparison<T>(operation.mnemonic.comparison()))
      return ordered;
    return comparisonAmong<T, Ne, Equ, Neu, Ltu, Leu, Gtu, Geu, Num, Nan>(
        operation.mnemonic.comparison());
  default: return nullptr;
  }
}

Handler approximationHandler(Opcode opcode) {
  switch (opcode) {
  case Opcode::Ex2: return lanewise<float, float>([](float a) { return approximate::exp2(a); });
  case Opcode::Lg2: return lanewise<float, float>([](float a) { return approximate::log2(a); });
  case Opcode::Sin: return lanewise<float, float>([](float a) { return approximate::sin(a); });
  case Opcode::Cos: return lanewise<float, float>([](float a) { return approximate::cos(a); });
  case Opcode::Tanh: return lanewise<float, float>([](float a) { return approximate::tanh(a); });
  case Opcode::FmaToOdd:
    return lanewise<float, float, float, float>(
        [](float a, float b, float c) { return approximate::fmaToOdd(a, b, c); });
  default: return nullptr;
  }
}

/// Flushes subnormals to a zero of the same sign. `T` is an unsigned type of the float's size.
template <class T, T ExponentMask>
Handler flushHandler() {
  constexpr T kSign = T{1} << (8 * sizeof(T) - 1);
  return lanewise<T, T>([](T a) { return (a & ExponentMask) == 0 ? T(a & kSign) : a; });
}

/// The handler of `abs`, `neg` or `copysign`, which change only the sign bit, or else null.
template <class T>
Handler signHandler(Opcode opcode) {
  static constexpr T kSign = T{1} << (8 * sizeof(T) - 1);
  switch (opcode) {
  case Opcode::Abs: return lanewise<T, T>([](T a) { return a & (kSign - 1); });
  case Opcode::Neg: return lanewise<T, T>([](T a) { return a ^ kSign; });
  case Opcode::Copysign:
    return lanewise<T, T, T>([](T a, T b) { return (a & kSign) | (b & (kSign - 1)); });
  default: return nullptr;
  }
}

/// a + b, rounded to odd. Rounding that to a narrower format gives the correctly rounded sum, with
/// no double-rounding error. The error of the addition comes from Knuth's TwoSum.
double sumRoundedToOdd(double a, double b) {
  const double sum = a + b;
  const double fromB = sum - a;
  const double error = (a - (sum - fromB)) + (b - fromB);
  if (error == 0 || !std::isfinite(sum) || std::bit_cast<uint64_t>(sum) % 2 != 0) return sum;
  return std::nextafter(sum, error * std::numeric_limits<double>::infinity());
}

/// `f16`, `bf16` and `.NaN`, as the debugger runs them. The pass expand-floats otherwise replaces
/// them.
uint64_t computeInDouble(const Operation& operation, const Scalars& s) {
  const Type type = operation.type();
  const double a = decodeFloat(s[0], type);
  const double b = decodeFloat(s[1], type);
  const bool keepsNan = operation.has(Modifier::KeepNan) && std::isunordered(a, b);
  switch (operation.opcode()) {
  case Opcode::Setp: return compareFloats(operation.mnemonic.comparison(), a, b) ? 1 : 0;
  case Opcode::Add: return encodeFloat(sumRoundedToOdd(a, b), type);
  case Opcode::Sub: return encodeFloat(sumRoundedToOdd(a, -b), type);
  case Opcode::Mul: return encodeFloat(a * b, type);
  case Opcode::Fma: return encodeFloat(sumRoundedToOdd(a * b, decodeFloat(s[2], type)), type);
  case Opcode::Min: return encodeFloat(keepsNan ? a + b : minOrMax<false>(a, b), type);
  case Opcode::Max: return encodeFloat(keepsNan ? a + b : minOrMax<true>(a, b), type);
  case Opcode::Ex2: return encodeFloat(approximate::exp2(float(a)), type);
  case Opcode::Tanh: return encodeFloat(approximate::tanh(float(a)), type);
  default: return encodeFloat(clampToUnit(a), type);
  }
}

/// `testp a`. PTX counts zeros as normal.
uint64_t testProperty(const Operation& operation, const Scalars& s) {
  const int kind = operation.type() == Type::F32
                       ? std::fpclassify(std::bit_cast<float>(uint32_t(s[0])))
                       : std::fpclassify(std::bit_cast<double>(s[0]));
  switch (operation.mnemonic.modifiers()[0]) {
  case Modifier::Finite: return uint64_t(kind != FP_INFINITE && kind != FP_NAN);
  case Modifier::Infinite: return uint64_t(kind == FP_INFINITE);
  case Modifier::Number: return uint64_t(kind != FP_NAN);
  case Modifier::Notanumber: return uint64_t(kind == FP_NAN);
  case Modifier::Normal: return uint64_t(kind == FP_NORMAL || kind == FP_ZERO);
  default: return uint64_t(kind == FP_SUBNORMAL);
  }
}

}  // namespace

Handler floatHandler(const Operation& operation) {
  const Type type = operation.type();
  if (!isFloat(type) || !operation.isPure() || operation.opcode() == Opcode::Cvt) return nullptr;
  if (operation.opcode() == Opcode::Testp) return perLane<testProperty>;
  if (operation.opcode() == Opcode::Flush) {
    if (type == Type::F16) return flushHandler<uint16_t, 0x7C00>();
    if (type == Type::Bf16) return flushHandler<uint16_t, 0x7F80>();
    return type == Type::F32 ? flushHandler<uint32_t, 0x7F800000>()
                             : flushHandler<uint64_t, 0x7FF0000000000000>();
  }
  Handler handler =
      withUnsigned(bitsOf(type), [&]<class T>(T) { return signHandler<T>(operation.opcode()); });
  if (handler == nullptr && type == Type::F32) handler = approximationHandler(operation.opcode());
  if (handler == nullptr && type == Type::F32) handler = nativeHandler<float>(operation);
  if (handler == nullptr && type == Type::F64) handler = nativeHandler<double>(operation);
  return handler != nullptr ? handler : perLane<computeInDouble>;
}

}  // namespace ocelot::emulator
