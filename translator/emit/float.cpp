// Inline forms of single- and double-precision arithmetic that rounds to nearest, and of
// conversions.

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/PatternMatch.h>

#include <cmath>

#include "ocelot/analysis/subnormals.h"
#include "translator/emit/operations.h"

namespace ocelot::translator {
namespace {

using llvm::Value;
namespace Intrinsic = llvm::Intrinsic;

bool isSingleOrDouble(Type type) { return type == Type::F32 || type == Type::F64; }

bool isArithmetic(const Operation& operation) {
  constexpr std::array kOpcodes{Opcode::Add, Opcode::Sub, Opcode::Mul,
                                Opcode::Fma, Opcode::Div, Opcode::Sqrt};
  return llvm::is_contained(kOpcodes, operation.opcode()) && operation.type() == Type::F32;
}

llvm::CmpInst::Predicate predicateFor(Modifier comparison) {
  using enum llvm::CmpInst::Predicate;
  switch (comparison) {
  case Modifier::Eq: return FCMP_OEQ;
  case Modifier::Ne: return FCMP_ONE;
  case Modifier::Lt: return FCMP_OLT;
  case Modifier::Le: return FCMP_OLE;
  case Modifier::Gt: return FCMP_OGT;
  case Modifier::Ge: return FCMP_OGE;
  case Modifier::Equ: return FCMP_UEQ;
  case Modifier::Neu: return FCMP_UNE;
  case Modifier::Ltu: return FCMP_ULT;
  case Modifier::Leu: return FCMP_ULE;
  case Modifier::Gtu: return FCMP_UGT;
  case Modifier::Geu: return FCMP_UGE;
  case Modifier::Num: return FCMP_ORD;
  default: return FCMP_UNO;
  }
}

class FloatEmitter {
 public:
  FloatEmitter(Emitter& emitter, const Operation& operation, const Sources<Value*>& sources)
      : e_(emitter), operation_(operation), s_(sources) {}

  Value* emit() {
    using enum Modifier;
    if (operation_.has(Noftz)) return nullptr;
    if (roundsDownNearAddend()) return multiplyAddRoundingDown();
    if (operation_.mnemonic.hasAny({Rz, Rm, Rp, Rna, Satfinite, KeepNan})) return nullptr;
    Value* result = nullptr;
    if (operation_.opcode() == Opcode::Cvt) {
      result = convert();
    } else if (isSingleOrDouble(operation_.type())) {
      result = compute();
    }
    return result == nullptr ? nullptr : asBits(result);
  }

 private:
  llvm::Type* typeFor(Type type) const {
    llvm::Type* scalar = e_.getIntNTy(bitsOf(type));
    if (type == Type::F16) scalar = e_.getHalfTy();
    if (type == Type::F32) scalar = e_.getFloatTy();
    if (type == Type::F64) scalar = e_.getDoubleTy();
    return s_.all().front()->getType()->getWithNewType(scalar);
  }
  Value* asBits(Value* value) {
    return e_.CreateBitCast(value, value->getType()->getWithNewType(
                                       e_.getIntNTy(value->getType()->getScalarSizeInBits())));
  }
  Value* asFloat(Value* source) {
    return e_.CreateBitCast(source, typeFor(operation_.mnemonic.types().back()));
  }
  Value* floatAt(size_t index) {
    Value* value = asFloat(s_.all()[index]);
    return hidesSource(index) ? e_.CreateArithmeticFence(value, value->getType()) : value;
  }
  Value* floatA() { return floatAt(0); }
  Value* floatB() { return floatAt(1); }
  Value* floatC() { return floatAt(2); }
  static Value* constantLike(Value* model, double value) {
    return llvm::ConstantFP::get(model->getType(), value);
  }

