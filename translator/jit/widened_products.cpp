#include "translator/jit/widened_products.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "translator/emit/fence.h"

namespace ocelot::translator {
namespace {

bool extendsBitsOfFloats(const llvm::Value* value) {
  if (!llvm::isa<llvm::ZExtInst, llvm::SExtInst>(value)) return false;
  const auto* cast =
      llvm::dyn_cast<llvm::BitCastInst>(llvm::cast<llvm::CastInst>(value)->getOperand(0));
  return cast != nullptr && cast->getSrcTy()->isFPOrFPVectorTy();
}

}  // namespace

void fenceWidenedProducts(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& product : llvm::make_early_inc_range(llvm::instructions(function))) {
      if (product.getOpcode() != llvm::Instruction::Mul || !product.getType()->isVectorTy() ||
          product.getType()->getScalarSizeInBits() != 64 ||
          llvm::none_of(product.operand_values(), extendsBitsOfFloats))
        continue;
      const llvm::SmallVector<llvm::Use*> uses(llvm::make_pointer_range(product.uses()));
      llvm::IRBuilder<> builder(product.getNextNode());
      llvm::Value* replacement = fenced(builder, &product);
      for (llvm::Use* use : uses) use->set(replacement);
    }
  }
}

}  // namespace ocelot::translator
