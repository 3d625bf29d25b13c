#include "translator/emit/slice_loop.h"

namespace ocelot::translator {
namespace {

using llvm::BasicBlock;
using llvm::Value;
using Memory = Emitter::Memory;

/// Any further stops share the last bit, and make the region return kStopsDiffer.
constexpr size_t kMaxDistinctStops = 31;

}  // namespace

llvm::FunctionType* SliceLoop::typeForOneSlice(llvm::LLVMContext& context) {
  llvm::IRBuilder<> types(context);
  llvm::Type* word = types.getInt32Ty();
  return llvm::FunctionType::get(types.getInt64Ty(),
                                 {types.getPtrTy(), word, word, types.getPtrTy()}, false);
}

void SliceLoop::setSlice(Value* slice) {
  const unsigned threads = e_.plan.threadsPerSlice();
  e_.slice = e_.plan.sliceCount() == 1 ? e_.getInt32(0)
                                       // The mask only tells LLVM the range
                                       : e_.CreateAnd(slice, kMaxBlockThreads / threads - 1);
  e_.warp = e_.CreateUDiv(e_.slice, e_.getInt32(kWarpSize / threads));
  e_.firstLane = e_.CreateAnd(e_.CreateMul(e_.slice, e_.getInt32(threads)), kWarpSize - 1);
}

Value* SliceLoop::openForOneSlice() {
  const llvm::Function& function = *e_.GetInsertBlock()->getParent();
  BasicBlock* start = e_.newBlock("slice.start");
  e_.CreateBr(start);
  e_.SetInsertPoint(finish_ = e_.newBlock("slice.finish"));
  e_.CreateRet(e_.getInt64(0));
  e_.SetInsertPoint(onFault_ = e_.newBlock("fault"));
  e_.CreateRet(e_.getInt64(kFaulted));
  e_.SetInsertPoint(start);
  setSlice(function.getArg(1));
  e_.registerFiles = function.getArg(3);
  return function.getArg(2);
}

Value* SliceLoop::open() {
  const RegionPlan& plan = e_.plan;
  if (plan.isUnrolled()) return openForOneSlice();
  llvm::Function& function = *e_.GetInsertBlock()->getParent();
  round_ = e_.newBlock("round");
  BasicBlock* header = e_.newBlock("slice");
  BasicBlock* start = e_.newBlock("slice.start");
  nextSlice_ = e_.newBlock("slice.next");
  finish_ = e_.newBlock("slice.finish");
  onFault_ = e_.newBlock("fault");
  done_ = e_.newBlock("done");
  reachedStops_ = e_.newVariable(e_.getInt32Ty(), "stops");
  e_.CreateBr(round_);
  e_.SetInsertPoint(round_);
  e_.CreateStore(e_.getInt32(0), reachedStops_);
  e_.CreateBr(header);

  e_.SetInsertPoint(header);
  llvm::PHINode* slice = e_.CreatePHI(e_.getInt32Ty(), 2, "slice");
  setSlice(slice);
  e_.registerFiles = e_.statePointer(offsetof(RegionState, registers));
  Value* lanes = e_.allLanes();
  if (!plan.isScalar())
    lanes = e_.load(e_.getInt32Ty(), wordInState(offsetof(RegionState, lanes)), Memory::State);
  e_.branchLikely(e_.CreateIsNotNull(lanes), start, nextSlice_);

  e_.SetInsertPoint(finish_);
  if (!plan.isScalar())
    e_.store(e_.getInt32(0), wordInState(offsetof(RegionState, lanes)), Memory::State);
  e_.CreateBr(nextSlice_);
  e_.SetInsertPoint(nextSlice_);
  Value* following = e_.CreateAdd(slice, e_.getInt32(1));
  slice->addIncoming(function.getArg(1), round_);
  slice->addIncoming(following, nextSlice_);
  e_.CreateCondBr(e_.CreateICmpEQ(following, function.getArg(2)), done_, header);
  e_.SetInsertPoint(onFault_);
  e_.CreateRet(e_.getInt32(kStopsDiffer));
  e_.SetInsertPoint(start);
  return lanes;
}

void SliceLoop::stopAt(Stop stop) {
  if (e_.plan.isUnrolled()) {
    e_.CreateRet(e_.CreateZExt(e_.mask, e_.getInt64Ty()));
    return;
  }
  // A slice that stops with all lanes entered with all, so its mask need not be stored again. The
  // exception is a region that can be entered with waiting lanes.
  if (e_.mask != e_.allLanes() || e_.plan.resumesWaitingLanes(entry_))
    e_.store(e_.mask, wordInState(offsetof(RegionState, lanes)), Memory::State);
  e_.store(e_.getInt32(stop), wordInState(offsetof(RegionState, stops)), Memory::State);
  const auto index = size_t(std::ranges::find(stops_, stop) - stops_.begin());
  if (index == stops_.size() && index < kMaxDistinctStops) stops_.push_back(stop);
  e_.CreateStore(e_.CreateOr(e_.CreateLoad(e_.getInt32Ty(), reachedStops_), uint64_t{1} << index),
                 reachedStops_);
  e_.CreateBr(nextSlice_);
}

void SliceLoop::close() {
  if (e_.plan.isUnrolled()) return;
  e_.SetInsertPoint(done_);
  Value* reachedStops = e_.CreateLoad(e_.getInt32Ty(), reachedStops_);
  repeatIfResumesAtEntry(reachedStops);
  Value* common = e_.CreateSelect(e_.CreateIsNull(reachedStops), e_.getInt32(kFinished),
                                  e_.getInt32(kStopsDiffer));
  for (const auto [index, stop] : llvm::enumerate(stops_))
    common = e_.CreateSelect(e_.CreateICmpEQ(reachedStops, e_.getInt32(1U << index)),
                             e_.getInt32(stop), common);
  e_.CreateRet(common);
}

/// Lets an interleaved loop, or a loop with one barrier, iterate without returning. Passing the
/// barrier needs the call to cover all slices of the thread block.
void SliceLoop::repeatIfResumesAtEntry(Value* reachedStops) {
  const auto backEdge = std::ranges::find_if(stops_, [this](Stop stop) {
    return stop < kParked && e_.plan.resumePointAfter(stop) == entry_;
  });
  if (backEdge == stops_.end() || e_.plan.interleavesThreadBlocks()) return;
  Value* repeats = e_.CreateICmpEQ(reachedStops, e_.getInt32(1U << (backEdge - stops_.begin())));
  if (!e_.plan.resumesWithoutSync(*backEdge)) {
    const llvm::Function& function = *done_->getParent();
    repeats =
        e_.CreateAnd(repeats, e_.CreateICmpEQ(e_.CreateSub(function.getArg(2), function.getArg(1)),
                                              e_.getInt32(e_.plan.sliceCount())));
  }
  BasicBlock* leave = e_.newBlock("leave");
  e_.CreateCondBr(repeats, round_, leave);
  e_.SetInsertPoint(leave);
}

Value* SliceLoop::wordOfSlice(Value* array, size_t wordsPerSlice) {
  return e_.CreateGEP(
      e_.getInt32Ty(), array,
      e_.CreateMul(e_.CreateZExt(e_.slice, e_.getInt64Ty()), e_.getInt64(wordsPerSlice)));
}

Value* SliceLoop::waitingMask(size_t column) {
  Value* row =
      wordOfSlice(e_.statePointer(offsetof(RegionState, waiting)), e_.plan.maxFrontierSize());
  return e_.offsetBy(row, int64_t(column * sizeof(LaneMask)));
}

}  // namespace ocelot::translator
