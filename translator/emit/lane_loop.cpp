#include "translator/emit/lane_loop.h"

#include <fmt/core.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "translator/emit/hardware_gather.h"
#include "translator/emit/indivisible.h"
#include "translator/emit/packets.h"

namespace ocelot::translator {
namespace {

using llvm::BasicBlock;
using llvm::Value;

constexpr unsigned kChunkLanes = Pattern::kShortestGroup;
/// For narrower packets, loading each on its own and joining them would take longer than the stall
/// that `loadInPieces` avoids.
constexpr unsigned kMinPacketBitsLoadedSingly = 128;

/// Builds the helper `void (base, indices, mask, data)`, where `data` holds one lane's packet after
/// another.
class LoopBuilder : llvm::IRBuilder<> {
 public:
  LoopBuilder(llvm::Function& function, const IndexedAccess& access, bool isStore)
      : IRBuilder(BasicBlock::Create(function.getContext(), "entry", &function)),
        function_(function),
        access_(access),
        isStore_(isStore),
        indexType_(access.indices->getType()->getScalarType()),
        elementType_(getIntNTy(access.elementBits)),
        packetType_(access.count == 1 ? elementType_
                                      : llvm::FixedVectorType::get(elementType_, access.count)),
        lanes_(lengthOf(access.indices)) {}

  // A loop over the active lanes mispredicts its end, so chunks come first where they can.
  void build() {
    BasicBlock* eachLane = newBlock("lanes");
    if (!access_.isIndivisible) {
      BasicBlock* chunks = newBlock("chunks");
      CreateCondBr(
          CreateICmpUGT(CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, mask()), getInt32(kFewLanes)),
          chunks, eachLane);
      SetInsertPoint(chunks);
      loopOverChunks();
    } else {
      CreateBr(eachLane);
    }
    SetInsertPoint(eachLane);
    loopOverLanes(mask(), done_);
    SetInsertPoint(done_);
    CreateRetVoid();
  }

 private:
  BasicBlock* newBlock(const char* name) { return BasicBlock::Create(Context, name, &function_); }
  Value* mask() const { return function_.getArg(2); }
  Value* firstOf(Value* lanes) {
    return CreateZExt(CreateBinaryIntrinsic(llvm::Intrinsic::cttz, lanes, getTrue()), getInt64Ty());
  }
  Value* indexAddress(Value* lane) { return CreateGEP(indexType_, function_.getArg(1), lane); }
  Value* packetAddress(Value* lane) {
    return CreateGEP(llvm::ArrayType::get(elementType_, access_.count), function_.getArg(3), lane);
  }
  Value* addressOf(Value* lane) {
    return access_.addressFor(*this, function_.getArg(0),
                              CreateLoad(indexType_, indexAddress(lane), true));
  }

  void loopOverLanes(Value* lanes, BasicBlock* after) {
    BasicBlock* before = GetInsertBlock();
    BasicBlock* loop = newBlock("lane");
    CreateBr(loop);
    SetInsertPoint(loop);
    llvm::PHINode* remaining = CreatePHI(getInt32Ty(), 2);
    accessLane(firstOf(remaining));
    Value* rest = CreateAnd(remaining, CreateSub(remaining, getInt32(1)));
    remaining->addIncoming(lanes, before);
    remaining->addIncoming(rest, loop);
    CreateCondBr(CreateIsNull(rest), after, loop);
  }

  void loopOverChunks() {
    BasicBlock* before = GetInsertBlock();
    BasicBlock* loop = newBlock("chunk");
    BasicBlock* full = newBlock("full");
    BasicBlock* partial = newBlock("partial");
    BasicBlock* next = newBlock("next");
    CreateBr(loop);
    SetInsertPoint(loop);
    llvm::PHINode* first = CreatePHI(getInt64Ty(), 2);
    Value* shift = CreateTrunc(first, getInt32Ty());
    Value* active = CreateAnd(CreateLShr(mask(), shift), lowBits(kChunkLanes));
    llvm::SwitchInst* choice = CreateSwitch(active, partial);
    choice->addCase(getInt32(lowBits(kChunkLanes)), full);
    choice->addCase(getInt32(0), next);
    SetInsertPoint(partial);
    if (isStore_) {
      loopOverLanes(CreateShl(active, shift), next);
    } else {
      borrowActiveIndex(first, active);
      CreateBr(full);
    }
    SetInsertPoint(full);
    if (!access_.update && access_.count == 1 && access_.canBeConsecutive())
      tryConsecutive(first, next);
    accessScatteredChunk(first);
    CreateBr(next);

    SetInsertPoint(next);
    Value* following = CreateAdd(first, getInt64(kChunkLanes));
    first->addIncoming(getInt64(0), before);
    first->addIncoming(following, next);
    CreateCondBr(CreateICmpEQ(following, getInt64(lanes_)), done_, loop);
  }

