// Loads and stores. By the shape of its address, an access becomes scalar accesses, vector accesses
// with shuffles, or a loop over lanes. Inactive lanes never touch global memory.

#include <llvm/Analysis/VectorUtils.h>

#include <ranges>

#include "emulator/instructions/indivisible.h"
#include "translator/codegen/indivisible.h"
#include "translator/codegen/lane_loop.h"
#include "translator/codegen/operations.h"
#include "translator/codegen/spacing.h"
#include "translator/frame.h"

namespace ocelot::translator {
namespace {

using llvm::Value;
using Memory = Emitter::Memory;

/// Valid window offsets lie below this, so adding two such distances cannot wrap around.
constexpr int64_t kNearby = int64_t{1} << 29;
constexpr uint64_t kStepsAhead = 4;

Memory memoryOf(const Operation& operation) {
  if (operation.isInWindow()) return Memory::Window;
  return operation.space == ptx::Space::Generic ? Memory::Anywhere : Memory::Global;
}

class AccessEmitter {
 public:
  AccessEmitter(Emitter& emitter, const Operation& operation, llvm::ArrayRef<LaneValue> sources)
      : e_(emitter),
        operation_(operation),
        address_(sources[0]),
        data_(sources.drop_front()),
        bits_(bitsOf(operation.type())),
        count_(unsigned(std::max(data_.size(), operation.results.size()))),
        offset_(operation.offset) {
    if (operation.isInWindow() && (offset_ <= -kNearby || offset_ >= kNearby))
      address_ = e_.varying(e_.CreateAdd(
          e_.vectorOf(address_),
          e_.CreateVectorSplat(e_.lanes, e_.getInt32(uint32_t(std::exchange(offset_, 0))))));
  }

  LaneValues emit() {
    if (operation_.opcode() == Opcode::Atom) {
      IndexedAccess access = indexed();
      access.update = privateUpdateOf(operation_);
      return {e_.varying(emitLaneLoop(e_, access, {e_.vectorOf(data_[0])})[0])};
    }
    if (isStore() && address_.shape.isUniform()) {
      storeLastLane();
      return {};
    }
    if (!isStore())
      if (const Shape shape = e_.plan.divergence().shapeOf(operation_, 0); !shape.isVarying())
        return loadScalars(shape);
    Parts data;
    for (const LaneValue& value : data_) data.push_back(e_.vectorOf(value));
    LaneValues results;
    for (Value* vector : accessVectors(data)) results.push_back(e_.varying(vector));
    return results;
  }

 private:
  bool isStore() const { return operation_.opcode() == Opcode::St; }
  bool isVolatile() const { return operation_.has(Modifier::Volatile); }
  bool isIndivisible() const {
    return e_.features.isAarch64 && emulator::needsIndivisibleAccess(operation_);
  }
  /// A wider access would not keep each lane's elements together.
  bool mustGoLaneByLane() const { return (isVolatile() && count_ > 1) || isIndivisible(); }
  llvm::Type* elements(unsigned length) const {
    return llvm::FixedVectorType::get(e_.getIntNTy(bits_), length);
  }

  Value* windowBase() {
    return e_.CreateIntToPtr(e_.input(kernel::Input::WindowBase), e_.getPtrTy());
  }

  Value* pointerOf(unsigned lane) {
    Value* address = e_.laneOf(address_, lane);
    return e_.offsetBy(operation_.isInWindow()
                           ? e_.CreatePtrAdd(windowBase(), e_.CreateSExt(address, e_.getInt64Ty()))
                           : e_.CreateIntToPtr(address, e_.getPtrTy()),
                       offset_);
  }

  Value* pointerOf(const Window& window, const Spacing& layout) {
    return e_.offsetBy(pointerOf(window.firstLane - window.firstLane % layout.groupSize),
                       window.start);
  }

  /// Guesses that the address will go on moving as it has since this slice was last here, in the
  /// previous trip or the previous block.
  void prefetchLater(const Spacing& layout, const std::vector<Window>& windows) {
    Value* cell = e_.CreateGEP(llvm::ArrayType::get(e_.getInt64Ty(), kHistorySide),
                               e_.framePointer(offsetof(Frame, history)),
                               {e_.CreateAnd(e_.slice, kHistorySide - 1),
                                e_.getInt32(e_.prefetchingAccesses++ % kHistorySide)});
    Value* now = e_.CreatePtrToInt(pointerOf(windows[0], layout), e_.getInt64Ty());
    Value* step = e_.CreateSub(now, e_.load(e_.getInt64Ty(), cell, Memory::State));
    e_.store(now, cell, Memory::State);
    Value* distance = e_.CreateMul(step, e_.getInt64(kStepsAhead));
    for (const Window& window : windows)
      for (size_t line = 0; line < window.length * bits_ / 8; line += kCacheLine)
        e_.prefetch(
            e_.offsetBy(e_.CreatePtrAdd(pointerOf(window, layout), distance), int64_t(line)));
  }

