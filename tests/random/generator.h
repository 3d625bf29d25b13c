#pragma once

#include <string>

#include "ocelot/kernel/geometry.h"

namespace ocelot::test {

/// A kernel `random(const void* input, void* output, int number)` whose output PTX defines exactly:
/// it has no races, and stores no NaN.
struct RandomKernel {
  static constexpr size_t kInputSize = size_t{64} << 10;
  /// The objects that the host must have. The first two lie over the input, and the last is a row
  /// with a texel of four bytes for each thread, at the start of the output.
  enum Handle : uint8_t { Image, InputSurface, OutputSurface };

  std::string ptx;
  Dim3 grid;
  Dim3 block;
  size_t outputSize = 0;
};

RandomKernel generateKernel(uint64_t seed);
/// A small kernel for a grid of several dimensions, which the specialising passes are likely to
/// change.
RandomKernel generateIndexKernel(uint64_t seed);
/// A small kernel with barriers and no loops, which the translator is likely to unroll.
RandomKernel generateChainKernel(uint64_t seed);
/// A small kernel as `--use_fast_math` makes them, with many subnormal values.
RandomKernel generateFastMathKernel(uint64_t seed);

}  // namespace ocelot::test
