#pragma once

#include "translator/emit/access.h"

namespace ocelot::translator {

/// Emits an access as one vector load or store for each span, with shuffles between the order in
/// memory and the order of the lanes. `unmasked`, `blended` and `masked` differ in how they treat
/// inactive lanes. Each stores the packets in `data` and returns null, or returns those it loads.
class SpanAccess {
 public:
  SpanAccess(const Access& access, const LaneSpacing& spacing, std::vector<VectorSpan> spans);

  /// Whether `unmasked` touches only the memory of lanes that can be active. It is then correct
  /// whenever all of those are.
  bool hasOnlyPossibleLanes() const;
  /// Ignores the mask, but leaves out the spans in which no lane can be active.
  llvm::Value* unmasked(llvm::Value* data) const { return transfer(data, false); }
  /// A store writes back the old values of inactive lanes. Needs Access::isSafeInAllLanes.
  llvm::Value* blended(llvm::Value* data) const { return transfer(data, e_.mask != e_.allLanes()); }
  /// Whether `masked`, which uses masked loads and stores, is possible and fast on this CPU.
  bool canMask() const;
  llvm::Value* masked(llvm::Value* data) const;
  /// Emits the test that no span crosses a page boundary. `overreading` is then correct for a load.
  llvm::Value* liesWithinPages() const;
  /// Loads all of each span that has an active lane.
  llvm::Value* overreading() const;

  /// Whether lanes share packets so much that it is quicker to pick each element from the spans
  /// than to transpose the packets. `pickedFields` then replaces `unmasked` for a load.
  bool repeatsPackets() const;
  ValueList pickedFields() const;

  /// Adds the access to those that the basic block prefetches for (cache_control.h).
  void prefetchAhead() const;

 private:
  bool hasMaskedInstruction() const;
  bool isNeeded(const VectorSpan& span) const { return (span.lanes() & e_.possibleLanes) != 0; }
  llvm::Value* pointerOf(const VectorSpan& span) const {
    return access_.pointerInGroup(spacing_, span.firstLane, span.start);
  }
  llvm::Value* transfer(llvm::Value* data, bool blends) const;
  llvm::Value* load(llvm::function_ref<llvm::Value*(const VectorSpan&)> pointerFor) const;
  /// Loads a span, and returns its elements at these positions.
  llvm::Value* pick(const VectorSpan& span, llvm::Value* pointer, std::vector<int> positions) const;
  /// `load`, where each span is one element, such as a scale that a few lanes share.
  llvm::Value* loadSharedElements(
      llvm::function_ref<llvm::Value*(const VectorSpan&)> pointerFor) const;
  void store(const VectorSpan& span, llvm::Value* data, bool blends) const;

  const Access& access_;
  Emitter& e_;
  LaneSpacing spacing_;
  std::vector<VectorSpan> spans_;
};

}  // namespace ocelot::translator
