#pragma once

// The IR builder that all of emit/ uses, and its representation of values.
//
// A value that exists in every lane is held as cheaply as its shape (ocelot/analysis/shape.h)
// allows. With 32 lanes and thread blocks of 16 x 16:
//
//     value                   shape                         LLVM values
//     blockIdx.x              uniform                       one i32
//     base + threadIdx.x      one group, known offsets      one i32, for lane 0
//     threadIdx.y * pitch     two groups of equal lanes     two i32s, for lanes 0 and 16
//     a loaded float          varying                       one <32 x i32>
//
// `vectorOf` builds the full vector when an operation needs it.

#include <llvm/IR/IRBuilder.h>

#include <map>

#include "translator/emit/note.h"
#include "translator/emit/sources.h"
#include "translator/emit/target_features.h"
#include "translator/plan/region_plan.h"

namespace ocelot::translator {

using analysis::Pattern;
using analysis::Shape;
using kernel::OperandName;
using kernel::Operation;
using ptx::Modifier;
using ptx::Opcode;
using ptx::Type;

using ValueList = llvm::SmallVector<llvm::Value*, 4>;

/// The LLVM values that hold a Pattern: a scalar for the first lane of each group, or one vector if
/// the pattern is varying. All are integers; floats are cast where they are used.
using LaneGroups = ValueList;

/// The low `count` bits of `bits` as a vector of predicates, computed in a way that suits CPUs
/// without mask registers. Each bit gives `repeats` elements.
llvm::Value* expandMaskBits(llvm::IRBuilder<>& builder, llvm::Value* bits, unsigned count,
                            unsigned repeats = 1);

/// A value in every lane, held as its shape allows.
struct LaneValue {
  Shape shape;
  LaneGroups main;
  LaneGroups index{};  ///< Empty unless the shape has an index term
};

/// Two i1 values. `all` is true only if a predicate holds in all lanes, and `none` only if it holds
/// in none.
struct AllOrNone {
  llvm::Value* all;
  llvm::Value* none;
  bool isExact = false;  ///< Whether the converse is true too

  AllOrNone negated() const { return {none, all, isExact}; }
};

/// Scalars between which an integer lies in every lane, provided that the i1 `hold` is true.
struct LaneBounds {
  llvm::Value* least;
  llvm::Value* greatest;
  llvm::Value* hold;
  bool hasSign;
};

/// What scalars say of a vector (predicates.h).
struct LaneFacts {
  llvm::Value* mask = nullptr;  ///< Of predicates: the same as 32 bits
  std::optional<AllOrNone> allOrNone{};
  std::optional<LaneBounds> bounds{};
};

/// The ranges of memory that one access has touched, for its prefetches (cache_control.h).
struct TouchedRange {
  llvm::Value* start;
  size_t size;
};
using PendingPrefetch = llvm::SmallVector<TouchedRange, 2>;

/// An IR builder inside one region's function, which knows about lanes, masks and RegionState.
class Emitter : public llvm::IRBuilder<> {
 public:
  /// Alias classes, which become TBAA tags. `State` is RegionState, the register files and scratch
  /// space. `Anywhere`, for generic addresses, may alias the three after it. `Counters` is the
  /// tools'.
  enum class Memory : uint8_t { State, Anywhere, Global, SharedOrLocal, Counters };

  Emitter(llvm::Function& function, const RegionPlan& regionPlan, const TargetFeatures& cpu);

  const RegionPlan& plan;
  const TargetFeatures& features;
  const unsigned lanes;
  llvm::Value* const state;  ///< The RegionState
  llvm::Value* registerFiles = nullptr;
  /// The slice being run, its warp, and its first lane within the warp.
  llvm::Value* slice = nullptr;
  llvm::Value* warp = nullptr;
  llvm::Value* firstLane = nullptr;
  /// The active lanes of the slice, as 32 bits. It is never zero while a basic block runs.
  llvm::Value* mask = nullptr;
  /// The lanes that can ever be active in the current basic block.
  LaneMask possibleLanes = 0;
  /// RegionPlan::repaysFastPaths for the current basic block.
  bool usesFastPaths = false;
  /// Whether the accesses of the current basic block prefetch.
  bool prefetches = false;
  /// Whether nothing in the function can change shared memory.
  bool isSharedConstant = false;
  std::vector<PendingPrefetch> pendingPrefetches;  ///< Of the current basic block
  unsigned nextHistoryColumn = 0;                  ///< Of AccessHistory
  /// The address registers that have prefetched in the current basic block, with their offsets.
  std::multimap<Register, int64_t> prefetched;
  /// For the address registers that the current basic block has tested at its start (wrap_tests.h),
  /// the outcome as a constant.
  std::map<Register, llvm::Value*> wrapOutcomes;

