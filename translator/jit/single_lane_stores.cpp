#include "translator/jit/single_lane_stores.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <optional>

namespace ocelot::translator {
namespace {

std::optional<unsigned> onlyLaneOf(const llvm::Value* mask) {
  const auto* constant = llvm::dyn_cast<llvm::Constant>(mask);
  if (constant == nullptr) return std::nullopt;
  std::optional<unsigned> found;
  const unsigned lanes = llvm::cast<llvm::FixedVectorType>(mask->getType())->getNumElements();
  for (unsigned lane = 0; lane < lanes; ++lane) {
    const llvm::Constant* element = constant->getAggregateElement(lane);
    if (element == nullptr) return std::nullopt;
    if (element->isNullValue() || llvm::isa<llvm::UndefValue>(element)) continue;
    if (found || !element->isOneValue()) return std::nullopt;
    found = lane;
  }
  return found;
}

}  // namespace

void scalarizeSingleLaneStores(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& each : llvm::make_early_inc_range(llvm::instructions(function))) {
      auto* store = llvm::dyn_cast<llvm::IntrinsicInst>(&each);
      if (store == nullptr || store->getIntrinsicID() != llvm::Intrinsic::masked_store) continue;
      const std::optional<unsigned> lane = onlyLaneOf(store->getArgOperand(store->arg_size() - 1));
      if (!lane) continue;
      llvm::IRBuilder<> builder(store);
      llvm::Value* element = builder.CreateExtractElement(store->getArgOperand(0), *lane);
      builder.CreateAlignedStore(
          element, builder.CreateConstGEP1_32(element->getType(), store->getArgOperand(1), *lane),
          llvm::Align(1));
      store->eraseFromParent();
    }
  }
}

}  // namespace ocelot::translator