  Value* compute() {
    switch (operation_.opcode()) {
    case Opcode::Add: return e_.CreateFAdd(floatA(), floatB());
    case Opcode::Sub: return e_.CreateFSub(floatA(), floatB());
    case Opcode::Mul: return e_.CreateFMul(floatA(), floatB());
    case Opcode::Div: return e_.CreateFDiv(floatA(), floatB());
    case Opcode::Fma:
      if (!e_.features.hasFusedMultiplyAdd) return nullptr;
      return e_.CreateIntrinsic(Intrinsic::fma, {floatA()->getType()},
                                {floatA(), floatB(), floatC()});
    case Opcode::FmaToOdd: return emitFmaToOdd(e_, floatA(), floatB(), floatC());
    case Opcode::Sqrt: return e_.CreateUnaryIntrinsic(Intrinsic::sqrt, floatA());
    case Opcode::Abs: return e_.CreateUnaryIntrinsic(Intrinsic::fabs, floatA());
    case Opcode::Neg: return e_.CreateFNeg(floatA());
    case Opcode::Copysign: return e_.CreateBinaryIntrinsic(Intrinsic::copysign, floatB(), floatA());
    case Opcode::Min:
    case Opcode::Max: return minOrMax(operation_.opcode() == Opcode::Max);
    case Opcode::Setp:
      return e_.CreateFCmp(predicateFor(operation_.mnemonic.comparison()), floatA(), floatB());
    case Opcode::Saturate: return clampToUnit(quieted(floatA()));
    case Opcode::Flush: return flush();
    default: return emitApproximation(e_, operation_.opcode(), floatA());
    }
  }

  /// Whether LLVM must not see what a source is, because the CPU reads subnormals as zero. LLVM
  /// folds constants without regard to that, also those that a choice or a copy hands on. And it
  /// makes `minps` of a comparison and a choice, which would read the chosen value as zero too.
  bool hidesSource(size_t index) const {
    const bool compares = operation_.opcode() == Opcode::Setp;
    if (!e_.plan.kernel().readsSubnormalsAsZero || (!compares && !isArithmetic(operation_)))
      return false;
    const kernel::Value& source = operation_.sources[index];
    if (source.isConstant)
      return analysis::isSubnormalConstant(source) ||
             std::ranges::all_of(operation_.sources, &kernel::Value::isConstant);
    const Operation* definition = e_.plan.dependence().uniqueDefinitionOf(source);
    if (compares || definition == nullptr) return true;
    // LLVM can forward a store to a load of local memory.
    if (definition->opcode() == Opcode::Ld) return definition->space == ptx::Space::Local;
    return !isArithmetic(*definition);
  }

  /// Whether this is `fma.rm` of a small product and a positive constant, with which the maths
  /// library splits the argument of `exp`.
  bool roundsDownNearAddend() const {
    if (operation_.opcode() != Opcode::Fma || operation_.type() != Type::F32 ||
        !operation_.has(Modifier::Rm) || !e_.features.hasFusedMultiplyAdd)
      return false;
    const auto skipFlushes = [&](kernel::Value& value) {
      const Operation* definition = e_.plan.dependence().uniqueDefinitionOf(value);
      while (definition != nullptr && definition->opcode() == Opcode::Flush)
        definition = e_.plan.dependence().uniqueDefinitionOf(value = definition->a());
      return definition;
    };
    const auto normalConstant = [&](kernel::Value value) {
      skipFlushes(value);
      const auto number = std::bit_cast<float>(uint32_t(value.payload));
      return value.isConstant && std::isnormal(number) ? number : NAN;
    };
    kernel::Value first = operation_.a();
    const Operation* definition = skipFlushes(first);
    const float addend = normalConstant(operation_.c());
    return definition != nullptr && definition->opcode() == Opcode::Saturate &&
           definition->type() == Type::F32 &&
           std::fabs(normalConstant(operation_.b())) < addend / 2 && addend < 0x1p127F;
  }

