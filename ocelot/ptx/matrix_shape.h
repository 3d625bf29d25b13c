#pragma once

// The sizes that the suffixes of a matrix instruction spell out.

#include "ocelot/ptx/mnemonic.h"

namespace ocelot::ptx {

/// The threads of the four warps that execute a `wgmma` together.
inline constexpr unsigned kWarpgroupSize = 128;

/// The most pairs of A and B in one product of the kernel IR (passes/batch_products.h).
inline constexpr unsigned kMaxChainLength = 2;

/// The M, N and K of a suffix such as `.m16n8k16`.
struct MatrixShape {
  unsigned m = 0;
  unsigned n = 0;
  unsigned k = 0;

  static MatrixShape of(const Mnemonic& mnemonic);
};

/// N for `.xN`, and otherwise 1.
unsigned repeatCountOf(const Mnemonic& mnemonic);

/// The registers of `wgmma`'s accumulators, of the data of `tcgen05.ld` and `tcgen05.st`, or of the
/// lane mask of `tcgen05.mma`.
unsigned fragmentLengthOf(const Mnemonic& mnemonic);

}  // namespace ocelot::ptx