  llvm::Module& module() const { return *function_.getParent(); }
  /// Attributes the code that follows to an operation, if the function is being made for a listing.
  void attributeTo(const Operation& operation, Note note = Note::None);
  llvm::BasicBlock* newBlock(const llvm::Twine& name);
  /// An `alloca` in the entry block, which LLVM promotes to SSA form.
  llvm::Value* newVariable(llvm::Type* type, const llvm::Twine& name = "");
  /// Scratch buffer 0 or 1, with 32 bytes for each lane. All accesses of the region reuse them.
  llvm::Value* buffer(unsigned which);
  void branchLikely(llvm::Value* condition, llvm::BasicBlock* likely, llvm::BasicBlock* unlikely);
  /// Emits `condition ? likely() : otherwise()` as a branch, and merges the results with phis.
  ValueList emitFastAndSlowPath(llvm::Value* condition, llvm::function_ref<ValueList()> likely,
                                llvm::function_ref<ValueList()> otherwise);
  /// `emitFastAndSlowPath` for one value, or for none if both paths return null.
  llvm::Value* emitEither(llvm::Value* condition, llvm::function_ref<llvm::Value*()> likely,
                          llvm::function_ref<llvm::Value*()> otherwise);

  /// Calls a function that preserves all registers, and that the whole module shares. `define`
  /// fills it in if it is new.
  void callHelper(const std::string& name, llvm::ArrayRef<llvm::Value*> arguments,
                  llvm::function_ref<void(llvm::Function&)> define);

  llvm::Value* offsetBy(llvm::Value* pointer, int64_t bytes);
  llvm::LoadInst* load(llvm::Type* type, llvm::Value* pointer, Memory memory);
  llvm::StoreInst* store(llvm::Value* value, llvm::Value* pointer, Memory memory);
  /// Loads what does not change while the region runs.
  llvm::Value* loadInvariant(llvm::Type* type, llvm::Value* pointer);
  /// A pointer field of RegionState, loaded at the function's entry.
  llvm::Value* statePointer(size_t offset);
  llvm::Value* stateWord(size_t offset) { return loadAtEntry(getInt64Ty(), state, offset); }
  /// One of RegionState::inputs, loaded at the function's entry.
  llvm::Value* input(kernel::Input which);
  /// Input::WindowBase, as a pointer.
  llvm::Value* windowBase();
  /// The address of the slice's first lane of a register, in the given register file.
  llvm::Value* storageIn(llvm::Value* file, Register reg);
  /// Accesses to a register file, where a predicate takes a byte.
  llvm::Value* loadRegister(llvm::Type* type, llvm::Value* storage);
  void storeRegister(llvm::Value* value, llvm::Value* storage);

  llvm::Constant* allLanes() { return getInt32(uint32_t(lowBits(lanes))); }
  llvm::Value* areAllActive() { return CreateICmpEQ(mask, allLanes()); }
  llvm::Value* areAllPossibleActive() { return CreateICmpEQ(mask, getInt32(possibleLanes)); }
  llvm::Value* firstActiveLane() {
    return CreateBinaryIntrinsic(llvm::Intrinsic::cttz, mask, getTrue());
  }
  /// Conversions between a vector of i1 and a 32-bit mask.
  llvm::Value* toMask(llvm::Value* predicates);
  llvm::Value* toPredicates(llvm::Value* bits);
  /// The facts must have been emitted along with the vector.
  void recordFacts(llvm::Value* vector, const LaneFacts& facts) {
    if (!llvm::isa<llvm::Constant>(vector)) facts_[vector] = facts;
  }
  LaneFacts factsOf(llvm::Value* vector) const { return facts_.lookup(vector); }
  /// The mask as predicates, for blending.
  llvm::Value* activeLanes() { return toPredicates(mask); }
  llvm::VectorType* vectorType(unsigned bits) {
    return llvm::FixedVectorType::get(getIntNTy(bits), lanes);
  }
  llvm::Value* concatenate(const ValueList& vectors);
  /// The type and the number of the values in the LaneGroups of a pattern.
  llvm::Type* groupType(const Pattern& pattern);
  static unsigned groupCount(const Pattern& pattern) {
    return pattern.isVarying() ? 1 : pattern.groups();
  }

  LaneValue constant(const Pattern& known);
  LaneValue uniform(llvm::Value* scalar) const;
  LaneValue varying(llvm::Value* vector) const;
  llvm::Value* laneOf(const Pattern& pattern, const LaneGroups& groups, unsigned lane);
  llvm::Value* laneOf(const LaneValue& value, unsigned lane);
  llvm::Value* vectorOf(const Pattern& pattern, const LaneGroups& groups);
  llvm::Value* vectorOf(const LaneValue& value);
  /// Holds the value as `shape`, which must be its own shape or a more general one.
  LaneValue convertToShape(const LaneValue& value, const Shape& shape);

 private:
  llvm::Value* loadAtEntry(llvm::Type* type, llvm::Value* pointer, size_t offset);
  llvm::Value* withIndex(llvm::Value* main, llvm::Value* index, const Shape& shape);
  LaneGroups regroup(const Pattern& from, const LaneGroups& groups, const Pattern& to);

  llvm::Function& function_;
  std::array<llvm::MDNode*, 5> memoryTags_{};
  std::array<llvm::Value*, 2> buffers_{};
  llvm::Value* windowBase_ = nullptr;
  llvm::DenseMap<llvm::Value*, LaneFacts> facts_;
};

/// A vector in scratch buffer 0, for code that needs all of its lanes as scalars. Loading them is
/// quicker than extracting them from a register.
class SpilledVector {
 public:
  SpilledVector(Emitter& emitter, llvm::Value* vector);
  llvm::Value* operator[](unsigned lane) const;

 private:
  Emitter& e_;
  llvm::Type* elementType_;
};

}  // namespace ocelot::translator
