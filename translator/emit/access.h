#pragma once

#include "translator/emit/lane_loop.h"
#include "translator/emit/vector_spans.h"

namespace ocelot::translator {

/// A load, a store or an atomic: what kind it is, and how to reach the memory of each lane. One
/// lane's data is its packet, such as the four elements of `ld.v4.f32`.
class Access {
 public:
  Access(Emitter& emitter, const Operation& performed, const Sources<LaneValue>& sources);

  Emitter& e;
  const Operation& operation;
  const unsigned bits;   ///< Of an element
  const unsigned count;  ///< The elements in a packet

  bool isStore() const { return isStore_; }
  bool isVolatile() const { return operation.has(Modifier::Volatile); }
  /// Whether each packet must be accessed with an atomic instruction, as aarch64 needs for some.
  bool isIndivisible() const;
  /// Whether other threads must see each packet whole, which a wider vector access would not
  /// ensure.
  bool mustGoLaneByLane() const { return (isVolatile() && count > 1) || isIndivisible(); }
  llvm::Type* elements(unsigned length) const {
    return llvm::FixedVectorType::get(e.getIntNTy(bits), length);
  }

  const LaneValue& address() const { return address_; }
  /// A copy of this access, with an equal address in another shape.
  Access at(const LaneValue& sameAddress) const;
  /// The half of an atomic that writes. The atomic itself counts as a load.
  Access asStore() const;
  /// Empty if the distances between lanes are unknown, or if the access cannot make use of them.
  std::optional<LaneSpacing> knownSpacing() const;
  /// Whether even inactive lanes have addresses that this worker may read, and write back.
  bool isSafeInAllLanes(const LaneSpacing& spacing) const;
  llvm::Value* pointerOf(unsigned lane) const;
  /// The address of a group's first lane, or one that is harmless to read if none of it is active.
  llvm::Value* pointerIfActive(unsigned first, unsigned groupSize) const;
  /// The address of the first lane of this lane's group, plus `bytes`.
  llvm::Value* pointerInGroup(const LaneSpacing& spacing, unsigned lane, int64_t bytes) const {
    return e.offsetBy(pointerOf(lane - lane % spacing.groupSize), bytes);
  }
  IndexedAccess indexed() const;

  llvm::Value* load(llvm::Type* type, llvm::Value* pointer) const;
  void store(llvm::Value* value, llvm::Value* pointer) const;

 private:
  Emitter::Memory memory() const;

  LaneValue address_;
  int64_t offset_;
  bool isStore_;
};

}  // namespace ocelot::translator