  Value* load(llvm::Type* type, Value* pointer) {
    if (operation_.space == ptx::Space::Param) return e_.loadFixed(type, pointer);
    if (isIndivisible()) return loadIndivisibly(e_, type, pointer);
    llvm::LoadInst* access = e_.load(type, pointer, memoryOf(operation_));
    access->setVolatile(isVolatile());
    return access;
  }

  void store(Value* value, Value* pointer) {
    if (isIndivisible()) return storeIndivisibly(e_, value, pointer);
    e_.store(value, pointer, memoryOf(operation_))->setVolatile(isVolatile());
  }

  LaneValues loadScalars(const Shape& shape) {
    LaneValues results(count_, {shape, {}});
    const unsigned groupSize = shape.main.groupSize();
    for (unsigned first = 0; first < e_.lanes; first += groupSize) {
      Value* pointer = pointerOf(first);
      // A group with no active lane reads something harmless instead.
      if (groupSize != e_.lanes)
        pointer =
            e_.CreateSelect(e_.CreateIsNotNull(e_.CreateAnd(e_.mask, lowBits(groupSize) << first)),
                            pointer, isIndivisible() ? e_.buffer(0) : e_.frame);
      Value* packet = isVolatile() && count_ > 1 ? load(elements(count_), pointer) : nullptr;
      for (unsigned element = 0; element < count_; ++element)
        results[element].main.push_back(
            packet != nullptr
                ? e_.CreateExtractElement(packet, element)
                : load(e_.getIntNTy(bits_), e_.offsetBy(pointer, element * bits_ / 8)));
    }
    return results;
  }

  void storeLastLane() {
    Value* last = e_.CreateSub(
        e_.getInt32(31), e_.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, e_.mask, e_.getTrue()));
    Value* packet = llvm::PoisonValue::get(elements(count_));
    for (unsigned element = 0; element < count_; ++element) {
      const LaneValue& value = data_[element];
      packet = e_.CreateInsertElement(packet,
                                      value.shape.isUniform()
                                          ? value.main[0]
                                          : e_.CreateExtractElement(e_.vectorOf(value), last),
                                      element);
    }
    store(count_ == 1 ? e_.CreateExtractElement(packet, uint64_t{0}) : packet, pointerOf(0));
  }

  std::optional<Spacing> spacing() const {
    const std::optional<Spacing> result = spacingOf(address_.shape);
    const auto isFar = [](int64_t delta) { return delta <= -kNearby || delta >= kNearby; };
    if (!result || mustGoLaneByLane() ||
        (operation_.isInWindow() && std::ranges::any_of(result->deltas, isFar)))
      return std::nullopt;
    return result;
  }

  Parts accessVectors(const Parts& data) {
    const std::optional<Spacing> layout = spacing();
    const auto windows = layout ? findWindows(*layout, bits_ / 8, count_, isStore()) : std::nullopt;
    if (!layout) return accessIrregular(data);
    if (!windows) return accessStrided(*layout, data);
    if (e_.prefetches && memoryOf(operation_) != Memory::Window) prefetchLater(*layout, *windows);
    // Shared and local memory belong to this thread, and are mapped all around any active lane's
    // address.
    const auto isClose = [](int64_t delta) { return 2 * std::abs(delta) < kernel::window::kSlack; };
    if (operation_.isInWindow() && layout->groupSize == e_.lanes &&
        std::ranges::all_of(layout->deltas, isClose))
      return accessWindows(*layout, *windows, data, e_.mask != e_.allLanes());

    Value* isUnwrapped = doesNotWrap(e_, address_);
    const auto withAllLanes = [&] { return accessWindows(*layout, *windows, data, false); };
    const auto withSomeLanes = [&] {
      if (e_.mask == e_.allLanes() || !canMask(*windows))
        return accessLaneByLane(data, Note::LaneByLaneIfIrregular);
      return choose(
          isUnwrapped, [&] { return accessMasked(*layout, *windows, data); },
          [&] { return accessLaneByLane(data, Note::LaneByLaneIfIrregular); });
    };
    return choose(e_.CreateAnd(isUnwrapped, e_.areAllActive()), withAllLanes, withSomeLanes);
  }

