#include "ocelot/analysis/register_tiles.h"

#include <algorithm>
#include <map>
#include <set>

namespace ocelot::analysis {

bool isRegisterTile(std::span<const kernel::Operation> operations, size_t minProducts) {
  constexpr unsigned kMinUsesOfFactor = 4;
  constexpr size_t kMinSums = 8;
  std::vector<const kernel::Operation*> products;
  std::set<uint64_t> partialSums;
  std::set<uint64_t> firstAddends;
  std::map<uint64_t, unsigned> uses;
  for (const kernel::Operation& operation : operations) {
    // A constant addend marks a step of a polynomial.
    if (!addsProduct(operation) || operation.c().isConstant) continue;
    products.push_back(&operation);
    if (!partialSums.contains(operation.c().payload)) firstAddends.insert(operation.c().payload);
    partialSums.insert(operation.results[0]);
    for (const kernel::Value& factor : {operation.a(), operation.b()})
      if (!factor.isConstant) ++uses[factor.payload];
  }
  const auto sharesFactor = [&](const kernel::Operation* product) {
    return std::max(uses[product->a().payload], uses[product->b().payload]) >= kMinUsesOfFactor;
  };
  return firstAddends.size() >= kMinSums &&
         size_t(std::ranges::count_if(products, sharesFactor)) >= minProducts;
}

bool hasRegisterTile(const kernel::Kernel& kernel) {
  constexpr size_t kMinProducts = 48;
  return std::ranges::any_of(kernel.blocks, [](const kernel::BasicBlock& block) {
    return isRegisterTile(block.operations, kMinProducts);
  });
}

}  // namespace ocelot::analysis
