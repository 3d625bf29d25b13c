// Chooses how to emit a load or a store, by what is known of its address. The first row that
// applies is taken:
//
//     address                         example             code
//     equal within groups (a load)    a[blockIdx.x]       a scalar load for each group
//     uniform (a store)               a[blockIdx.x]       a scalar store of the last active lane
//     any, with few possible lanes    if (tid == 0) ...   a scalar access for each of them
//     covered by spans                a[i]                vector accesses (span_access.h)
//     at other known distances        a[32 * i]           an access for each lane, unrolled
//     probably consecutive            a[min(i, n)]        a test, then vector accesses
//     probably equal (a load)         a[i / n]            a test, then a scalar load
//     anything else                   a[keys[i]]          a gather or a scatter (lane_loop.h)
//
// Where a form needs all lanes to be active or an index not to wrap around, it is guarded by a
// test, and falls back to a masked access or to the last row. Inactive lanes never write global
// memory, and read it only within a page that an active lane reads.

#include "emulator/register_layout.h"
#include "translator/emit/cache_control.h"
#include "translator/emit/lane_spacing.h"
#include "translator/emit/operations.h"
#include "translator/emit/packets.h"
#include "translator/emit/reduction.h"
#include "translator/emit/span_access.h"
#include "translator/emit/speculated_address.h"

namespace ocelot::translator {
namespace {

using llvm::Value;

/// Up to this many lanes, scalar accesses are quicker than a vector access.
constexpr int kMaxLanesAccessedSingly = 3;

constexpr unsigned kFewestLanesInRow = 2;
/// How many lanes probably share a line when a warp samples an image along a slope.
constexpr unsigned kResampledLanesInLine = 4;

class AccessEmitter : Access {
 public:
  AccessEmitter(Emitter& emitter, const Operation& performed, const Sources<LaneValue>& sources)
      : Access(emitter, performed, sources), storedValues_(sources.allNamed(OperandName::Data)) {}

  LaneValues emit() {
    if (operation.opcode() == Opcode::Atom) return update();
    if (isStore() && address().shape.isUniform()) {
      storeLastLane();
      return {};
    }
    if (!isStore())
      if (const Shape shape = e.plan.divergence().shapeOf(operation, 0); !shape.isVarying())
        return loadScalars(shape);
    if (LaneValues results = loadRepeatedPackets(); !results.empty()) return results;
    if (isStore()) {
      ValueList fields;
      for (const LaneValue& value : storedValues_) fields.push_back(e.vectorOf(value));
      storedPackets_ = joinFields(e, fields);
    }
    Value* packets = accessPackets();
    LaneValues results;
    for (unsigned element = 0; !isStore() && element < count; ++element)
      results.push_back(e.varying(fieldOf(e, packets, element, elements(e.lanes))));
    return results;
  }

 private:
  /// An atomic in which each lane has an element of its own, next to the others. Null if it is not.
  Value* updateSpans() {
    const std::optional<LaneSpacing> spacing = knownSpacing();
    const std::optional<llvm::AtomicRMWInst::BinOp> update = unlockedAtomicOf(operation);
    if (!update || !spacing || !isSafeInAllLanes(*spacing)) return nullptr;
    const auto spans = findVectorSpans(*spacing, bits / 8, count, true, e.possibleLanes);
    if (!spans || spans->size() != 1) return nullptr;
    Value* old = SpanAccess(*this, *spacing, *spans).blended(nullptr);
    SpanAccess(asStore(), *spacing, *spans)
        .blended(applyUpdate(e, *update, old, e.vectorOf(storedValues_[0])));
    return old;
  }

  LaneValues update() {
    if (Value* old = updateSpans())
      return operation.results.empty() ? LaneValues{} : LaneValues{e.varying(old)};
    IndexedAccess access = indexed();
    access.update = unlockedAtomicOf(operation);
    access.returnsOldValues = !operation.results.empty();
    // Counting is common enough to earn a helper of its own.
    if (access.update == llvm::AtomicRMWInst::Add &&
        storedValues_[0].shape.plain().knownValue() == 1)
      access.constantOperand = 1;
    Value* old = emitLaneLoop(e, access, e.vectorOf(storedValues_[0]));
    return old != nullptr ? LaneValues{e.varying(old)} : LaneValues{};
  }

