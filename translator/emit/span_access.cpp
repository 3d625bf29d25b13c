#include "translator/emit/span_access.h"

#include <llvm/Analysis/VectorUtils.h>

#include <ranges>

#include "translator/emit/cache_control.h"
#include "translator/emit/masked_store.h"
#include "translator/emit/packets.h"
#include "translator/emit/region_state.h"

namespace ocelot::translator {
namespace {

using llvm::Value;
using Memory = Emitter::Memory;

constexpr uint32_t kSmallestPageSize = 4096;
constexpr size_t kMaxPacketSize = 32;

}  // namespace

SpanAccess::SpanAccess(const Access& access, const LaneSpacing& spacing,
                       std::vector<VectorSpan> spans)
    : access_(access), e_(access.e), spacing_(spacing), spans_(std::move(spans)) {}

bool SpanAccess::hasOnlyPossibleLanes() const {
  return std::ranges::all_of(spans_, [this](const VectorSpan& span) {
    return !isNeeded(span) || (span.lanes() & ~e_.possibleLanes) == 0;
  });
}

Value* SpanAccess::transfer(Value* data, bool blends) const {
  if (!access_.isStore()) return load([this](const VectorSpan& span) { return pointerOf(span); });
  for (const VectorSpan& span : spans_)
    if (isNeeded(span)) store(span, data, blends);
  return nullptr;
}

Value* SpanAccess::liesWithinPages() const {
  Value* holds = e_.getTrue();
  for (const VectorSpan& span : spans_) {
    if (!isNeeded(span)) continue;
    Value* offset =
        e_.CreateAnd(e_.CreatePtrToInt(pointerOf(span), e_.getInt32Ty()), kSmallestPageSize - 1);
    holds = e_.CreateAnd(
        e_.CreateICmpULE(offset, e_.getInt32(kSmallestPageSize - span.length * access_.bits / 8)),
        holds);
  }
  return holds;
}

// The address of a span with no active lane may be anything, so it reads the region's state.
Value* SpanAccess::overreading() const {
  static_assert(sizeof(RegionState) >= kWarpSize * kMaxPacketSize);
  return load([this](const VectorSpan& span) {
    if (spans_.size() == 1) return pointerOf(span);
    return e_.CreateSelect(e_.CreateIsNull(e_.CreateAnd(e_.mask, span.lanes())), e_.state,
                           pointerOf(span));
  });
}

// LLVM takes apart a vector whose length is no power of two, element by element. So such a span is
// loaded in whole registers, of which the last overlaps the one before it.
Value* SpanAccess::pick(const VectorSpan& span, Value* pointer, std::vector<int> positions) const {
  const unsigned length =
      std::min(std::bit_floor(span.length), (e_.features.hasAvx512 ? 512 : 256) / access_.bits);
  if (std::has_single_bit(span.length) || span.length % length == 0 || access_.isVolatile())
    return e_.CreateShuffleVector(access_.load(access_.elements(span.length), pointer), positions);
  ValueList pieces;
  for (unsigned first = 0; first < span.length; first += length)
    pieces.push_back(access_.load(
        access_.elements(length),
        e_.offsetBy(pointer, std::min(first, span.length - length) * access_.bits / 8)));
  const auto overlap = int(pieces.size() * length - span.length);
  for (int& position : positions)
    if (unsigned(position) / length == pieces.size() - 1) position += overlap;
  pieces.resize(std::bit_ceil(pieces.size()), llvm::PoisonValue::get(pieces[0]->getType()));
  return e_.CreateShuffleVector(e_.concatenate(pieces), positions);
}

// LLVM would make an insertion for each lane out of a broadcast for each span.
Value* SpanAccess::loadSharedElements(
    llvm::function_ref<Value*(const VectorSpan&)> pointerFor) const {
  Value* elements = llvm::Constant::getNullValue(access_.elements(unsigned(spans_.size())));
  for (const auto [index, span] : llvm::enumerate(spans_))
    if (isNeeded(span))
      elements = e_.CreateInsertElement(
          elements, access_.load(e_.getIntNTy(access_.bits), pointerFor(span)), index);
  return e_.CreateShuffleVector(
      elements,
      llvm::createReplicatedMask(unsigned(spans_[0].positions.size()), unsigned(spans_.size())));
}

Value* SpanAccess::load(llvm::function_ref<Value*(const VectorSpan&)> pointerFor) const {
  const auto isOneElement = [](const VectorSpan& span) { return span.length == 1; };
  if (spans_.size() > 2 && std::ranges::all_of(spans_, isOneElement))
    return loadSharedElements(pointerFor);
  ValueList runs;
  for (const VectorSpan& span : spans_) {
    std::vector<int> positions;
    for (const int first : span.positions)
      llvm::append_range(positions, llvm::seq(first, first + int(access_.count)));
    runs.push_back(isNeeded(span) ? pick(span, pointerFor(span), positions)
                                  : llvm::Constant::getNullValue(
                                        access_.elements(unsigned(positions.size()))));
  }
  return e_.concatenate(runs);
}

bool SpanAccess::repeatsPackets() const {
  return access_.count > 1 && access_.bits >= 32 &&
         std::ranges::all_of(spans_, [this](const VectorSpan& span) {
           return 2 * span.length <= span.positions.size() * std::min(access_.count, 4U);
         });
}

ValueList SpanAccess::pickedFields() const {
  std::vector<ValueList> runs(access_.count);
  for (const VectorSpan& span : spans_) {
    std::vector<int> positions = span.positions;
    for (ValueList& field : runs) {
      field.push_back(pick(span, pointerOf(span), positions));
      for (int& position : positions) ++position;
    }
  }
  ValueList fields;
  for (const ValueList& field : runs) fields.push_back(e_.concatenate(field));
  return fields;
}

void SpanAccess::store(const VectorSpan& span, Value* data, bool blends) const {
  const unsigned count = access_.count;
  std::vector<int> laneAt(span.length);
  std::vector<int> elementAt(span.length);
  for (unsigned position = 0; position < span.length; ++position) {
    const unsigned lane = position / count;
    const size_t target = size_t(span.positions[lane]) + position % count;
    laneAt[target] = int(span.firstLane + lane);
    elementAt[target] = int(span.firstLane * count + position);
  }
  Value* pointer = pointerOf(span);
  Value* value = e_.CreateShuffleVector(data, elementAt);
  if (blends) {
    // Unless the load is volatile, LLVM folds the blend into a masked store, which is slow on AMD's
    // AVX2 cores.
    llvm::LoadInst* old = e_.load(value->getType(), pointer, Memory::SharedOrLocal);
    old->setVolatile(!e_.features.hasAvx512);
    value = e_.CreateSelect(e_.CreateShuffleVector(e_.activeLanes(), laneAt), value, old);
  }
  const auto storePlainly = [&] { access_.store(value, pointer); };
  if (access_.operation.space != ptx::Space::Global || access_.isVolatile() ||
      !emitStreamableStore(e_, value, pointer, storePlainly))
    storePlainly();
}

bool SpanAccess::canMask() const {
  const auto isDense = [this](const VectorSpan& span) {
    const auto packetStart = [this](int lane) { return lane * int(access_.count); };
    return std::ranges::equal(span.positions, std::views::iota(0, int(span.positions.size())) |
                                                  std::views::transform(packetStart));
  };
  if (access_.isVolatile() || !std::ranges::all_of(spans_, isDense)) return false;
  return hasMaskedInstruction() || access_.isStore();
}

// AVX2's masked stores are slow on AMD's cores.
bool SpanAccess::hasMaskedInstruction() const {
  const TargetFeatures& cpu = e_.features;
  return (cpu.hasAvx512 || (cpu.hasAvx2 && !access_.isStore() && access_.bits >= 32)) &&
         e_.usesFastPaths && access_.count == 1;
}

Value* SpanAccess::masked(Value* data) const {
  ValueList runs;
  for (const VectorSpan& span : spans_) {
    const auto laneCount = unsigned(span.positions.size());
    Value* own = access_.isStore()
                     ? subvectorOf(e_, data, span.firstLane * access_.count, span.length)
                     : nullptr;
    if (!hasMaskedInstruction()) {
      if (isNeeded(span))
        emitMaskedStore(e_, own, laneCount, pointerOf(span),
                        e_.CreateLShr(e_.mask, span.firstLane));
      continue;
    }
    Value* active = subvectorOf(e_, e_.activeLanes(), span.firstLane, laneCount);
    if (access_.isStore()) {
      e_.CreateMaskedStore(own, pointerOf(span), llvm::Align(1), active);
    } else {
      llvm::Type* type = access_.elements(span.length);
      runs.push_back(e_.CreateMaskedLoad(type, pointerOf(span), llvm::Align(1), active,
                                         llvm::Constant::getNullValue(type)));
    }
  }
  return runs.empty() ? nullptr : e_.concatenate(runs);
}

void SpanAccess::prefetchAhead() const {
  PendingPrefetch ranges;
  for (const VectorSpan& span : spans_)
    if (isNeeded(span)) ranges.push_back({pointerOf(span), span.length * access_.bits / 8});
  if (!ranges.empty()) e_.pendingPrefetches.push_back(std::move(ranges));
}

}  // namespace ocelot::translator