  /// Rounds to nearest, and steps down by one unit if that rounded up. The sum is within a factor
  /// of two of the addend, so their difference is exact, and a second `fma` gives the rounding
  /// error's sign.
  Value* multiplyAddRoundingDown() {
    const auto withProduct = [&](Value* addend) {
      return e_.CreateIntrinsic(Intrinsic::fma, {addend->getType()}, {floatA(), floatB(), addend});
    };
    Value* nearest = withProduct(floatC());
    Value* error = withProduct(e_.CreateFSub(floatC(), nearest));
    return e_.CreateSub(asBits(nearest), e_.CreateLShr(asBits(error), 31));
  }

  /// Makes a NaN quiet on aarch64, where LLVM turns a select between a value and a constant into
  /// `fmaxnm`. That gives the constant for a quiet NaN, but not for a signalling one.
  Value* quieted(Value* value) {
    if (!e_.features.isAarch64) return value;
#if LLVM_VERSION_MAJOR >= 20
    return e_.CreateUnaryIntrinsic(Intrinsic::canonicalize, value);
#else
    // It has no aarch64 instruction for that. The fence keeps the addition from being folded.
    Value* zero = llvm::ConstantFP::getNegativeZero(value->getType());
    return e_.CreateFAdd(value, e_.CreateArithmeticFence(zero, value->getType()));
#endif
  }

  /// `min` or `max` as one comparison and select. Null unless a source is a constant, not NaN, that
  /// wins a tie, as +0 does against -0 in `max`.
  Value* minOrMaxWithConstant(bool isMax) {
    const bool isBoundFirst = llvm::isa<llvm::Constant>(s_.a());
    Value* bound = isBoundFirst ? floatA() : floatB();
    const llvm::APFloat* known = nullptr;
    if (!llvm::PatternMatch::match(bound, llvm::PatternMatch::m_APFloat(known)) || known->isNaN() ||
        (known->isZero() && known->isNegative() == isMax))
      return nullptr;
    Value* value = quieted(isBoundFirst ? floatB() : floatA());
    return e_.CreateSelect(isMax ? e_.CreateFCmpOGT(value, bound) : e_.CreateFCmpOLT(value, bound),
                           value, bound);
  }

  Value* minOrMax(bool isMax) {
    if (Value* bounded = minOrMaxWithConstant(isMax)) return bounded;
    Value* a = quieted(floatA());
    Value* b = floatB();
    Value* ifUnequal =
        asBits(e_.CreateSelect(isMax ? e_.CreateFCmpOGT(a, b) : e_.CreateFCmpOLT(a, b), a, b));
    // Equal values differ at most in the sign of a zero.
    Value* ifEqual = isMax ? e_.CreateAnd(s_.a(), s_.b()) : e_.CreateOr(s_.a(), s_.b());
    return e_.CreateSelect(e_.CreateFCmpUNO(b, b), s_.a(),
                           e_.CreateSelect(e_.CreateFCmpOEQ(a, b), ifEqual, ifUnequal));
  }

  Value* clampToUnit(Value* a) {
    Value* positive =
        e_.CreateSelect(e_.CreateFCmpOGT(a, constantLike(a, 0)), a, constantLike(a, 0));
    return e_.CreateSelect(e_.CreateFCmpOLT(positive, constantLike(a, 1)), positive,
                           constantLike(a, 1));
  }

  Value* flush() {
    Value* exponent =
        e_.CreateAnd(s_.a(), asBits(llvm::ConstantFP::getInfinity(floatA()->getType())));
    return e_.CreateSelect(e_.CreateIsNull(exponent),
                           e_.CreateAnd(s_.a(), asBits(constantLike(floatA(), -0.0))), s_.a());
  }

  /// Applies a conversion's rounding to an integral value. Null if the CPU has no instruction for
  /// it.
  Value* roundToIntegral(Value* value) {
    using enum Modifier;
    const auto mode = operation_.mnemonic.firstOf({Rni, Rzi, Rmi, Rpi});
    if (!mode || (mode == Rzi && isInteger(operation_.type()))) return value;
    if (!e_.features.hasRounding) return nullptr;
    // LLVM would round a widened half before widening it, and do that one element at a time.
    value = e_.CreateArithmeticFence(value, value->getType());
    if (mode == Rni) return e_.CreateUnaryIntrinsic(Intrinsic::roundeven, value);
    if (mode == Rzi) return e_.CreateUnaryIntrinsic(Intrinsic::trunc, value);
    return e_.CreateUnaryIntrinsic(mode == Rmi ? Intrinsic::floor : Intrinsic::ceil, value);
  }