  /// Empty unless it is a load whose packets lie close together and go to several lanes each.
  LaneValues loadRepeatedPackets() {
    const std::optional<LaneSpacing> spacing = isStore() ? std::nullopt : knownSpacing();
    if (!spacing || !isSafeInAllLanes(*spacing)) return {};
    const auto found = findVectorSpans(*spacing, bits / 8, count, false, e.possibleLanes);
    if (!found) return {};
    const SpanAccess spans(*this, *spacing, *found);
    LaneValues results;
    if (spans.repeatsPackets())
      for (Value* field : spans.pickedFields()) results.push_back(e.varying(field));
    return results;
  }

  LaneValues loadScalars(const Shape& shape) {
    LaneValues results(count, {shape, {}});
    const unsigned groupSize = shape.main.groupSize();
    for (unsigned first = 0; first < e.lanes; first += groupSize) {
      Value* pointer = pointerIfActive(first, groupSize);
      Value* packet = isVolatile() && count > 1 ? load(elements(count), pointer) : nullptr;
      for (unsigned element = 0; element < count; ++element)
        results[element].main.push_back(
            packet != nullptr ? e.CreateExtractElement(packet, element)
                              : load(e.getIntNTy(bits), e.offsetBy(pointer, element * bits / 8)));
    }
    return results;
  }

  void storePacket(llvm::function_ref<Value*(const LaneValue&)> elementOf, Value* pointer) {
    Value* packet = llvm::PoisonValue::get(elements(count));
    for (unsigned element = 0; element < count; ++element)
      packet = e.CreateInsertElement(packet, elementOf(storedValues_[element]), element);
    store(count == 1 ? e.CreateExtractElement(packet, uint64_t{0}) : packet, pointer);
  }

  void storeLastLane() {
    Value* last = e.CreateSub(e.getInt32(31),
                              e.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, e.mask, e.getTrue()));
    storePacket(
        [&](const LaneValue& value) {
          return value.shape.isUniform() ? value.main[0]
                                         : e.CreateExtractElement(e.vectorOf(value), last);
        },
        pointerOf(0));
  }

  Value* accessPackets() {
    if (hasFewLanes() && !mustGoLaneByLane())
      return e.emitEither(
          e.areAllPossibleActive(),
          [&] { return accessPossibleLanes([&](unsigned lane) { return pointerOf(lane); }); },
          [&] { return accessLaneByLane(Note::LaneByLaneIfIrregular); });
    const std::optional<LaneSpacing> spacing = knownSpacing();
    auto found = spacing ? findVectorSpans(*spacing, bits / 8, count, isStore(), e.possibleLanes)
                         : std::nullopt;
    if (!found) {
      if (loadsRowsOfTile() && needsPrefetch())
        e.pendingPrefetches.push_back(someLanes(kFewestLanesInRow));
      return spacing ? accessStrided(*spacing) : accessIrregular();
    }
    const SpanAccess spans(*this, *spacing, std::move(*found));
    if (needsPrefetch()) spans.prefetchAhead();
    if (isSafeInAllLanes(*spacing)) return spans.blended(storedPackets_);

    return accessSpans(spans, hasItsSpacing(),
                       [&] { return accessLaneByLane(Note::LaneByLaneIfIrregular); });
  }

  /// Not if an earlier access of the basic block has prefetched nearly the same lines.
  bool needsPrefetch() {
    if (!e.prefetches || operation.isSharedOrLocal()) return false;
    const Register base = operation.address().reg();
    const auto isNear = [&](const auto& earlier) {
      return std::abs(earlier.second - operation.offset) < int64_t{emulator::kCacheLine};
    };
    const auto [first, end] = e.prefetched.equal_range(base);
    if (std::any_of(first, end, isNear)) return false;
    e.prefetched.emplace(base, operation.offset);
    return true;
  }

