#include "translator/emit/hardware_gather.h"

namespace ocelot::translator {
namespace {

using llvm::Value;

constexpr unsigned kWordBytes = 4;

bool hasNarrowIndices(const IndexedAccess& access) {
  return access.indices->getType()->getScalarSizeInBits() == 32;
}

/// The instruction has a base, signed indices, and a scale of 1, 2, 4 or 8.
Value* pointersOf(Emitter& e, const IndexedAccess& access) {
  if (llvm::isa<llvm::Constant>(access.base) || access.scale > 8 ||
      !std::has_single_bit(access.scale))
    return e.CreateIntToPtr(access.integerAddressFor(e, access.indices),
                            llvm::FixedVectorType::get(e.getPtrTy(), e.lanes));
  llvm::Type* step = llvm::ArrayType::get(e.getInt8Ty(), access.scale);
  if (access.areIndicesSigned || !hasNarrowIndices(access))
    return e.CreateGEP(step, access.base, access.indices);
  constexpr uint64_t kBias = uint64_t{1} << 31;
  return e.CreateGEP(step, e.offsetBy(access.base, int64_t(access.scale * kBias)),
                     e.CreateXor(access.indices, kBias));
}

Value* gather(Emitter& e, const IndexedAccess& access) {
  llvm::Type* type = e.vectorType(access.elementBits);
  return e.CreateMaskedGather(type, pointersOf(e, access), llvm::Align(1), e.activeLanes(),
                              llvm::Constant::getNullValue(type));
}

/// The aligned words in which the elements of an access start.
struct Words {
  IndexedAccess access;
  Value* skippedBytes;  ///< Those of each word that come before the element
};

Words wordsOf(Emitter& e, const IndexedAccess& access) {
  if (!hasNarrowIndices(access) || (access.scale != 1 && access.scale != 2 && access.scale != 4)) {
    Value* addresses = access.integerAddressFor(e, access.indices);
    return {{.base = llvm::ConstantPointerNull::get(e.getPtrTy()),
             .indices = e.CreateAnd(addresses, ~uint64_t{kWordBytes - 1}),
             .elementBits = 8 * kWordBytes},
            e.CreateAnd(e.CreateTrunc(addresses, e.vectorType(32)), kWordBytes - 1)};
  }
  // Dividing an index before anything is added to it keeps it from wrapping around.
  const uint64_t indicesPerWord = kWordBytes / access.scale;
  const int shift = std::countr_zero(indicesPerWord);
  Value* skippedAtBase = e.CreateAnd(e.CreatePtrToInt(access.base, e.getInt64Ty()), kWordBytes - 1);
  Value* bytes = e.CreateAdd(
      e.CreateShl(e.CreateAnd(access.indices, indicesPerWord - 1), std::countr_zero(access.scale)),
      e.CreateVectorSplat(e.lanes, e.CreateTrunc(skippedAtBase, e.getInt32Ty())));
  Value* whole = access.areIndicesSigned ? e.CreateAShr(access.indices, shift)
                                         : e.CreateLShr(access.indices, shift);
  return {{.base = e.CreatePtrAdd(access.base, e.CreateNeg(skippedAtBase)),
           .indices = e.CreateAdd(whole, e.CreateLShr(bytes, std::countr_zero(kWordBytes))),
           .areIndicesSigned = access.areIndicesSigned || shift != 0,
           .scale = kWordBytes,
           .elementBits = 8 * kWordBytes},
          e.CreateAnd(bytes, kWordBytes - 1)};
}

}  // namespace

bool suitsHardwareGather(const Emitter& e, const IndexedAccess& load) {
  return e.features.hasFastGather && load.count == 1 && !load.isVolatile;
}

Value* emitHardwareGather(Emitter& e, const IndexedAccess& load,
                          llvm::function_ref<Value*()> otherwise) {
  if (load.elementBits >= 8 * kWordBytes) return gather(e, load);
  const Words words = wordsOf(e, load);
  const auto fromWords = [&] {
    return e.CreateTrunc(e.CreateLShr(gather(e, words.access), e.CreateShl(words.skippedBytes, 3)),
                         e.vectorType(load.elementBits));
  };
  if (load.elementBits == 8) return fromWords();
  Value* straddling = e.toMask(
      e.CreateICmpEQ(words.skippedBytes, llvm::ConstantInt::get(e.vectorType(32), kWordBytes - 1)));
  return e.emitEither(e.CreateIsNull(e.CreateAnd(straddling, e.mask)), fromWords, otherwise);
}

}  // namespace ocelot::translator
