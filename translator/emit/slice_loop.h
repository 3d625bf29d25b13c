#pragma once

// The outer loop of a region's function, which runs the region's body for each slice:
//
//     do {
//       reached = {};
//       for (slice = firstSlice; slice != endSlice; ++slice)
//         if (state->lanes[slice] != 0)
//           body: either all lanes exit, or it sets state->stops[slice] and adds that to `reached`
//     } while (`reached` is one stop, after which the slices resume at this region's entry);
//     return the one stop in `reached`, or kFinished if it has none, or kStopsDiffer;
//
// In an unrolled plan (unrolled_block.h) the function is the body alone, for one slice.

#include "translator/emit/emitter.h"
#include "translator/emit/region_state.h"

namespace ocelot::translator {

class SliceLoop {
 public:
  /// The type `i64 (state, slice, lanes, register files)` of a function for one slice. It returns
  /// the lanes at its stop, or kFaulted.
  static llvm::FunctionType* typeForOneSlice(llvm::LLVMContext& context);
  static constexpr uint64_t kFaulted = ~uint64_t{0};

  SliceLoop(Emitter& emitter, BlockId entry) : e_(emitter), entry_(entry) {}

  /// Emits the loop, and moves the insertion point to the body. Returns the slice's lanes.
  llvm::Value* open();
  /// Ends a path through the body, with the slice's active lanes at a stop.
  void stopAt(Stop stop);
  /// Emits the code after the loop. Call it after the last `stopAt`.
  void close();

  /// Where a slice goes when all its lanes have exited, and when the emulator reports a fault.
  llvm::BasicBlock* finish() const { return finish_; }
  llvm::BasicBlock* onFault() const { return onFault_; }
  /// The address of one mask in the slice's row of RegionState::waiting.
  llvm::Value* waitingMask(size_t column);

 private:
  llvm::Value* openForOneSlice();
  void setSlice(llvm::Value* slice);
  llvm::Value* wordOfSlice(llvm::Value* array, size_t wordsPerSlice = 1);
  llvm::Value* wordInState(size_t array) {
    return wordOfSlice(e_.offsetBy(e_.state, int64_t(array)));
  }
  void repeatIfResumesAtEntry(llvm::Value* reachedStops);

  Emitter& e_;
  BlockId entry_;
  llvm::BasicBlock* round_ = nullptr;
  llvm::BasicBlock* nextSlice_ = nullptr;
  llvm::BasicBlock* finish_ = nullptr;
  llvm::BasicBlock* onFault_ = nullptr;
  llvm::BasicBlock* done_ = nullptr;
  std::vector<Stop> stops_;
  llvm::Value* reachedStops_ = nullptr;  ///< A variable with a bit for each of `stops_`
};

}  // namespace ocelot::translator
