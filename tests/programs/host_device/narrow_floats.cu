// half, bfloat16 and fp8: operators and conversions. The headers implement most of them
// in plain C++ for the host. For the device, sm_90 has instructions where sm_75 has sequences,
// and sm_80 adds and multiplies bfloat16 by `fma` with constants.
// nvcc: -arch=compute_90
// nvcc: -arch=compute_80
// nvcc: -arch=compute_75
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <array>

#include "compare.h"

using Half = __half;
using Bfloat = __nv_bfloat16;

template <class T>
using Pair = std::conditional_t<std::is_same_v<T, Half>, __half2, __nv_bfloat162>;

// x * y + z, rounded to odd, so that a second rounding to a narrow type gives the fused result.
double fused(double x, double y, double z) {
  const double down = ROUNDED(FE_DOWNWARD, fma(x, y, z)), up = ROUNDED(FE_UPWARD, fma(x, y, z));
  return bitsOf(down) & 1 ? down : up;
}

// Both halves of a packed operation.
#define SAME_PAIR(expression) \
  SAME((expression).x);       \
  SAME((expression).y)

// No expression here adds to a product, which the device may fuse and the host does not.
template <class T>
__host__ __device__ void arithmetic(Results& results, T x, T y, T z) {
  SAME(x + y);
  SAME(x - y);
  SAME(x * y);
  SAME(x / y);
  SAME(-x);
  SAME(__habs(x));
  SAME(__hadd_rn(__hmul_rn(x, y), z));
  SAME(__hadd_sat(x, y));
  SAME(__hsub_sat(x, y));
  SAME(__hmul_sat(x, y));
  SAME(__hmin(x, y));
  SAME(__hmax(x, y));
  // The header's bfloat16 code for targets without min.NaN and max.NaN may return either zero.
  NEAR(__hmin_nan(x, y), float(__hmin_nan(x, y)), absolute(0));
  NEAR(__hmax_nan(x, y), float(__hmax_nan(x, y)), absolute(0));
  SAME(x == y);
  SAME(x != y);
  SAME(x < y);
  SAME(x <= y);
  SAME(x > y);
  SAME(x >= y);
  SAME(__hne(x, y));
  SAME(__hequ(x, y));
  SAME(__hltu(x, y));
  SAME(__hgeu(x, y));
  SAME(__hisnan(x));
  SAME(__hisinf(x));
}

template <class T>
__host__ __device__ void packedArithmetic(Results& results, T x, T y, T z) {
  const Pair<T> xy(x, y), yz(y, z);
  SAME_PAIR(xy + yz);
  SAME_PAIR(xy - yz);
  SAME_PAIR(xy * yz);
  SAME_PAIR(xy / yz);
  SAME_PAIR(-xy);
  SAME_PAIR(__habs2(xy));
  SAME_PAIR(__hadd2_sat(xy, yz));
  SAME_PAIR(__hmin2(xy, yz));
  SAME_PAIR(__hmax2(xy, yz));
  SAME_PAIR(__hle2(xy, yz));
  SAME_PAIR(__hgtu2(xy, yz));
  SAME_PAIR(__hisnan2(xy));
  SAME_PAIR(__lowhigh2highlow(xy));
  SAME(__hlt2_mask(xy, yz));
  SAME(__hneu2_mask(xy, yz));
  SAME(xy == yz);
  SAME(xy < yz);
}

#if __CUDA_ARCH_LIST__ >= 800
template <class T>
__host__ __device__ void multiplyAdd(Results& results, T x, T y, T z) {
  [[maybe_unused]] const Pair<T> xy(x, y), yz(y, z), zx(z, x);
  NEAR(__hfma(x, y, z), fused(x, y, z), ulps(0));
  NEAR(__hfma2(xy, yz, zx).y, fused(y, z, x), ulps(0));
  NEAR(__hfma_sat(x, y, z), float(T(fmin(fmax(fused(x, y, z), 0), 1))), absolute(0));
  NEAR(__hfma_relu(x, y, z), float(T(fused(x, y, z) < 0 ? 0 : fused(x, y, z))), absolute(0));
  NEAR(__hcmadd(xy, yz, zx).x, fused(-y, z, T(fused(x, y, z))), ulps(0));
  NEAR(__hcmadd(xy, yz, zx).y, fused(y, y, T(fused(x, z, x))), ulps(0));
}
#endif

