#include "translator/emit/adjacent_accesses.h"

#include "translator/emit/lane_spacing.h"

namespace ocelot::translator {
namespace {

constexpr unsigned kMaxMergedElements = 8;

unsigned elementCountOf(const Operation& access) {
  return unsigned(std::max(access.results.size(), access.sourcesNamed(OperandName::Data).size()));
}

unsigned packetSizeOf(const Operation& access) {
  return elementCountOf(access) * bytesOf(access.type());
}

bool isPlainAccess(const Operation& operation) {
  return (operation.opcode() == Opcode::Ld || operation.opcode() == Opcode::St) &&
         !operation.has(Modifier::Volatile) && !operation.address().isConstant;
}

bool overlap(const Operation& a, const Operation& b) {
  return a.offset < b.offset + packetSizeOf(b) && b.offset < a.offset + packetSizeOf(a);
}

/// Whether `later` may become part of one access with any of `earlier`.
bool canJoin(const Operation& later, const std::vector<const Operation*>& earlier) {
  const Operation& first = *earlier.front();
  return isPlainAccess(later) && later.mnemonic == first.mnemonic && later.space == first.space &&
         later.address() == first.address() &&
         std::ranges::none_of(earlier,
                              [&](const Operation* each) { return overlap(*each, later); });
}

bool mayConflict(const Operation& access, const Operation& other) {
  const kernel::Effects own = access.effects();
  const kernel::Effects others = other.effects();
  return others.ordersMemory || others.isExternal ||
         ((own.reads | own.writes) & others.writes) != 0 || (own.writes & others.reads) != 0;
}

}  // namespace

AdjacentAccesses::AdjacentAccesses(Emitter& emitter, const kernel::BasicBlock& block)
    : e_(emitter) {
  std::vector<Parts> open;
  for (const Operation& operation : block.operations) {
    bool hasJoined = false;
    for (Parts& parts : open) {
      if (!hasJoined && canJoin(operation, parts)) {
        parts.push_back(&operation);
        hasJoined = true;
      } else if (mayConflict(*parts[0], operation)) {
        mergeAmong(std::exchange(parts, {}));
      }
    }
    if (!hasJoined && isPlainAccess(operation) && limitFor(operation) > packetSizeOf(operation))
      open.push_back({&operation});
    for (Parts& parts : open)
      if (!parts.empty() && llvm::is_contained(operation.results, parts[0]->address().reg()))
        mergeAmong(std::exchange(parts, {}));
    std::erase(open, Parts{});
  }
  for (Parts& parts : open) mergeAmong(std::move(parts));
}

unsigned AdjacentAccesses::limitFor(const Operation& access) const {
  const Shape& address = e_.plan.divergence().shapeOf(access.address().reg());
  if (e_.plan.isScalar() || address.plain().stepSize() != 1) return 0;
  // Only a vector access gets prefetches, so global packets may be twice as wide as a host's load.
  const unsigned widest =
      std::min(access.isSharedOrLocal() ? 16U : 32U, kMaxMergedElements * bytesOf(access.type()));
  std::optional<LaneSpacing> spacing = spacingOf(address);
  if (!spacing) {
    if (access.opcode() != Opcode::Ld) return 0;
    // Other addresses may turn out to be consecutive, unless they are those of structures.
    const DataDependence& dependence = e_.plan.dependence();
    const unsigned most = std::min(widest, 16U);
    if (dependence.isScattered(access.address())) return most;
    return unsigned(std::min<uint64_t>(
        most, dependence.commonStrideOf(access.address(), e_.plan.divergence())));
  }
  // Packets of different lanes must be the same or disjoint.
  const std::span deltas(spacing->deltas.data(), spacing->groupSize);
  std::ranges::sort(deltas);
  uint64_t limit = widest;
  for (size_t lane = 1; lane < deltas.size(); ++lane)
    if (deltas[lane] != deltas[lane - 1])
      limit = std::min(limit, uint64_t(deltas[lane]) - uint64_t(deltas[lane - 1]));
  return unsigned(limit);
}

void AdjacentAccesses::mergeAmong(Parts candidates) {
  std::ranges::sort(candidates, {}, &Operation::offset);
  const unsigned limit = limitFor(*candidates[0]);
  for (std::span rest(candidates); !rest.empty();) {
    size_t taken = 1;
    unsigned size = packetSizeOf(*rest[0]);
    for (size_t next = 1; next < rest.size() && rest[next]->offset == rest[0]->offset + size;
         ++next) {
      size += packetSizeOf(*rest[next]);
      // Other sizes are worthwhile only if they leave no gap between the lanes.
      if (size == limit || (size < limit && std::has_single_bit(size))) taken = next + 1;
    }
    if (taken > 1) add(rest.first(taken));
    rest = rest.subspan(taken);
  }
}

void AdjacentAccesses::add(std::span<const Operation* const> parts) {
  Operation access = *parts[0];
  access.results.clear();
  access.sources = {access.address()};
  for (const Operation* part : parts) {
    llvm::append_range(access.results, part->results);
    llvm::append_range(access.sources, part->sourcesNamed(OperandName::Data));
    mergedInto_[part] = merged_.size();
  }
  const unsigned count = elementCountOf(access);
  merged_.push_back({std::move(access), parts.size(), 0, LaneValues(count)});
}

std::optional<LaneValues> AdjacentAccesses::emit(const Operation& operation,
                                                 const Sources<LaneValue>& sources) {
  const auto found = mergedInto_.find(&operation);
  if (found == mergedInto_.end()) return std::nullopt;
  auto& [access, partCount, partsEmitted, elements] = merged_[found->second];
  const int64_t position = (operation.offset - access.offset) / bytesOf(access.type());
  if (operation.opcode() == Opcode::Ld) {
    if (partsEmitted++ == 0) elements = emitMemoryAccess(e_, access, {access, sources.address()});
    const auto* own = elements.begin() + position;
    return LaneValues(own, own + operation.results.size());
  }
  llvm::copy(sources.allNamed(OperandName::Data), elements.begin() + position);
  if (++partsEmitted < partCount) return LaneValues{};
  elements.insert(elements.begin(), sources.address());
  return emitMemoryAccess(e_, access, {access, elements});
}

}  // namespace ocelot::translator
