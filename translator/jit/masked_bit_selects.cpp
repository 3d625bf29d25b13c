#include "translator/jit/masked_bit_selects.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "translator/emit/fence.h"

namespace ocelot::translator {
namespace {

bool mayBeBitSelect(const llvm::Value* value) {
  while (const auto* cast = llvm::dyn_cast<llvm::BitCastInst>(value)) value = cast->getOperand(0);
  if (const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(value))
    return intrinsic->getIntrinsicID() == llvm::Intrinsic::copysign;
  const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
  return instruction != nullptr && (instruction->getOpcode() == llvm::Instruction::Or ||
                                    instruction->getOpcode() == llvm::Instruction::Xor);
}

}  // namespace

void fenceMaskedBitSelects(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* select = llvm::dyn_cast<llvm::SelectInst>(&instruction);
      // `vpternlog` masks elements of 32 or 64 bits.
      if (select == nullptr || !select->getCondition()->getType()->isVectorTy() ||
          select->getType()->getScalarSizeInBits() < 32)
        continue;
      llvm::IRBuilder<> builder(select);
      for (llvm::Use& choice : llvm::drop_begin(select->operands()))
        if (mayBeBitSelect(choice)) choice.set(fenced(builder, choice));
    }
  }
}

}  // namespace ocelot::translator
