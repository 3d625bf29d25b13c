#include "ocelot/analysis/register_tiles.h"

#include <algorithm>
#include <set>

namespace ocelot::analysis {

bool isRegisterTile(const kernel::BasicBlock& block, size_t minProducts) {
  size_t products = 0;
  std::set<uint64_t> factors;
  for (const kernel::Operation& operation : block.operations) {
    // A constant addend marks a step of a polynomial.
    if (!addsProduct(operation) || operation.c().isConstant) continue;
    ++products;
    factors.insert({operation.a().payload, operation.b().payload});
  }
  return products >= minProducts && products >= 2 * factors.size();
}

bool hasRegisterTile(const kernel::Kernel& kernel) {
  constexpr size_t kMinProducts = 48;
  return std::ranges::any_of(kernel.blocks, [](const kernel::BasicBlock& block) {
    return isRegisterTile(block, kMinProducts);
  });
}

}  // namespace ocelot::analysis
