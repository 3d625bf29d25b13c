#include "translator/emit/cache_control.h"

#include "emulator/register_layout.h"
#include "translator/emit/region_state.h"

namespace ocelot::translator {
namespace {

using emulator::kCacheLine;
using llvm::Value;
using Memory = Emitter::Memory;

void emitPrefetch(Emitter& e, const PendingPrefetch& access, unsigned column, Value* stepsAhead) {
  Value* lastAddress =
      e.CreateGEP(llvm::ArrayType::get(e.getInt64Ty(), kHistorySize),
                  e.statePointer(offsetof(RegionState, history)),
                  {e.CreateAnd(e.slice, kHistorySize - 1), e.getInt32(column % kHistorySize)});
  Value* address = e.CreatePtrToInt(access.front().start, e.getInt64Ty());
  Value* step = e.CreateSub(address, e.load(e.getInt64Ty(), lastAddress, Memory::State));
  e.store(address, lastAddress, Memory::State);
  // The other thread blocks' turns give an interleaved one's prefetch time enough.
  Value* distance = e.plan.interleavesThreadBlocks() ? step : e.CreateMul(step, stepsAhead);
  for (const auto& [start, size] : access)
    for (size_t line = 0; line < size; line += kCacheLine)
      // The arguments ask for a read of data into the second-level cache, which can have far more
      // misses outstanding than the first.
      e.CreateIntrinsic(llvm::Intrinsic::prefetch, {e.getPtrTy()},
                        {e.offsetBy(e.CreatePtrAdd(start, distance), int64_t(line)), e.getInt32(0),
                         e.getInt32(2), e.getInt32(1)});
}

}  // namespace

void emitPrefetches(Emitter& e, llvm::ArrayRef<PendingPrefetch> accesses) {
  if (accesses.empty()) return;
  Value* stepsAhead = e.stateWord(offsetof(RegionState, stepsAhead));
  llvm::BasicBlock* prefetch = e.newBlock("prefetch");
  llvm::BasicBlock* after = e.newBlock("prefetched");
  e.CreateCondBr(e.CreateIsNotNull(stepsAhead), prefetch, after);
  e.SetInsertPoint(prefetch);
  for (const PendingPrefetch& access : accesses)
    emitPrefetch(e, access, e.nextHistoryColumn++, stepsAhead);
  e.CreateBr(after);
  e.SetInsertPoint(after);
}

bool emitStreamableStore(Emitter& e, Value* value, Value* pointer,
                         llvm::function_ref<void()> storePlainly) {
  if (e.features.isAarch64 || !e.plan.isSmall() || e.mask != e.allLanes() ||
      value->getType()->getPrimitiveSizeInBits() % (8 * kCacheLine) != 0)
    return false;
  const auto plainly = [&] {
    storePlainly();
    return nullptr;
  };
  const auto streaming = [&] {
    llvm::StoreInst* store = e.store(value, pointer, Memory::Global);
    store->setAlignment(llvm::Align(kCacheLine));
    store->setMetadata(
        llvm::LLVMContext::MD_nontemporal,
        llvm::MDNode::get(e.getContext(), llvm::ConstantAsMetadata::get(e.getInt32(1))));
    store->setVolatile(true);  // LLVM would otherwise merge the two stores
    return nullptr;
  };
  Value* bits = e.CreateAnd(e.CreatePtrToInt(pointer, e.getInt64Ty()),
                            e.stateWord(offsetof(RegionState, plainStoreBits)));
  e.emitEither(e.CreateIsNotNull(bits), plainly, streaming);
  return true;
}

}  // namespace ocelot::translator