#define TO_INTEGERS(from)                                                   \
  IN_EACH_MODE(from##2short, (x), saturated<short>(rintf(x), 0));           \
  IN_EACH_MODE(from##2ushort, (x), saturated<unsigned short>(rintf(x), 0)); \
  IN_EACH_MODE(from##2int, (x), saturated<int>(rintf(x), 0));               \
  IN_EACH_MODE(from##2uint, (x), saturated<unsigned>(rintf(x), 0));         \
  IN_EACH_MODE(from##2ll, (x), saturated<int64_t>(rintf(x), INT64_MIN));    \
  IN_EACH_MODE(from##2ull, (x), saturated<uint64_t>(rintf(x), 1ull << 63)); \
  SAME(from##2char_rz(x));                                                  \
  SAME(from##2uchar_rz(x))

template <class T>
__host__ __device__ void fromNarrow(Results& results, T x, T, T) {
  SAME(float(x));
  SAME(bool(x));
  SAME(__nv_fp8_e4m3(x));
  SAME(__nv_fp8_e5m2(x));
  if constexpr (std::is_same_v<T, Half>) {
    SAME(Bfloat(x));
    TO_INTEGERS(__half);
  } else {
    SAME(Half(x));
    TO_INTEGERS(__bfloat16);
  }
}

#define SAME_IN_EACH_MODE(name, argument) \
  SAME(name##_rn(argument));              \
  SAME(name##_rz(argument));              \
  SAME(name##_ru(argument));              \
  SAME(name##_rd(argument))

// The host lacks the directed conversions to bfloat16. Two roundings in one direction give the same
// result as one.
#define TO_BFLOAT(name, value)                                                        \
  SAME(name##_rn(value));                                                             \
  EQUAL(name##_rz(value), __float2bfloat16_rz(ROUNDED(FE_TOWARDZERO, float(value)))); \
  EQUAL(name##_ru(value), __float2bfloat16_ru(ROUNDED(FE_UPWARD, float(value))));     \
  EQUAL(name##_rd(value), __float2bfloat16_rd(ROUNDED(FE_DOWNWARD, float(value))))

__host__ __device__ void fromInteger(Results& results, int64_t x, int64_t, int64_t) {
  SAME_IN_EACH_MODE(__short2half, short(x));
  SAME_IN_EACH_MODE(__ushort2half, uint16_t(x));
  SAME_IN_EACH_MODE(__int2half, int(x));
  SAME_IN_EACH_MODE(__uint2half, unsigned(x));
  SAME_IN_EACH_MODE(__ll2half, x);
  SAME_IN_EACH_MODE(__ull2half, uint64_t(x));
  TO_BFLOAT(__short2bfloat16, short(x));
  TO_BFLOAT(__ushort2bfloat16, uint16_t(x));
  TO_BFLOAT(__int2bfloat16, int(x));
  TO_BFLOAT(__uint2bfloat16, unsigned(x));
  TO_BFLOAT(__ll2bfloat16, x);
  TO_BFLOAT(__ull2bfloat16, uint64_t(x));
  SAME(__nv_fp8_e4m3(int(x)));
}

__host__ __device__ void fromDouble(Results& results, double x, double y, double) {
  const float2 pair = {float(x), float(y)};
  SAME(Half(x));
  SAME(Bfloat(x));
  SAME_IN_EACH_MODE(__float2half, float(x));
  SAME_IN_EACH_MODE(__float2bfloat16, float(x));
  SAME_PAIR(__float22half2_rn(pair));
  SAME_PAIR(__float22bfloat162_rn(pair));
  SAME(__nv_fp8_e4m3(x));
  SAME(__nv_fp8_e5m2(x));
  SAME_PAIR(float2(__nv_fp8x2_e4m3(pair)));
  SAME_PAIR(float2(__nv_fp8x2_e5m2(pair)));
  SAME(__nv_cvt_float_to_fp8(pair.x, __NV_NOSAT, __NV_E4M3));
  SAME(__nv_cvt_float_to_fp8(pair.x, __NV_NOSAT, __NV_E5M2));
  SAME(__nv_cvt_float_to_e8m0(pair.x, __NV_SATFINITE, cudaRoundPosInf));
  SAME(__nv_cvt_float_to_e8m0(pair.x, __NV_NOSAT, cudaRoundZero));
}

template <class T>
__host__ __device__ void fromFp8(Results& results, T x, T, T) {
  SAME(Half(x));
  SAME(Bfloat(x));
  SAME(double(x));
  SAME(int(x));
  SAME(static_cast<unsigned char>(x));
  SAME(static_cast<long long>(x));
  SAME(bool(x));
}

template <class T>
void compareType(T largest) {
  std::vector<T> special = {T(NAN)};
  for (const T value : {T(0), fromBits<T>(1), T(0.5), T(1), T(1.5), T(2.5), largest, T(INFINITY)})
    special.insert(special.end(), {value, -value});
  const std::vector<Input<T>> inputs = makeInputs(special, 2000, [](Random& random) {
    return random.below(2) ? fromBits<T>(random.bits()) : T(double(random.between(-4, 4)));
  });
  compare<arithmetic<T>>(inputs);
  compare<packedArithmetic<T>>(inputs);
#if __CUDA_ARCH_LIST__ >= 800
  compare<multiplyAdd<T>>(inputs);
#endif
  compare<fromNarrow<T>>(inputs);
}

// Adds values at and beside the midpoints between neighbours of the narrow types.
std::vector<Input<double>> conversionInputs() {
  std::vector<Input<double>> inputs = floatInputs<double>(1000);
  Random random;
  for (int i = 0; i < 2000; ++i) {
    const unsigned precision = std::array{3, 4, 8, 11}[random.below(4)];
    const double midpoint = 1 + ldexp(random.below(1 << precision) | 1, -int(precision));
    const double offset = std::array{0.0, 0x1p-23, 0x1p-52}[random.below(3)];
    const double value = midpoint + random.sign() * offset;
    const int exponent =
        random.below(4) ? int(random.below(44)) - 26 : int(random.below(270)) - 140;
    inputs.push_back({random.sign() * ldexp(value, exponent), value, 0});
  }
  return inputs;
}

int main() {
  compareType(fromBits<Half>(0x7bff));
  compareType(fromBits<Bfloat>(0x7f7f));
  compare<fromInteger>(integerInputs<int64_t>(1000));
  compare<fromDouble>(conversionInputs());
  compare<fromFp8<__nv_fp8_e4m3>>(allEncodings<__nv_fp8_e4m3>());
  compare<fromFp8<__nv_fp8_e5m2>>(allEncodings<__nv_fp8_e5m2>());
  return verdict();
}
