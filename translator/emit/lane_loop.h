#pragma once

// Gathers and scatters: the general form of an access, for addresses that follow no pattern.
//
// Most loads use the CPU's own gather, if that is fast (hardware_gather.h). For the rest,
// the region stores the lanes' indices and data in scratch buffers, and calls a helper function
// such as `gather.1xb32.s32.by4` (one 32-bit element per lane, signed 32-bit indices, a scale of
// 4). All accesses of one kind share the helper, which preserves the caller's registers, so each
// costs only a few instructions to compile.
//
// If enough lanes are active, the helper works in chunks of eight, and uses one vector access for a
// chunk whose addresses turn out to be consecutive. Otherwise it loops over the active lanes.
// Stores and updates take effect in the order of the lanes.

#include "translator/emit/emitter.h"

namespace ocelot::translator {

/// With no more active lanes than this, visiting each is quicker than working on vectors.
inline constexpr unsigned kFewLanes = 5;

/// An access whose address in each lane is `base + scale * extend(indices[lane])`.
struct IndexedAccess {
  llvm::Value* base = nullptr;
  llvm::Value* indices = nullptr;  ///< A vector of 32- or 64-bit integers
  bool areIndicesSigned = false;
  uint64_t scale = 1;
  unsigned elementBits = 0;
  unsigned count = 1;  ///< The elements in each lane's packet
  bool isVolatile = false;
  bool isIndivisible = false;  ///< Each lane's access is an atomic one
  /// The operation of an atomic that needs no lock; see `unlockedAtomicOf`.
  std::optional<llvm::AtomicRMWInst::BinOp> update{};
  bool returnsOldValues = true;               ///< For an update
  std::optional<uint64_t> constantOperand{};  ///< For an update of integers

  /// Whether any indices could make the lanes' packets adjacent, given the scale.
  bool canBeConsecutive() const { return elementBits / 8 * count % scale == 0; }
  llvm::Value* addressFor(llvm::IRBuilder<>& builder, llvm::Value* start, llvm::Value* index) const;
  /// For one index or a vector of them. It is an integer, since `base` may be null, and LLVM takes
  /// any offset from a null pointer for invalid.
  llvm::Value* integerAddressFor(llvm::IRBuilder<>& builder, llvm::Value* index) const;
  /// Emits the test that a vector of indices names adjacent packets.
  llvm::Value* areConsecutive(llvm::IRBuilder<>& builder, llvm::Value* vector) const;
};

/// `stored` has the packets to store (packets.h). If it is null, the access is a load, and returns
/// such packets. An update may return the old values. A store returns null.
llvm::Value* emitLaneLoop(Emitter& emitter, const IndexedAccess& access, llvm::Value* stored);

}  // namespace ocelot::translator
