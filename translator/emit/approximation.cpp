// Inline forms of `ex2`, `lg2`, `sin`, `cos`, `tanh` and FmaToOdd. The emulator defines them as
// templates. Instantiating those with a type whose operators emit LLVM IR gives both engines the
// same sequence of operations, and so the same bits.

#include "emulator/approximations.h"
#include "emulator/round_to_odd.h"
#include "translator/emit/fma_to_odd.h"
#include "translator/emit/operations.h"

namespace ocelot::translator {
namespace {

using llvm::Value;

/// An LLVM scalar or vector. Its operators also take a constant on the right.
struct Emitted {
  Emitter& e;
  Value* value;

  Value* operand(const Emitted& other) const { return other.value; }  // NOLINT(*-to-static)
  Value* operand(float constant) const {
    return llvm::ConstantFP::get(value->getType()->getWithNewType(e.getFloatTy()), constant);
  }
  Value* operand(uint32_t constant) const {
    return llvm::ConstantInt::get(value->getType(), constant);
  }
  bool isReal() const { return value->getType()->isFPOrFPVectorTy(); }
  Emitted as(llvm::Type* element) const {
    return {e, e.CreateBitCast(value, value->getType()->getWithNewType(element))};
  }

  Emitted operator+(auto b) const {
    return {e, isReal() ? e.CreateFAdd(value, operand(b)) : e.CreateAdd(value, operand(b))};
  }
  Emitted operator-(auto b) const {
    return {e, isReal() ? e.CreateFSub(value, operand(b)) : e.CreateSub(value, operand(b))};
  }
  Emitted operator*(auto b) const { return {e, e.CreateFMul(value, operand(b))}; }
  Emitted operator/(auto b) const { return {e, e.CreateFDiv(value, operand(b))}; }
  Emitted operator<<(auto b) const { return {e, e.CreateShl(value, operand(b))}; }
  Emitted operator>>(auto b) const { return {e, e.CreateLShr(value, operand(b))}; }
  Emitted operator&(auto b) const { return {e, e.CreateAnd(value, operand(b))}; }
  Emitted operator|(auto b) const { return {e, e.CreateOr(value, operand(b))}; }
  Emitted operator^(auto b) const { return {e, e.CreateXor(value, operand(b))}; }
  Emitted operator<(float b) const { return {e, e.CreateFCmpOLT(value, operand(b))}; }
  Emitted operator>(float b) const { return {e, e.CreateFCmpOGT(value, operand(b))}; }
  Emitted operator==(float b) const { return {e, e.CreateFCmpOEQ(value, operand(b))}; }
};

Emitted asBits(const Emitted& real) { return real.as(real.e.getInt32Ty()); }
Emitted asReal(const Emitted& bits) { return bits.as(bits.e.getFloatTy()); }

Emitted multiplyAdd(const Emitted& a, auto b, auto c) {
  return {a.e, a.e.CreateIntrinsic(llvm::Intrinsic::fma, {a.value->getType()},
                                   {a.value, a.operand(b), a.operand(c)})};
}

Emitted isPositiveOrNegative(const Emitted& real) {
  return {real.e, real.e.CreateFCmpONE(real.value, real.operand(0.0F))};
}

Emitted choose(const Emitted& condition, auto a, auto b) {
  return {condition.e,
          condition.e.CreateSelect(condition.value, condition.operand(a), condition.operand(b))};
}

}  // namespace

Value* emitApproximation(Emitter& emitter, Opcode opcode, Value* real) {
  namespace approximate = emulator::approximate;
  if (!emitter.features.hasFusedMultiplyAdd || !real->getType()->getScalarType()->isFloatTy())
    return nullptr;
  const Emitted x{emitter, real};
  switch (opcode) {
  case Opcode::Ex2: return approximate::exp2(x).value;
  case Opcode::Lg2: return approximate::log2(x).value;
  case Opcode::Sin: return approximate::sin(x).value;
  case Opcode::Cos: return approximate::cos(x).value;
  case Opcode::Tanh: return approximate::tanh(x).value;
  default: return nullptr;
  }
}

Value* emitFmaToOdd(Emitter& emitter, Value* a, Value* b, Value* c) {
  if (!emitter.features.hasFusedMultiplyAdd) return nullptr;
  if (emitter.features.hasAvx512 && a->getType()->isVectorTy() &&
      emitter.lanes % kLanesOfDirectedFma == 0)
    return emitPlaceholderForFmaToOdd(emitter, {a, b, c});
  return emulator::approximate::fmaToOdd<Emitted>({emitter, a}, {emitter, b}, {emitter, c}).value;
}

}  // namespace ocelot::translator
