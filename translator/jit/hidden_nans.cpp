#include "translator/jit/hidden_nans.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/PatternMatch.h>

namespace ocelot::translator {
namespace {

llvm::Intrinsic::ID intrinsicOf(const llvm::Value* value) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(value);
  return call != nullptr ? call->getIntrinsicID() : llvm::Intrinsic::not_intrinsic;
}

bool ignoresPayloads(const llvm::User* user) {
  return llvm::isa<llvm::FCmpInst>(user) ||
         (llvm::isa<llvm::BinaryOperator>(user) && user->getType()->isFPOrFPVectorTy()) ||
         intrinsicOf(user) == llvm::Intrinsic::fma ||
         intrinsicOf(user) == llvm::Intrinsic::x86_avx512_vfmadd_ps_512;
}

/// Whether each element of the result is an element of an operand, or has its value.
bool handsOnElements(const llvm::User* user) {
  if (llvm::isa<llvm::BitCastInst>(user))
    return user->getType()->getScalarSizeInBits() ==
           user->getOperand(0)->getType()->getScalarSizeInBits();
  return llvm::isa<llvm::FPExtInst, llvm::ShuffleVectorInst, llvm::PHINode, llvm::SelectInst>(
             user) ||
         intrinsicOf(user) == llvm::Intrinsic::arithmetic_fence;
}

bool isPayloadHidden(const llvm::Value* value) {
  constexpr size_t kMaxVisited = 64;
  llvm::SmallPtrSet<const llvm::Value*, 16> visited;
  for (llvm::SmallVector worklist{value}; !worklist.empty();) {
    for (const llvm::User* user : worklist.pop_back_val()->users()) {
      if (ignoresPayloads(user)) continue;
      if (!handsOnElements(user) || visited.size() == kMaxVisited) return false;
      if (visited.insert(user).second) worklist.push_back(user);
    }
  }
  return true;
}

/// The `%x` of the header's example, or null.
llvm::Value* beforeNanChoice(llvm::Value* value) {
  namespace pattern = llvm::PatternMatch;
  llvm::Value* condition = nullptr;
  llvm::Value* single = nullptr;
  if (!pattern::match(
          value, pattern::m_Intrinsic<llvm::Intrinsic::arithmetic_fence>(pattern::m_Select(
                     pattern::m_Value(condition), pattern::m_NaN(), pattern::m_Value(single)))))
    return nullptr;
  const auto* test = llvm::dyn_cast<llvm::FCmpInst>(condition);
  const bool testsOnlyIt = test != nullptr && test->getPredicate() == llvm::CmpInst::FCMP_UNO &&
                           test->getOperand(0) == single &&
                           pattern::match(test->getOperand(1), pattern::m_Zero());
  return testsOnlyIt ? single : nullptr;
}

}  // namespace

void dropHiddenNanChoices(llvm::Module& module) {
  for (llvm::Function& function : module)
    for (llvm::Instruction& narrowing : llvm::instructions(function))
      if (llvm::isa<llvm::FPTruncInst>(narrowing))
        if (llvm::Value* single = beforeNanChoice(narrowing.getOperand(0));
            single != nullptr && isPayloadHidden(&narrowing))
          narrowing.setOperand(0, single);
}

}  // namespace ocelot::translator