  /// Saturates, as PTX does, where LLVM's conversion would give poison.
  Value* toInteger(Value* value) {
    const Type to = operation_.type();
    const unsigned bits = bitsOf(to);
    const unsigned magnitudeBits = isSigned(to) ? bits - 1 : bits;
    const auto constant = [&](uint64_t number) {
      return llvm::ConstantInt::get(typeFor(to), number & lowBits(bits));
    };
    const double end = std::ldexp(1.0, int(magnitudeBits));
    Value* inRange =
        isSigned(to) ? e_.CreateFPToSI(value, typeFor(to)) : e_.CreateFPToUI(value, typeFor(to));
    Value* result =
        e_.CreateSelect(e_.CreateFCmpOGT(value, constantLike(value, isSigned(to) ? -end : 0)),
                        inRange, constant(~lowBits(magnitudeBits)));
    result = e_.CreateSelect(e_.CreateFCmpOGE(value, constantLike(value, end)),
                             constant(lowBits(magnitudeBits)), result);
    const bool nanSetsTopBit = operation_.type(1) == Type::F64 || bits == 64;
    return e_.CreateSelect(e_.CreateFCmpUNO(value, value),
                           constant(nanSetsTopBit ? uint64_t{1} << (bits - 1) : 0), result);
  }

  /// Every NaN becomes the canonical one. For a vector that is chosen before narrowing, which keeps
  /// the top of a payload, since narrowing the comparison's mask too would cost more. The fences
  /// stop LLVM from folding that choice into a square root or into the conversion, for which it
  /// promises no payload.
  Value* toHalf() {
    Value* single = e_.CreateArithmeticFence(floatA(), floatA()->getType());
    Value* isNan = e_.CreateFCmpUNO(single, single);
    if (!isNan->getType()->isVectorTy())
      return e_.CreateSelect(isNan, e_.getInt16(0x7FFF),
                             asBits(e_.CreateFPTrunc(floatA(), typeFor(Type::F16))));
    Value* chosen = e_.CreateSelect(
        isNan, asFloat(llvm::ConstantInt::get(typeFor(Type::B32), 0x7FFFFFFF)), single);
    return e_.CreateFPTrunc(e_.CreateArithmeticFence(chosen, chosen->getType()),
                            typeFor(Type::F16));
  }

  Value* convert() {
    const Type to = operation_.type(0);
    const Type from = operation_.type(1);
    if (isInteger(from)) {
      if (!isSingleOrDouble(to)) return nullptr;
      return isSigned(from) ? e_.CreateSIToFP(s_.a(), typeFor(to))
                            : e_.CreateUIToFP(s_.a(), typeFor(to));
    }
    if (e_.features.hasHalfConversion && from == Type::F16 && to == Type::F32)
      return e_.CreateFPExt(floatA(), typeFor(to));
    if (e_.features.hasHalfConversion && from == Type::F32 && to == Type::F16) return toHalf();
    if (!isSingleOrDouble(from) || (isFloat(to) && !isSingleOrDouble(to))) return nullptr;
    Value* value = roundToIntegral(floatA());
    if (value == nullptr) return nullptr;
    return isInteger(to) ? toInteger(value) : e_.CreateFPCast(value, typeFor(to));
  }

  Emitter& e_;
  const Operation& operation_;
  const Sources<Value*>& s_;
};

}  // namespace

Value* emitFloat(Emitter& emitter, const Operation& operation, const Sources<Value*>& sources) {
  return FloatEmitter(emitter, operation, sources).emit();
}

}  // namespace ocelot::translator
