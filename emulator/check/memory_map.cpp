#include "emulator/check/memory_map.h"

#include <fmt/core.h>

#include "ocelot/support/demangle.h"
#include "ocelot/support/text.h"

namespace ocelot::emulator::check {

using records::Finding;

void MemoryMap::add(std::shared_ptr<Region> region) {
  const std::scoped_lock lock(mutex_);
  auto next = regions_.lower_bound(region->start);
  if (next != regions_.begin() && std::prev(next)->second->holds(region->start, 1)) --next;
  const uint64_t end = region->start + std::max<uint64_t>(region->size, 1);
  for (; next != regions_.end() && next->first < end; next = regions_.erase(next))
    next->second->isFreed = true;
  const uint64_t start = region->start;
  regions_.emplace(start, std::move(region));
}

void MemoryMap::release(uint64_t start, uint64_t size, const SharedCallStack& where) {
  const std::scoped_lock lock(mutex_);
  auto next = regions_.lower_bound(start);
  while (next != regions_.end() && next->first - start < std::max<uint64_t>(size, 1)) {
    Region& region = *next->second;
    if (!region.isFreed.exchange(true) && !region.freedAt) region.freedAt = where;
    next = region.kind == Region::Kind::Foreign ? regions_.erase(next) : std::next(next);
  }
}

void MemoryMap::blameForAllocation(Region& region, SharedCallStack where) {
  const std::scoped_lock lock(mutex_);
  region.allocatedAt = std::move(where);
  region.freedAt = nullptr;
}

void MemoryMap::blameForRelease(Region& region, SharedCallStack where) {
  const std::scoped_lock lock(mutex_);
  if (!region.freedAt) region.freedAt = std::move(where);
}

std::shared_ptr<Region> MemoryMap::find(uint64_t address) const {
  std::shared_ptr<Region> region = nearest(address);
  return region && region->holds(address, 1) ? region : nullptr;
}

std::shared_ptr<Region> MemoryMap::nearest(uint64_t address) const {
  constexpr uint64_t kFarthest = uint64_t{1} << 30;
  const std::scoped_lock lock(mutex_);
  const auto above = regions_.upper_bound(address);
  std::shared_ptr<Region> best;
  uint64_t distance = kFarthest;
  const auto consider = [&](const std::shared_ptr<Region>& region, uint64_t gap) {
    // Whatever lies next to the program's own memory is just more of that.
    if (gap >= distance || (region->kind == Region::Kind::Foreign && gap > region->size)) return;
    best = region;
    distance = gap;
  };
  if (above != regions_.begin()) {
    const auto& below = std::prev(above)->second;
    consider(below, address - std::min(address, below->start + below->size));
  }
  if (above != regions_.end()) consider(above->second, above->first - address);
  return best;
}

std::vector<std::shared_ptr<Region>> MemoryMap::liveRegions() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::shared_ptr<Region>> live;
  for (const auto& [start, region] : regions_)
    if (!region->isFreed) live.push_back(region);
  return live;
}

std::string MemoryMap::locate(Finding& finding, const Region& region, uint64_t address) const {
  const std::scoped_lock lock(mutex_);
  if (region.allocatedAt) finding.allocatedAt = *region.allocatedAt;
  if (region.freedAt && region.isFreed) finding.freedAt = *region.freedAt;
  return describe(finding.memory.emplace(records::MemoryPlace{
      address, region.description, int64_t(address - region.start), region.size}));
}

Finding MemoryMap::explainStray(const std::string& action, uint64_t address) const {
  constexpr uint64_t kNullPage = 1 << 16;
  Finding finding{.kind = Finding::Kind::OutOfBounds};
  if (const auto region = nearest(address)) {
    finding.message = fmt::format("{} {}", action, locate(finding, *region, address));
    if (region->isFreed) finding.message += ", which has been freed";
    if (region->isFreed && region->holds(address, 1)) finding.kind = Finding::Kind::UseAfterFree;
    return finding;
  }
  finding.memory = {address};
  finding.message = fmt::format("{} at {:#x}, {}", action, address,
                                address < kNullPage
                                    ? "through a null pointer"
                                    : "which is not device memory: a host pointer, or a wild one");
  return finding;
}

Finding MemoryMap::explainBadRelease(uint64_t address) const {
  const auto region = find(address);
  Finding finding = explainStray("free", address);
  if (region && !region->isFreed)
    finding.message += region->start != address ? ", which is not its start"
                                                : ", by the wrong function for such memory";
  return finding;
}

std::string variableName(const std::string& symbol) {
  const std::string name = demangle(symbol);
  const size_t scope = name.rfind("::");
  return scope == std::string::npos ? name : name.substr(scope + 2);
}

std::string describe(const records::MemoryPlace& place) {
  return fmt::format("at offset {} of {} of {}", place.offset, place.object,
                     counted(place.size, "byte"));
}

}  // namespace ocelot::emulator::check
