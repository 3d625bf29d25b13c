#include "translator/emit/access.h"

#include "emulator/instructions/indivisible.h"
#include "translator/emit/indivisible.h"
#include "translator/emit/lane_spacing.h"

namespace ocelot::translator {
namespace {

using llvm::Value;
using Memory = Emitter::Memory;

/// Valid shared and local addresses lie below this, so adding two such distances cannot wrap
/// around.
constexpr int64_t kFarDistance = int64_t{1} << 29;

bool isFar(int64_t distance) { return distance <= -kFarDistance || distance >= kFarDistance; }

}  // namespace

Access::Access(Emitter& emitter, const Operation& performed, const Sources<LaneValue>& sources)
    : e(emitter),
      operation(performed),
      bits(bitsOf(operation.type())),
      count(
          unsigned(std::max(sources.allNamed(OperandName::Data).size(), operation.results.size()))),
      address_(sources.address()),
      offset_(operation.offset),
      isStore_(operation.opcode() == Opcode::St) {
  if (operation.isSharedOrLocal() && isFar(offset_))
    address_ = e.varying(
        e.CreateAdd(e.vectorOf(address_),
                    e.CreateVectorSplat(e.lanes, e.getInt32(uint32_t(std::exchange(offset_, 0))))));
}

bool Access::isIndivisible() const {
  return e.features.isAarch64 && emulator::needsIndivisibleAccess(operation);
}

Access Access::at(const LaneValue& sameAddress) const {
  Access other = *this;
  other.address_ = sameAddress;
  return other;
}

Access Access::asStore() const {
  Access other = *this;
  other.isStore_ = true;
  return other;
}

std::optional<LaneSpacing> Access::knownSpacing() const {
  const std::optional<LaneSpacing> result = spacingOf(address_.shape);
  if (!result || mustGoLaneByLane() ||
      (operation.isSharedOrLocal() && std::ranges::any_of(result->deltas, isFar)))
    return std::nullopt;
  return result;
}

// Only this worker touches the thread block's shared and local memory, and kSlack bytes are mapped
// on either side of any valid address in them.
bool Access::isSafeInAllLanes(const LaneSpacing& spacing) const {
  const auto isClose = [](int64_t delta) { return 2 * std::abs(delta) < kernel::window::kSlack; };
  return operation.isSharedOrLocal() && spacing.groupSize == e.lanes &&
         std::ranges::all_of(spacing.deltas, isClose);
}

Value* Access::pointerOf(unsigned lane) const {
  Value* own = e.laneOf(address_, lane);
  return e.offsetBy(operation.isSharedOrLocal()
                        ? e.CreatePtrAdd(e.windowBase(), e.CreateSExt(own, e.getInt64Ty()))
                        : e.CreateIntToPtr(own, e.getPtrTy()),
                    offset_);
}

Value* Access::pointerIfActive(unsigned first, unsigned groupSize) const {
  if (groupSize == e.lanes) return pointerOf(first);
  return e.CreateSelect(e.CreateIsNotNull(e.CreateAnd(e.mask, lowBits(groupSize) << first)),
                        pointerOf(first), isIndivisible() ? e.buffer(0) : e.state);
}

IndexedAccess Access::indexed() const {
  const Shape& shape = address_.shape;
  IndexedAccess access{.elementBits = bits,
                       .count = count,
                       .isVolatile = isVolatile(),
                       .isIndivisible = isIndivisible()};
  if (shape.hasIndex() && shape.main.isUniform()) {
    access.base = e.CreateIntToPtr(address_.main[0], e.getPtrTy());
    access.indices = e.vectorOf(shape.index, address_.index);
    access.areIndicesSigned = shape.isIndexSigned;
    access.scale = shape.scale;
  } else {
    access.base =
        operation.isSharedOrLocal() ? e.windowBase() : llvm::ConstantPointerNull::get(e.getPtrTy());
    access.indices = e.vectorOf(address_);
    access.areIndicesSigned = true;
  }
  access.base = e.offsetBy(access.base, offset_);
  return access;
}

Value* Access::load(llvm::Type* type, Value* pointer) const {
  if (operation.space == ptx::Space::Param ||
      (operation.space == ptx::Space::Shared && e.isSharedConstant && !isVolatile()))
    return e.loadInvariant(type, pointer);
  if (isIndivisible()) return loadIndivisibly(e, type, pointer);
  llvm::LoadInst* access = e.load(type, pointer, memory());
  access->setVolatile(isVolatile());
  return access;
}

void Access::store(Value* value, Value* pointer) const {
  if (isIndivisible()) return storeIndivisibly(e, value, pointer);
  e.store(value, pointer, memory())->setVolatile(isVolatile());
}

Memory Access::memory() const {
  if (operation.isSharedOrLocal()) return Memory::SharedOrLocal;
  return operation.space == ptx::Space::Generic ? Memory::Anywhere : Memory::Global;
}

}  // namespace ocelot::translator
