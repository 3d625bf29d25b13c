#pragma once

// The kinds of multiplication that the micro-kernel (micro_kernel_template.h) can be built on. Each
// says how factors are widened to planes of 32-bit words, and adds the products of two vectors of
// such words to a vector of sums. All vectors have the type of floats, whatever they hold.
//
// The instructions that only some CPUs of a level have are inline assembly, so that the compiler
// cannot use them anywhere else.

#include "emulator/instructions/matrix/planes.h"

namespace ocelot::emulator {

/// One float in each word. It suits integers too, since the products that go into one sum add up to
/// less than 2^24.
template <unsigned VectorWidth>
struct FloatProducts {
  static constexpr unsigned kWidth = VectorWidth;
  static constexpr unsigned kFactorsPerWord = 1;
  using Floats = Vector<float, kWidth>;

  static constexpr bool takes(ptx::Type /*factor*/) { return true; }

  template <ptx::Type Element, unsigned Plane>
  static Floats widen(const std::byte* lines) {
    return widenPlane<Element, Plane, kWidth>(lines);
  }

  static Floats add(Floats sums, Floats a, Floats b) { return sums + a * b; }

  static Vector<int32_t, kWidth> integersOf(Floats sums) {
    return __builtin_convertvector(sums, Vector<int32_t, kWidth>);
  }
};

#ifdef __AVX2__

/// Two 16-bit integers in each word. Their order along K does not matter, so a plane takes the same
/// element from each half of a word. With AVX-512 it needs VNNI.
template <unsigned VectorWidth>
struct IntegerPairProducts {
  static constexpr unsigned kWidth = VectorWidth;
  static constexpr unsigned kFactorsPerWord = 2;
  using Floats = Vector<float, kWidth>;
  using Integers = Vector<int32_t, kWidth>;

  static constexpr bool takes(ptx::Type factor) { return !isFloat(factor); }

  template <ptx::Type Element, unsigned Plane>
  static Floats widen(const std::byte* lines) {
    using Halves = Vector<std::conditional_t<isSigned(Element), int16_t, uint16_t>, 2 * kWidth>;
    constexpr unsigned kBits = bitsOf(Element);
    const auto atTop = loadVector<Vector<uint16_t, 2 * kWidth>>(lines)
                       << (16 - kBits * (Plane + 1));
    return __builtin_bit_cast(Floats, __builtin_bit_cast(Halves, atTop) >> (16 - kBits));
  }

  static Floats add(Floats sums, Floats a, Floats b) {
    if constexpr (kWidth == 16) {
      asm("vpdpwssd %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b));
    } else {
      const __m256i products = _mm256_madd_epi16(_mm256_castps_si256(a), _mm256_castps_si256(b));
      sums = __builtin_bit_cast(Floats, integersOf(sums) + __builtin_bit_cast(Integers, products));
      // Otherwise GCC reorders the additions, and runs out of registers.
      asm("" : "+x"(sums));
    }
    return sums;
  }

  static Integers integersOf(Floats sums) { return __builtin_bit_cast(Integers, sums); }
};

#endif
#ifdef __AVX512F__

/// Two bf16 in each word, for AVX-512 BF16. Its instruction rounds after each product as two fused
/// multiply-adds would, starting with the upper half, but takes any subnormal number for zero.
struct Bf16PairProducts {
  static constexpr unsigned kWidth = 16;
  static constexpr unsigned kFactorsPerWord = 2;
  using Floats = Vector<float, kWidth>;
  using Words = Vector<uint32_t, kWidth>;

  /// Every fp8 number is a bf16.
  static constexpr bool takes(ptx::Type factor) {
    return factor == ptx::Type::Bf16 || factor == ptx::Type::E4m3;
  }

  template <ptx::Type Element, unsigned Plane>
  static Floats widen(const std::byte* lines) {
    using Halves = Vector<uint16_t, 2 * kWidth>;
    if constexpr (Element == ptx::Type::Bf16) {
      const auto words = loadVector<Words>(lines);
      return __builtin_bit_cast(Floats, words << 16 | words >> 16);
    } else {
      const auto bytes = loadVector<Vector<uint8_t, 4 * kWidth>>(lines);
      // Each half gets its element twice, which puts the sign in place.
      const auto twice = __builtin_bit_cast(
          Halves, shuffle<4 * kWidth>(bytes, bytes, [](unsigned at) {
            return at / kLineBytes * kLineBytes + 8 * Plane + (at % kLineBytes / 2 ^ 1);
          }));
      constexpr Halves kSubnormals{0, 0x3B00, 0x3B80, 0x3BC0, 0x3C00, 0x3C20, 0x3C40, 0x3C60};
      const Halves magnitude = twice & uint16_t{0x7F};
      const auto subnormal = __builtin_bit_cast(
          Halves, _mm512_permutexvar_epi16(__builtin_bit_cast(__m512i, magnitude),
                                           __builtin_bit_cast(__m512i, kSubnormals)));
      const Halves normal = (magnitude << 4) + uint16_t{(127 - 7) << 7};
      const Halves finite = magnitude < 8 ? subnormal : normal;
      return __builtin_bit_cast(Floats, (magnitude == 0x7F ? normal | uint16_t{0x7F80} : finite) |
                                            (twice & uint16_t{0x8000}));
    }
  }

  static Floats add(Floats sums, Floats a, Floats b) {
    asm("vdpbf16ps %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b));
    return sums;
  }
};

#endif

}  // namespace ocelot::emulator
