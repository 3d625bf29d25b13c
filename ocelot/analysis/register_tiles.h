#pragma once

#include "ocelot/kernel/kernel.h"

namespace ocelot::analysis {

/// Whether it is an `fma` or a `dp4a`, which add a product to a sum.
inline bool addsProduct(const kernel::Operation& operation) {
  return operation.opcode() == kernel::Opcode::Fma || operation.opcode() == kernel::Opcode::Dp4a;
}

/// Whether the operations add at least that many products to eight or more sums, each with a
/// factor that is used several times, as when a thread multiplies a tile of a matrix in its
/// registers.
bool isRegisterTile(std::span<const kernel::Operation> operations, size_t minProducts);
/// Whether some basic block has so many that its sums and factors exceed a CPU's registers.
bool hasRegisterTile(const kernel::Kernel& kernel);

}  // namespace ocelot::analysis
