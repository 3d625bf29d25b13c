#pragma once

#include <map>
#include <mutex>

#include "emulator/check/written_bytes.h"
#include "ocelot/records/finding.h"

namespace ocelot::emulator::check {

/// Many regions come from the same call.
using SharedCallStack = std::shared_ptr<const records::CallStack>;

/// An allocation, or a variable of a module.
struct Region {
  enum class Kind : uint8_t {
    Device,
    Heap,        ///< From device `malloc`
    Accessible,  ///< Managed or pinned
    Foreign,     ///< Registered or mapped: once released, its addresses are the program's again
    Fixed,       ///< A variable or an array
  };

  Region(Kind sort, uint64_t first, uint64_t bytes, std::string what)
      : kind(sort),
        start(first),
        size(bytes),
        description(std::move(what)),
        written(bytes, WrittenBytes::Use::Shared) {
    if (!isTracked()) written.addAll();
  }

  /// Whether the range lies wholly inside.
  bool holds(uint64_t address, uint64_t bytes) const {
    return address - start <= size && bytes <= size - (address - start);
  }
  /// Whether every write to it can be seen. If not, all of it counts as written.
  bool isTracked() const { return kind == Kind::Device || kind == Kind::Heap; }

  Kind kind;
  uint64_t start;
  uint64_t size;
  std::string description;  ///< Such as `a device allocation`
  WrittenBytes written;
  std::atomic<bool> isFreed = false;
  // These two belong to the map's lock, and may be null.
  SharedCallStack allocatedAt;
  SharedCallStack freedAt;
};

/// The memory that kernels may use, and that which they once could. Any thread may call it.
class MemoryMap {
 public:
  /// It replaces the regions that it overlaps.
  void add(std::shared_ptr<Region> region);
  /// Frees the regions that start in the range.
  void release(uint64_t start, uint64_t size, const SharedCallStack& where);
  /// For when the call that is to blame comes before or after the event. The first blame for a
  /// release stands.
  void blameForAllocation(Region& region, SharedCallStack where);
  void blameForRelease(Region& region, SharedCallStack where);

  /// The region that holds the address, freed or not, or null.
  std::shared_ptr<Region> find(uint64_t address) const;
  /// The same, or else the closest one that the address may have strayed from.
  std::shared_ptr<Region> nearest(uint64_t address) const;
  std::vector<std::shared_ptr<Region>> liveRegions() const;

  /// Fills in the finding's memory and its history. Returns words such as `at offset 8 of a device
  /// allocation of 400 bytes`.
  std::string locate(records::Finding& finding, const Region& region, uint64_t address) const;
  /// The finding for an `action`, such as `write of 4 bytes`, that no live region has room for.
  records::Finding explainStray(const std::string& action, uint64_t address) const;
  /// The finding for freeing what is not the start of a live region of the right kind.
  records::Finding explainBadRelease(uint64_t address) const;

 private:
  mutable std::mutex mutex_;
  std::map<uint64_t, std::shared_ptr<Region>> regions_;
};

/// The words that MemoryMap::locate returns.
std::string describe(const records::MemoryPlace& place);

/// `tile` for the symbol of `kernel(float*)::tile`.
std::string variableName(const std::string& symbol);

}  // namespace ocelot::emulator::check