  // Being volatile keeps LLVM from turning a blend into a masked store, which is slow on AMD's
  // cores and which no load is forwarded from.
  Value* indicesOfChunk(Value* first) {
    return CreateLoad(llvm::FixedVectorType::get(indexType_, kChunkLanes), indexAddress(first),
                      true);
  }

  /// Gives a chunk's inactive lanes the index of an active one, which is safe to load from.
  void borrowActiveIndex(Value* first, Value* active) {
    Value* safe = CreateLoad(indexType_, indexAddress(CreateAdd(first, firstOf(active))));
    CreateStore(CreateSelect(expandMaskBits(*this, active, kChunkLanes), indicesOfChunk(first),
                             CreateVectorSplat(kChunkLanes, safe)),
                indexAddress(first));
  }

  void tryConsecutive(Value* first, BasicBlock* next) {
    BasicBlock* consecutive = newBlock("consecutive");
    BasicBlock* scattered = newBlock("scattered");
    CreateCondBr(access_.areConsecutive(*this, indicesOfChunk(first)), consecutive, scattered);
    SetInsertPoint(consecutive);
    Value* from = addressOf(first);
    Value* to = packetAddress(first);
    if (isStore_) std::swap(from, to);
    CreateAlignedStore(CreateAlignedLoad(llvm::FixedVectorType::get(elementType_, kChunkLanes),
                                         from, llvm::Align(1)),
                       to, llvm::Align(1));
    CreateBr(next);
    SetInsertPoint(scattered);
  }

  void accessScatteredChunk(Value* first) {
    const bool collects = !isStore_ && access_.count == 1;
    Value* loaded = llvm::PoisonValue::get(llvm::FixedVectorType::get(elementType_, kChunkLanes));
    for (unsigned offset = 0; offset < kChunkLanes; ++offset) {
      Value* lane = CreateAdd(first, getInt64(offset));
      if (collects) {
        loaded = CreateInsertElement(
            loaded, CreateAlignedLoad(elementType_, addressOf(lane), llvm::Align(1)), offset);
      } else {
        accessLane(lane);
      }
    }
    if (collects) CreateStore(loaded, packetAddress(first), true);  // Volatile, to stay one store
  }

  /// Writes one loaded element by rewriting its whole chunk, since the caller's vector load would
  /// stall on a narrower store.
  void blendIntoChunk(Value* lane, Value* element) {
    Value* chunk = packetAddress(CreateAnd(lane, ~uint64_t{kChunkLanes - 1}));
    Value* position =
        CreateVectorSplat(kChunkLanes, CreateAnd(CreateTrunc(lane, getInt32Ty()), kChunkLanes - 1));
    Value* elements = CreateVectorSplat(kChunkLanes, element);
    CreateStore(CreateSelect(CreateICmpEQ(position, CreateStepVector(position->getType())),
                             elements, CreateLoad(elements->getType(), chunk, true)),
                chunk);
  }

  void updateLane(Value* lane, Value* address, llvm::AtomicRMWInst::BinOp update) {
    llvm::Type* type = elementType_;
    if (llvm::AtomicRMWInst::isFPOperation(update))
      type = access_.elementBits == 32 ? getFloatTy() : getDoubleTy();
    Value* old = CreateAlignedLoad(type, address, llvm::Align(1));
    Value* operand = llvm::ConstantInt::get(elementType_, access_.constantOperand.value_or(0));
    if (!access_.constantOperand) operand = CreateLoad(type, packetAddress(lane));
    CreateAlignedStore(llvm::buildAtomicRMWValue(update, *this, old, operand), address,
                       llvm::Align(1));
    if (access_.returnsOldValues) CreateStore(old, packetAddress(lane));
  }

  // Being volatile keeps a lane's elements in one instruction, which is enough on x86.
  Value* loadPacket(Value* address) {
    if (access_.isIndivisible) return loadIndivisibly(*this, packetType_, address);
    return CreateAlignedLoad(packetType_, address, llvm::Align(1), true);
  }

  void storePacket(Value* packet, Value* address) {
    if (access_.isIndivisible) return storeIndivisibly(*this, packet, address);
    CreateAlignedStore(packet, address, llvm::Align(1), true);
  }

  void accessLane(Value* lane) {
    Value* address = addressOf(lane);
    if (access_.update) return updateLane(lane, address, *access_.update);
    if (isStore_)
      return storePacket(CreateAlignedLoad(packetType_, packetAddress(lane), llvm::Align(1)),
                         address);
    if (access_.count == 1) return blendIntoChunk(lane, loadPacket(address));
    CreateAlignedStore(loadPacket(address), packetAddress(lane), llvm::Align(1));
  }

