#include "translator/emit/reduction.h"

#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "ocelot/support/error.h"

namespace ocelot::translator {

using Update = llvm::AtomicRMWInst::BinOp;

Update updateOf(const Operation& operation) {
  const bool hasSign = isSigned(operation.type());
  if (operation.has(Modifier::Add)) return isFloat(operation.type()) ? Update::FAdd : Update::Add;
  if (operation.has(Modifier::And)) return Update::And;
  if (operation.has(Modifier::Or)) return Update::Or;
  if (operation.has(Modifier::Xor)) return Update::Xor;
  if (operation.has(Modifier::Exch)) return Update::Xchg;
  if (operation.has(Modifier::Min)) return hasSign ? Update::Min : Update::UMin;
  if (operation.has(Modifier::Max)) return hasSign ? Update::Max : Update::UMax;
  return Update::BAD_BINOP;
}

llvm::Value* reduceLanes(Emitter& e, Update update, llvm::Value* values, llvm::Value* lanes) {
  const auto paddedWith = [&](const llvm::APInt& identity) {
    return e.CreateSelect(e.toPredicates(lanes), values,
                          llvm::ConstantInt::get(values->getType(), identity));
  };
  const unsigned bits = values->getType()->getScalarSizeInBits();
  const llvm::APInt zero(bits, 0);
  const llvm::APInt sign = llvm::APInt::getSignMask(bits);
  switch (update) {
  case Update::Add: return e.CreateAddReduce(paddedWith(zero));
  case Update::And: return e.CreateAndReduce(paddedWith(~zero));
  case Update::Or: return e.CreateOrReduce(paddedWith(zero));
  case Update::Xor: return e.CreateXorReduce(paddedWith(zero));
  case Update::Min: return e.CreateIntMinReduce(paddedWith(~sign), true);
  case Update::Max: return e.CreateIntMaxReduce(paddedWith(sign), true);
  case Update::UMin: return e.CreateIntMinReduce(paddedWith(~zero));
  case Update::UMax: return e.CreateIntMaxReduce(paddedWith(zero));
  default: throw InternalError("no reduction of lanes has this operation");
  }
}

llvm::Value* applyUpdate(Emitter& e, Update update, llvm::Value* old, llvm::Value* operand) {
  llvm::Type* type = old->getType();
  if (update == Update::FAdd)
    type =
        type->getWithNewType(type->getScalarSizeInBits() == 32 ? e.getFloatTy() : e.getDoubleTy());
  return e.CreateBitCast(llvm::buildAtomicRMWValue(update, e, e.CreateBitCast(old, type),
                                                   e.CreateBitCast(operand, type)),
                         old->getType());
}

llvm::Value* applyLanes(Emitter& e, Update update, llvm::Value* old, llvm::Value* operands) {
  if (update != Update::FAdd)
    return applyUpdate(e, update, old, reduceLanes(e, update, operands, e.mask));
  const llvm::APInt minusZero = llvm::APInt::getSignMask(old->getType()->getScalarSizeInBits());
  llvm::Value* terms = e.CreateSelect(e.activeLanes(), operands,
                                      llvm::ConstantInt::get(operands->getType(), minusZero));
  for (const unsigned lane : SetBits(e.possibleLanes))
    old = applyUpdate(e, update, old, e.CreateExtractElement(terms, lane));
  return old;
}

}  // namespace ocelot::translator