  /// AVX2's masked stores are slow on AMD's cores.
  bool canMask(const std::vector<Window>& windows) const {
    const auto isDense = [&](const Window& window) {
      return window.length == window.places.size() &&
             std::ranges::equal(window.places, std::views::iota(0, int(window.length)));
    };
    return (e_.features.hasAvx512 || (e_.features.hasAvx2 && !isStore() && bits_ >= 32)) &&
           e_.plan.isSmall() && count_ == 1 && !isVolatile() &&
           std::ranges::all_of(windows, isDense);
  }

  Parts accessMasked(const Spacing& layout, const std::vector<Window>& windows, const Parts& data) {
    Parts runs;
    for (const Window& window : windows) {
      const auto lanes = llvm::createSequentialMask(window.firstLane, window.length, 0);
      Value* active = e_.CreateShuffleVector(e_.activeLanes(), lanes);
      Value* pointer = pointerOf(window, layout);
      if (isStore()) {
        e_.CreateMaskedStore(e_.CreateShuffleVector(data[0], lanes), pointer, llvm::Align(1),
                             active);
      } else {
        llvm::Type* type = elements(window.length);
        runs.push_back(e_.CreateMaskedLoad(type, pointer, llvm::Align(1), active,
                                           llvm::Constant::getNullValue(type)));
      }
    }
    return runs.size() > 1 ? Parts{llvm::concatenateVectors(e_, runs)} : runs;
  }

  /// The lanes lie far apart, as in a column of a tile, but at distances that are known.
  Parts accessStrided(const Spacing& layout, const Parts& data) {
    if (!e_.plan.isSmall() || count_ != 1 || isVolatile() || bits_ < 32)
      return accessLaneByLane(data, Note::LaneByLane);
    const auto unrolled = [&] {
      e_.attributeTo(operation_, Note::LaneByLane);
      Value* loaded = llvm::PoisonValue::get(elements(e_.lanes));
      for (unsigned lane = 0; lane < e_.lanes; ++lane) {
        Value* pointer =
            e_.offsetBy(pointerOf(lane - lane % layout.groupSize), layout.deltas[lane]);
        if (isStore()) {
          store(e_.CreateExtractElement(data[0], lane), pointer);
        } else {
          loaded = e_.CreateInsertElement(loaded, load(e_.getIntNTy(bits_), pointer), lane);
        }
      }
      return isStore() ? Parts() : Parts{loaded};
    };
    return choose(e_.CreateAnd(doesNotWrap(e_, address_), e_.areAllActive()), unrolled,
                  [&] { return accessLaneByLane(data, Note::LaneByLane); });
  }

  /// Addresses that come from the thread's index by way of a clamp, a remainder or the like are
  /// mostly consecutive after all.
  Parts accessIrregular(const Parts& data) {
    const IndexedAccess access = indexed();
    if (!e_.plan.isSmall() || !access.canBeConsecutive() || mustGoLaneByLane() ||
        e_.plan.provenance().isScattered(operation_.sources[0]))
      return accessLaneByLane(data, Note::LaneByLane);
    Window whole{.length = e_.lanes * count_, .places = {}};
    for (unsigned lane = 0; lane < e_.lanes; ++lane) whole.places.push_back(int(lane * count_));
    return choose(
        e_.CreateAnd(access.areConsecutive(e_, access.indices), e_.areAllActive()),
        [&] { return accessWindows({e_.lanes, e_.lanes}, {whole}, data, false); },
        [&] { return accessLaneByLane(data, Note::LaneByLaneIfIrregular); });
  }

  Parts accessLaneByLane(const Parts& data, Note note) {
    e_.attributeTo(operation_, note);
    return emitLaneLoop(e_, indexed(), data);
  }

  Parts choose(Value* isRegular, llvm::function_ref<Parts()> accessRegular,
               llvm::function_ref<Parts()> otherwise) {
    if (isRegular == e_.getTrue()) return accessRegular();
    llvm::BasicBlock* regular = e_.newBlock("regular");
    llvm::BasicBlock* irregular = e_.newBlock("irregular");
    llvm::BasicBlock* accessed = e_.newBlock("accessed");
    e_.branchLikely(isRegular, regular, irregular);
    e_.SetInsertPoint(regular);
    const Parts fast = accessRegular();
    regular = e_.GetInsertBlock();
    e_.CreateBr(accessed);
    e_.SetInsertPoint(irregular);
    const Parts slow = otherwise();
    irregular = e_.GetInsertBlock();
    e_.CreateBr(accessed);
    e_.SetInsertPoint(accessed);
    Parts merged;
    for (const auto [ifRegular, ifIrregular] : llvm::zip_equal(fast, slow)) {
      llvm::PHINode* either = e_.CreatePHI(ifRegular->getType(), 2);
      either->addIncoming(ifRegular, regular);
      either->addIncoming(ifIrregular, irregular);
      merged.push_back(either);
    }
    return merged;
  }

