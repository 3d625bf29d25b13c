#include "translator/emit/hardware_gather.h"

namespace ocelot::translator {
namespace {

using llvm::Value;

constexpr unsigned kWordBytes = 4;

/// x86 takes 32-bit indices to be signed.
IndexedAccess withSignedIndices(Emitter& e, IndexedAccess access) {
  if (!access.areIndicesSigned && access.indices->getType()->getScalarSizeInBits() == 32) {
    access.indices = e.CreateXor(access.indices, uint64_t{1} << 31);
    access.base = e.offsetBy(access.base, int64_t(access.scale << 31));
    access.areIndicesSigned = true;
  }
  return access;
}

Value* pointersOf(Emitter& e, const IndexedAccess& access) {
  // LLVM takes any offset from a null pointer for invalid.
  if (llvm::isa<llvm::Constant>(access.base))
    return e.CreateIntToPtr(
        e.CreateAdd(e.CreateVectorSplat(e.lanes, e.CreatePtrToInt(access.base, e.getInt64Ty())),
                    e.CreateMul(e.CreateSExt(access.indices, e.vectorType(64)),
                                llvm::ConstantInt::get(e.vectorType(64), access.scale))),
        llvm::FixedVectorType::get(e.getPtrTy(), e.lanes));
  return e.CreateGEP(llvm::ArrayType::get(e.getInt8Ty(), access.scale), access.base,
                     access.indices);
}

Value* gather(Emitter& e, const IndexedAccess& access) {
  llvm::Type* type = e.vectorType(access.elementBits);
  return e.CreateMaskedGather(type, pointersOf(e, access), llvm::Align(1), e.activeLanes(),
                              llvm::Constant::getNullValue(type));
}

Value* gatherFromWords(Emitter& e, const IndexedAccess& access) {
  const unsigned bytes = access.elementBits / 8;
  llvm::Type* indexType = access.indices->getType();
  const auto splat = [&](Value* scalar) {
    return e.CreateVectorSplat(e.lanes, e.CreateTrunc(scalar, indexType->getScalarType()));
  };
  // How many bytes of its word come before each lane's element.
  Value* skipped =
      e.CreateAnd(e.CreateAdd(splat(e.CreatePtrToInt(access.base, e.getInt64Ty())),
                              e.CreateMul(access.indices, splat(e.getInt64(access.scale)))),
                  kWordBytes - bytes);
  IndexedAccess words = access;
  words.elementBits = 8 * kWordBytes;
  if (access.scale <= bytes) {
    words.indices = e.CreateSub(access.indices, e.CreateLShr(skipped, access.scale - 1));
  } else {
    words.indices = e.CreateSub(e.CreateMul(e.CreateSExt(access.indices, e.vectorType(64)),
                                            llvm::ConstantInt::get(e.vectorType(64), access.scale)),
                                e.CreateZExt(skipped, e.vectorType(64)));
    words.scale = 1;
  }
  return e.CreateTrunc(
      e.CreateLShr(gather(e, words), e.CreateShl(e.CreateTrunc(skipped, e.vectorType(32)), 3)),
      e.vectorType(access.elementBits));
}

}  // namespace

Value* emitHardwareGather(Emitter& e, const IndexedAccess& access) {
  if (!e.features.hasFastGather || access.count != 1 || access.update) return nullptr;
  const IndexedAccess normal = withSignedIndices(e, access);
  return access.elementBits < 8 * kWordBytes ? gatherFromWords(e, normal) : gather(e, normal);
}

}  // namespace ocelot::translator
