#include "ocelot/analysis/register_tiles.h"

#include <algorithm>
#include <map>

namespace ocelot::analysis {

bool isRegisterTile(std::span<const kernel::Operation> operations, size_t minProducts) {
  constexpr unsigned kMinUsesOfFactor = 4;
  std::vector<const kernel::Operation*> products;
  std::map<uint64_t, unsigned> uses;
  for (const kernel::Operation& operation : operations) {
    // A constant addend marks a step of a polynomial.
    if (!addsProduct(operation) || operation.c().isConstant) continue;
    products.push_back(&operation);
    for (const kernel::Value& factor : {operation.a(), operation.b()})
      if (!factor.isConstant) ++uses[factor.payload];
  }
  const auto sharesFactor = [&](const kernel::Operation* product) {
    return std::max(uses[product->a().payload], uses[product->b().payload]) >= kMinUsesOfFactor;
  };
  return size_t(std::ranges::count_if(products, sharesFactor)) >= minProducts;
}

bool hasRegisterTile(const kernel::Kernel& kernel) {
  constexpr size_t kMinProducts = 48;
  return std::ranges::any_of(kernel.blocks, [](const kernel::BasicBlock& block) {
    return isRegisterTile(block.operations, kMinProducts);
  });
}

}  // namespace ocelot::analysis