  /// Kernels fill their tiles with wide loads, in which a few adjacent lanes share each row. No CPU
  /// follows so many short streams on its own.
  bool loadsRowsOfTile() const {
    return !isStore() && count * bits / 8 >= kWidePacketSize &&
           !e.plan.dependence().isScattered(operation.address());
  }

  PendingPrefetch someLanes(unsigned step) {
    PendingPrefetch lines;
    for (unsigned lane = 0; lane < e.lanes; lane += step) lines.push_back({pointerOf(lane), 1});
    return lines;
  }

  Value* hasItsSpacing() {
    const auto tested = e.wrapOutcomes.find(operation.address().reg());
    return tested != e.wrapOutcomes.end() && !operation.address().isConstant
               ? tested->second
               : doesNotWrap(e, address());
  }

  /// Uses the spans if `isRegular` holds, and if the mask allows it.
  Value* accessSpans(const SpanAccess& spans, Value* isRegular,
                     llvm::function_ref<Value*()> otherwise) {
    const auto unmasked = [&] { return spans.unmasked(storedPackets_); };
    if (e.mask == e.allLanes()) return e.emitEither(isRegular, unmasked, otherwise);
    const auto partiallyActive = [&] {
      if (spans.canMask())
        return e.emitEither(isRegular, [&] { return spans.masked(storedPackets_); }, otherwise);
      if (isStore() || isVolatile() || !e.usesFastPaths) return otherwise();
      return e.emitEither(
          e.CreateAnd(isRegular, spans.liesWithinPages()), [&] { return spans.overreading(); },
          otherwise);
    };
    if (!spans.hasOnlyPossibleLanes()) return partiallyActive();
    return e.emitEither(e.CreateAnd(isRegular, e.areAllPossibleActive()), unmasked,
                        partiallyActive);
  }

  bool hasFewLanes() const { return std::popcount(e.possibleLanes) <= kMaxLanesAccessedSingly; }

  Value* accessPossibleLanes(llvm::function_ref<Value*(unsigned)> pointerAt) {
    if (!isStore()) return loadPossibleLanes(pointerAt);
    for (const unsigned lane : SetBits(e.possibleLanes)) {
      if (count == 1 || hasFewLanes()) {
        storePacket([&](const LaneValue& value) { return e.laneOf(value, lane); }, pointerAt(lane));
      } else {
        store(subvectorOf(e, storedPackets_, lane * count, count), pointerAt(lane));
      }
    }
    return nullptr;
  }

  Value* loadPossibleLanes(llvm::function_ref<Value*(unsigned)> pointerAt) {
    if (count * bits > 64 || !std::has_single_bit(count)) {
      ValueList packets(e.lanes, llvm::Constant::getNullValue(elements(count)));
      for (const unsigned lane : SetBits(e.possibleLanes))
        packets[lane] = load(elements(count), pointerAt(lane));
      return e.concatenate(packets);
    }
    Value* words = llvm::Constant::getNullValue(e.vectorType(count * bits));
    for (const unsigned lane : SetBits(e.possibleLanes))
      words = e.CreateInsertElement(words, load(e.getIntNTy(count * bits), pointerAt(lane)), lane);
    return e.CreateBitCast(words, elements(e.lanes * count));
  }

  /// For lanes that lie far apart, as in a column of a tile, but at distances that are known. The
  /// unrolled accesses of wide packets are no more code than a gather's.
  Value* accessStrided(const LaneSpacing& spacing) {
    const auto laneByLane = [&] { return accessLaneByLane(Note::LaneByLane); };
    if ((!e.usesFastPaths && count * bits / 8 < kWidePacketSize) || isVolatile())
      return laneByLane();
    const auto unrolled = [&] {
      e.attributeTo(operation, Note::LaneByLane);
      return accessPossibleLanes(
          [&](unsigned lane) { return pointerInGroup(spacing, lane, spacing.deltas[lane]); });
    };
    if (!isStore() && isSafeInAllLanes(spacing)) return unrolled();
    return e.emitEither(e.CreateAnd(hasItsSpacing(), e.areAllPossibleActive()), unrolled,
                        laneByLane);
  }

