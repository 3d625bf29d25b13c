// Chooses the handler of a matrix operation, and checks the sizes of its fragments, which the table
// of operations cannot give.

#include <fmt/core.h>

#include "emulator/instructions/matrix/fragment.h"
#include "emulator/instructions/matrix/moves.h"
#include "emulator/instructions/matrix/warp_product.h"
#include "emulator/instructions/matrix/warpgroup_product.h"
#include "ocelot/ptx/matrix_shape.h"
#include "ocelot/support/error.h"

namespace ocelot::emulator {
namespace {

/// `sources` does not count the member mask.
void requireOperandCounts(const Operation& operation, size_t results, size_t sources,
                          size_t optionalSources = 0) {
  const size_t given = operation.sources.size() - 1;
  if (operation.results.size() != results || given < sources || given > sources + optionalSources)
    throw InputError(fmt::format("a fragment of `{}` has the wrong number of registers",
                                 operation.mnemonic.text()));
}

DetailedHandler productHandler(const Operation& operation, bool isExact) {
  const MmaFragments product(operation);
  const size_t count = operation.results.size() / product.d.registers();
  const size_t ofFactors = product.a.registers() + product.b.registers();
  for (size_t length = count > 1 ? 1 : 2; length <= ptx::kMaxChainLength; ++length)
    if (!product.isSparse() && !operation.has(Modifier::BlockScale) &&
        operation.results.size() == count * product.d.registers() &&
        operation.sources.size() == count * (length * ofFactors + product.c.registers() + 1))
      return warpBatchHandler(operation, count, length);
  requireOperandCounts(operation, product.d.registers(),
                       product.metadataSource() + (product.isSparse() ? 2 : 0) +
                           (operation.has(Modifier::BlockScale) ? 6 : 0));
  return warpProductHandler(operation, isExact);
}

}  // namespace

DetailedHandler decodeMatrixOperation(const Operation& operation, bool isExact) {
  switch (operation.opcode()) {
  case Opcode::Ldmatrix:
    requireOperandCounts(operation, tileCountOf(operation), 1);
    return {tileMoveHandler(operation)};
  case Opcode::Stmatrix:
    requireOperandCounts(operation, 0, 1 + tileCountOf(operation));
    return {tileMoveHandler(operation)};
  case Opcode::Movmatrix: return {tileMoveHandler(operation)};
  case Opcode::WmmaLoad: {
    const Fragment fragment = storedFragment(operation);
    if (operation.results.size() != fragment.distinctRegisters())
      requireOperandCounts(operation, fragment.registers(), 1, 1);
    return fragmentMoveHandler(operation);
  }
  case Opcode::WmmaStore:
    requireOperandCounts(operation, 0, 1 + storedFragment(operation).registers(), 1);
    return fragmentMoveHandler(operation);
  case Opcode::Wgmma: return warpgroupProductHandler(operation);
  case Opcode::Tcgen05Ld:
  case Opcode::Tcgen05St: return tensorTransferHandler(operation);
  default: return productHandler(operation, isExact);
  }
}

}  // namespace ocelot::emulator
