#include "translator/emit/fma_to_odd.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsX86.h>

#include "translator/emit/packets.h"

namespace ocelot::translator {
namespace {

using llvm::Value;

Value* directedFmaToOdd(llvm::IRBuilder<>& builder, const llvm::CallInst& call, unsigned first) {
  // _MM_FROUND_TO_NEG_INF and _MM_FROUND_TO_POS_INF, each with _MM_FROUND_NO_EXC.
  constexpr unsigned kDown = 9;
  constexpr unsigned kUp = 10;
  const auto rounded = [&](unsigned direction) {
    llvm::SmallVector<Value*, 4> arguments;
    for (Value* operand : call.args())
      arguments.push_back(subvectorOf(builder, operand, first, kLanesOfDirectedFma));
    arguments.push_back(builder.getInt32(direction));
    return builder.CreateIntrinsic(arguments[0]->getType(),
                                   llvm::Intrinsic::x86_avx512_vfmadd_ps_512, arguments);
  };
  Value* down = rounded(kDown);
  Value* bits = builder.CreateBitCast(down, down->getType()->getWithNewType(builder.getInt32Ty()));
  // An exact zero is -0 only when rounded down, and is even.
  return builder.CreateSelect(builder.CreateIsNull(builder.CreateAnd(bits, 1)), rounded(kUp), down);
}

}  // namespace

Value* emitPlaceholderForFmaToOdd(llvm::IRBuilder<>& builder, llvm::ArrayRef<Value*> operands) {
  return builder.CreateIntrinsic(llvm::Intrinsic::fmuladd, {operands[0]->getType()}, operands);
}

void lowerFmasToOdd(llvm::Function& function) {
  for (llvm::Instruction& each : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&each);
    if (call == nullptr || call->getIntrinsicID() != llvm::Intrinsic::fmuladd) continue;
    llvm::IRBuilder<> builder(call);
    llvm::SmallVector<Value*, 8> pieces;
    for (unsigned first = 0; first < lengthOf(call); first += kLanesOfDirectedFma)
      pieces.push_back(directedFmaToOdd(builder, *call, first));
    call->replaceAllUsesWith(pieces.size() == 1 ? pieces[0]
                                                : llvm::concatenateVectors(builder, pieces));
    call->eraseFromParent();
  }
}

}  // namespace ocelot::translator