  Value* accessIrregular() {
    const DataDependence& dependence = e.plan.dependence();
    if (!isStore() && !isVolatile() && dependence.isProbablyUniform(operation.address()))
      return loadOnceIfEqual();
    const bool hasQuotient = dependence.hasQuotient(operation.address());
    const auto speculated =
        (e.usesFastPaths || hasQuotient) && !dependence.isScattered(operation.address())
            ? speculateStep(e, address(), count * bits / 8)
            : std::nullopt;
    if (!speculated) return accessScattered(Note::LaneByLane);
    const Access regular = at(speculated->address);
    const std::optional<LaneSpacing> spacing = regular.knownSpacing();
    const auto spans = spacing
                           ? findVectorSpans(*spacing, bits / 8, count, isStore(), e.possibleLanes)
                           : std::nullopt;
    if (!spans) return accessScattered(Note::LaneByLane);
    return accessSpans(SpanAccess(regular, *spacing, *spans),
                       e.CreateAnd(speculated->holds, doesNotWrap(e, speculated->address)), [&] {
                         return hasQuotient && !isStore() && !isVolatile()
                                    ? loadOnceIfEqual()
                                    : accessScattered(Note::LaneByLaneIfIrregular);
                       });
  }

  /// The helper would copy each wide packet to a buffer, from which it is loaded again.
  Value* accessScattered(Note note) {
    if (!isStore() && e.plan.dependence().resamples(operation.address()) && needsPrefetch())
      emitPrefetches(e, someLanes(kResampledLanesInLine));
    const auto laneByLane = [&] { return accessLaneByLane(note); };
    if (!e.usesFastPaths || count * bits / 8 < kWidePacketSize || isVolatile() ||
        mustGoLaneByLane())
      return laneByLane();
    const auto unrolled = [&] {
      e.attributeTo(operation, note);
      const IndexedAccess access = indexed();
      const SpilledVector indices(e, access.indices);
      return accessPossibleLanes([&](unsigned lane) {
        return e.CreateIntToPtr(access.integerAddressFor(e, indices[lane]), e.getPtrTy());
      });
    };
    return e.emitEither(e.areAllPossibleActive(), unrolled, laneByLane);
  }

  Value* loadOnceIfEqual() {
    const auto laneByLane = [&] { return accessLaneByLane(Note::LaneByLaneIfIrregular); };
    const auto speculated = speculateStep(e, address(), 0);
    if (!speculated) return laneByLane();
    const auto loadRows = [&] {
      const unsigned rowLength = speculated->rowLength;
      std::vector<int> repeats(size_t{rowLength} * count);
      for (size_t element = 0; element < repeats.size(); ++element)
        repeats[element] = int(element % count);
      ValueList rows;
      for (unsigned first = 0; first < e.lanes; first += rowLength)
        rows.push_back(e.CreateShuffleVector(
            load(elements(count), at(speculated->address).pointerIfActive(first, rowLength)),
            repeats));
      return e.concatenate(rows);
    };
    return e.emitEither(speculated->holds, loadRows, laneByLane);
  }

  Value* accessLaneByLane(Note note) {
    e.attributeTo(operation, note);
    return emitLaneLoop(e, indexed(), storedPackets_);
  }

  llvm::ArrayRef<LaneValue> storedValues_;
  Value* storedPackets_ = nullptr;
};

}  // namespace

std::optional<llvm::AtomicRMWInst::BinOp> unlockedAtomicOf(const Operation& operation) {
  using Update = llvm::AtomicRMWInst::BinOp;
  if (operation.opcode() != Opcode::Atom || !operation.isSharedOrLocal() ||
      operation.sourcesNamed(OperandName::Data).size() != 1)
    return std::nullopt;
  const Type type = operation.type();
  if (type != Type::F32 && type != Type::F64 && ptx::isFloat(ptx::elementOf(type)))
    return std::nullopt;
  const Update update = updateOf(operation);
  return update != Update::BAD_BINOP ? std::optional(update) : std::nullopt;
}

LaneValues emitMemoryAccess(Emitter& emitter, const Operation& operation,
                            const Sources<LaneValue>& sources) {
  return AccessEmitter(emitter, operation, sources).emit();
}

}  // namespace ocelot::translator
