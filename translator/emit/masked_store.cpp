#include "translator/emit/masked_store.h"

#include <fmt/core.h>

#include <numeric>

namespace ocelot::translator {
namespace {

using llvm::BasicBlock;
using llvm::Value;

/// Builds `void (pointer, mask, packets)`.
void buildMaskedStore(llvm::Function& function, unsigned laneCount, unsigned packetSize) {
  const auto newBlock = [&](const char* name) {
    return BasicBlock::Create(function.getContext(), name, &function);
  };
  BasicBlock* entry = newBlock("entry");
  BasicBlock* loop = newBlock("chunk");
  BasicBlock* full = newBlock("full");
  BasicBlock* partial = newBlock("partial");
  BasicBlock* next = newBlock("next");
  BasicBlock* done = newBlock("done");
  llvm::IRBuilder<> b(entry);
  b.CreateBr(loop);

  const unsigned chunkLanes = std::min(laneCount, Pattern::kShortestGroup);
  const unsigned wordSize = std::gcd(packetSize, 4U);
  const unsigned wordsInPacket = packetSize / wordSize;
  b.SetInsertPoint(loop);
  llvm::PHINode* first = b.CreatePHI(b.getInt32Ty(), 2);
  Value* offset = b.CreateZExt(b.CreateMul(first, b.getInt32(packetSize)), b.getInt64Ty());
  Value* words = b.CreateAlignedLoad(
      llvm::FixedVectorType::get(b.getIntNTy(8 * wordSize), chunkLanes * wordsInPacket),
      b.CreatePtrAdd(function.getArg(2), offset), llvm::Align(1));
  Value* target = b.CreatePtrAdd(function.getArg(0), offset);
  Value* active = b.CreateAnd(b.CreateLShr(function.getArg(1), first), lowBits(chunkLanes));
  llvm::SwitchInst* choice = b.CreateSwitch(active, partial);
  choice->addCase(b.getInt32(0), next);
  choice->addCase(b.getInt32(uint32_t(lowBits(chunkLanes))), full);

  b.SetInsertPoint(full);
  b.CreateAlignedStore(words, target, llvm::Align(1));
  b.CreateBr(next);
  b.SetInsertPoint(partial);
  b.CreateMaskedStore(words, target, llvm::Align(1),
                      expandMaskBits(b, active, chunkLanes, wordsInPacket));
  b.CreateBr(next);

  b.SetInsertPoint(next);
  Value* following = b.CreateAdd(first, b.getInt32(chunkLanes));
  first->addIncoming(b.getInt32(0), entry);
  first->addIncoming(following, next);
  b.CreateCondBr(b.CreateICmpEQ(following, b.getInt32(laneCount)), done, loop);
  b.SetInsertPoint(done);
  b.CreateRetVoid();
}

}  // namespace

void emitMaskedStore(Emitter& e, Value* packets, unsigned laneCount, Value* pointer, Value* mask) {
  const auto packetSize = unsigned(packets->getType()->getPrimitiveSizeInBits() / 8 / laneCount);
  e.store(packets, e.buffer(1), Emitter::Memory::State);
  e.callHelper(
      fmt::format("store.{}xb{}", laneCount, packetSize), {pointer, mask, e.buffer(1)},
      [&](llvm::Function& function) { buildMaskedStore(function, laneCount, packetSize); });
}

}  // namespace ocelot::translator