  Parts accessWindows(const Spacing& layout, const std::vector<Window>& windows, const Parts& data,
                      bool blends) {
    std::vector<Parts> runs(isStore() ? 0 : count_);
    Value* stored = data.size() > 1 ? llvm::concatenateVectors(e_, data) : nullptr;
    for (const Window& window : windows) {
      Value* pointer = pointerOf(window, layout);
      if (isStore()) {
        storeWindow(window, pointer, stored != nullptr ? stored : data[0], blends);
        continue;
      }
      Value* loaded = load(elements(window.length), pointer);
      std::vector<int> places = window.places;
      for (Parts& run : runs) {
        run.push_back(e_.CreateShuffleVector(loaded, places));
        for (int& place : places) ++place;
      }
    }
    Parts results;
    for (const Parts& run : runs)
      results.push_back(run.size() == 1 ? run[0] : llvm::concatenateVectors(e_, run));
    return results;
  }

  void storeWindow(const Window& window, Value* pointer, Value* allElements, bool blends) {
    std::vector<int> laneAt(window.length);
    std::vector<int> elementAt(window.length);
    for (unsigned place = 0; place < window.length; ++place) {
      const unsigned lane = place / count_;
      const size_t target = size_t(window.places[lane]) + place % count_;
      laneAt[target] = int(window.firstLane + lane);
      elementAt[target] = int(place % count_ * e_.lanes) + laneAt[target];
    }
    Value* value = e_.CreateShuffleVector(allElements, elementAt);
    if (blends) {
      // If it is not volatile, LLVM makes a masked store, which is slow on AMD's AVX2 cores.
      llvm::LoadInst* old = e_.load(value->getType(), pointer, Memory::Window);
      old->setVolatile(!e_.features.hasAvx512);
      value = e_.CreateSelect(e_.CreateShuffleVector(e_.activeLanes(), laneAt), value, old);
    }
    store(value, pointer);
  }

  IndexedAccess indexed() {
    const Shape& shape = address_.shape;
    IndexedAccess access{.elementBits = bits_, .count = count_, .isIndivisible = isIndivisible()};
    if (shape.hasIndex() && shape.main.isUniform()) {
      access.base = e_.CreateIntToPtr(address_.main[0], e_.getPtrTy());
      access.indices = e_.vectorOf(shape.index, address_.index);
      access.areIndicesSigned = shape.isIndexSigned;
      access.scale = shape.scale;
    } else {
      access.base =
          operation_.isInWindow() ? windowBase() : llvm::ConstantPointerNull::get(e_.getPtrTy());
      access.indices = e_.vectorOf(address_);
      access.areIndicesSigned = true;
    }
    access.base = e_.offsetBy(access.base, offset_);
    return access;
  }

  Emitter& e_;
  const Operation& operation_;
  LaneValue address_;
  llvm::ArrayRef<LaneValue> data_;
  unsigned bits_;
  unsigned count_;
  int64_t offset_;
};

}  // namespace

// Only one host thread at a time runs a block, so its own memory needs no real atomics.
std::optional<llvm::AtomicRMWInst::BinOp> privateUpdateOf(const Operation& operation) {
  using Update = llvm::AtomicRMWInst::BinOp;
  if (operation.opcode() != Opcode::Atom || !operation.isInWindow() ||
      operation.sources.size() != 2)
    return std::nullopt;
  const Type type = operation.type();
  if (type == Type::F32 || type == Type::F64) return Update::FAdd;
  if (ptx::isFloat(ptx::elementOf(type))) return std::nullopt;
  switch (operation.mnemonic.modifiers()[0]) {
  case Modifier::Add: return Update::Add;
  case Modifier::And: return Update::And;
  case Modifier::Or: return Update::Or;
  case Modifier::Xor: return Update::Xor;
  case Modifier::Exch: return Update::Xchg;
  case Modifier::Min: return isSigned(type) ? Update::Min : Update::UMin;
  case Modifier::Max: return isSigned(type) ? Update::Max : Update::UMax;
  default: return std::nullopt;
  }
}

LaneValues emitMemoryAccess(Emitter& emitter, const Operation& operation,
                            llvm::ArrayRef<LaneValue> sources) {
  return AccessEmitter(emitter, operation, sources).emit();
}

}  // namespace ocelot::translator