  llvm::Function& function_;
  const IndexedAccess& access_;
  bool isStore_;
  llvm::Type* indexType_;
  llvm::Type* elementType_;
  llvm::Type* packetType_;
  unsigned lanes_;
  BasicBlock* done_ = newBlock("done");
};

std::string helperNameOf(const IndexedAccess& access, bool isStore) {
  const llvm::StringRef plain = isStore ? "scatter" : "gather";
  return fmt::format(
      "{}.{}xb{}.{}{}.by{}{}{}{}",
      (access.update ? llvm::AtomicRMWInst::getOperationName(*access.update) : plain).str(),
      access.count, access.elementBits, access.areIndicesSigned ? 's' : 'u',
      access.indices->getType()->getScalarSizeInBits(), access.scale,
      access.isIndivisible ? ".atomic" : "",
      access.constantOperand ? fmt::format(".with{}", *access.constantOperand) : "",
      access.returnsOldValues ? "" : ".void");
}

/// Reads the helper's result in the pieces in which it was written, so that store forwarding works.
/// A wider load would wait for every earlier store, including any that miss the cache.
Value* loadInPieces(Emitter& emitter, const IndexedAccess& access) {
  unsigned length = access.count == 1 ? kChunkLanes : access.count;
  if (access.update ||
      (access.count > 1 && length * access.elementBits < kMinPacketBitsLoadedSingly))
    length = emitter.lanes * access.count;
  ValueList pieces;
  for (unsigned first = 0; first < emitter.lanes * access.count; first += length) {
    llvm::LoadInst* piece =
        emitter.load(llvm::FixedVectorType::get(emitter.getIntNTy(access.elementBits), length),
                     emitter.offsetBy(emitter.buffer(1), first * access.elementBits / 8),
                     Emitter::Memory::State);
    piece->setVolatile(!access.update);
    pieces.push_back(piece);
  }
  return emitter.concatenate(pieces);
}

Value* callLaneLoop(Emitter& emitter, const IndexedAccess& access, Value* stored) {
  emitter.store(access.indices, emitter.buffer(0), Emitter::Memory::State);
  if (stored != nullptr && !access.constantOperand)
    emitter.store(stored, emitter.buffer(1), Emitter::Memory::State);
  emitter.callHelper(
      helperNameOf(access, stored != nullptr),
      {access.base, emitter.buffer(0), emitter.mask, emitter.buffer(1)},
      [&](llvm::Function& function) { LoopBuilder(function, access, stored != nullptr).build(); });
  const bool hasResult = access.update ? access.returnsOldValues : stored == nullptr;
  return hasResult ? loadInPieces(emitter, access) : nullptr;
}

}  // namespace

Value* IndexedAccess::addressFor(llvm::IRBuilder<>& builder, Value* start, Value* index) const {
  return builder.CreatePtrAdd(
      start, builder.CreateMul(builder.CreateIntCast(index, builder.getInt64Ty(), areIndicesSigned),
                               builder.getInt64(scale)));
}

Value* IndexedAccess::integerAddressFor(llvm::IRBuilder<>& builder, Value* index) const {
  llvm::Type* wide = index->getType()->getWithNewBitWidth(64);
  Value* start = builder.CreatePtrToInt(base, builder.getInt64Ty());
  if (wide->isVectorTy()) start = builder.CreateVectorSplat(lengthOf(index), start);
  return builder.CreateAdd(start,
                           builder.CreateMul(builder.CreateIntCast(index, wide, areIndicesSigned),
                                             llvm::ConstantInt::get(wide, scale)));
}

Value* IndexedAccess::areConsecutive(llvm::IRBuilder<>& builder, Value* vector) const {
  llvm::Type* type = vector->getType()->getScalarType();
  llvm::SmallVector<llvm::Constant*, kWarpSize> steps;
  for (uint64_t lane = 0; lane < lengthOf(vector); ++lane)
    steps.push_back(llvm::ConstantInt::get(type, lane * (elementBits / 8 * count / scale)));
  Value* first = builder.CreateExtractElement(vector, uint64_t{0});
  Value* matches = builder.CreateAndReduce(
      builder.CreateICmpEQ(builder.CreateSub(vector, llvm::ConstantVector::get(steps)),
                           builder.CreateVectorSplat(lengthOf(vector), first)));
  Value* cannotWrap = builder.CreateICmpULT(
      first, llvm::ConstantInt::get(type, uint64_t{1} << (type->getScalarSizeInBits() - 2)));
  return builder.CreateAnd(matches, cannotWrap);
}

Value* emitLaneLoop(Emitter& emitter, const IndexedAccess& access, Value* stored) {
  // The helper collects single elements in a vector register, but copies packets one by one.
  if (const unsigned packetBits = access.count * access.elementBits;
      stored == nullptr && !access.update && !access.isIndivisible && access.count > 1 &&
      packetBits <= 64 && std::has_single_bit(packetBits)) {
    IndexedAccess whole = access;
    whole.elementBits = packetBits;
    whole.count = 1;
    return emitter.CreateBitCast(emitLaneLoop(emitter, whole, nullptr),
                                 llvm::FixedVectorType::get(emitter.getIntNTy(access.elementBits),
                                                            emitter.lanes * access.count));
  }
  const auto byHelper = [&] { return callLaneLoop(emitter, access, stored); };
  return stored == nullptr && suitsHardwareGather(emitter, access)
             ? emitHardwareGather(emitter, access, byHelper)
             : byHelper();
}

}  // namespace ocelot::translator
