#pragma once

#include <llvm/IR/IRBuilder.h>

namespace ocelot::translator {

/// The same value, of elements of 32 or 64 bits. LLVM combines no instruction that uses it with the
/// one that computes it. This takes no machine instruction.
inline llvm::Value* fenced(llvm::IRBuilder<>& builder, llvm::Value* value) {
  llvm::Type* type = value->getType();
  llvm::Type* floats = type->getWithNewType(
      type->getScalarSizeInBits() == 32 ? builder.getFloatTy() : builder.getDoubleTy());
  return builder.CreateBitCast(
      builder.CreateArithmeticFence(builder.CreateBitCast(value, floats), floats), type);
}

}  // namespace ocelot::translator
