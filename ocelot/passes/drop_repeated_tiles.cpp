#include "ocelot/passes/drop_repeated_tiles.h"

#include <algorithm>

#include "ocelot/analysis/use_counts.h"
#include "ocelot/ptx/matrix_shape.h"

namespace ocelot::passes {
namespace {

using namespace kernel;

constexpr size_t kRegistersOfHalfFactor = 8;

/// The registers that hold different tiles, in an f16 fragment of A or of B.
size_t distinctTilesOf(const Operation& operation, bool isA) {
  const ptx::MatrixShape shape = ptx::MatrixShape::of(operation.mnemonic);
  return size_t{isA ? shape.m : shape.n} * shape.k / 2 / kWarpSize;
}

/// Tells whether the operation is a product of f16 factors, which names only the types of D and C.
bool stopReadingRepeats(Operation& operation) {
  if (operation.opcode() != Opcode::WmmaMma || operation.mnemonic.types().size() != 2) return false;
  for (const bool isA : {true, false})
    std::ranges::fill(std::span(operation.sources)
                          .subspan(isA ? 0 : kRegistersOfHalfFactor, kRegistersOfHalfFactor)
                          .subspan(distinctTilesOf(operation, isA)),
                      Value::constant(0, 32));
  return true;
}

void shortenLoad(Operation& operation, const std::vector<analysis::UseCount>& uses) {
  if (operation.opcode() != Opcode::WmmaLoad || operation.type() != Type::F16 ||
      operation.has(Modifier::C))
    return;
  const size_t distinct = distinctTilesOf(operation, operation.has(Modifier::A));
  if (std::ranges::all_of(std::span(operation.results).subspan(distinct),
                          [&](Register reg) { return uses[reg].reads == 0; }))
    operation.results.resize(distinct);
}

}  // namespace

void dropRepeatedTiles(Kernel& kernel) {
  bool hasProducts = false;
  for (BasicBlock& block : kernel.blocks)
    for (Operation& operation : block.operations) hasProducts |= stopReadingRepeats(operation);
  if (!hasProducts) return;
  const std::vector<analysis::UseCount> uses = analysis::countUses(kernel);
  for (BasicBlock& block : kernel.blocks)
    for (Operation& operation : block.operations) shortenLoad(operation, uses);
}

}  // namespace ocelot::passes
