// The instructions that only tools have.

#include "emulator/instructions/access_cost.h"
#include "emulator/instructions/handlers.h"
#include "emulator/instructions/lanewise.h"

namespace ocelot::emulator {
namespace {

constexpr unsigned kSectorSize = 32;
constexpr unsigned kHalfWarp = kWarpSize / 2;
constexpr unsigned kBankRow = 128;

/// For each of `count` keys, the least that it differs from any before it, bit by bit. A key is
/// the first in its aligned run of 2^n if that is at least 2^n.
template <class Key>
Lanes<Key> noveltiesOf(const Key* keys, unsigned count) {
  Lanes<Key> least;
  least.fill(~Key{0});
  if (std::is_sorted(keys, keys + count)) {
    for (unsigned index = 1; index < count; ++index) least[index] = keys[index] ^ keys[index - 1];
    return least;
  }
  Lanes<Key> all{};
  std::copy_n(keys, count, all.begin());
  for (Key earlier = 0; earlier + 1 < count; ++earlier)
    for (Key index = 0; index < kWarpSize; ++index)
      least[index] = std::min(least[index], (all[index] ^ all[earlier]) | -Key(index <= earlier));
  return least;
}

template <class Key>
uint64_t countAtLeast(const Lanes<Key>& novelties, unsigned count, unsigned size) {
  return uint64_t(std::count_if(novelties.begin(), novelties.begin() + count,
                                [size](Key each) { return each >= size; }));
}

template <class Key>
uint64_t footprintWith(const uint64_t* addresses, LaneMask lanes, unsigned bytes) {
  Lanes<Key> keys{};
  unsigned count = 0;
  for (const unsigned lane : SetBits(lanes)) keys[count++] = Key(addresses[lane]);
  const auto lower = unsigned(std::popcount(lanes & lowBits(kHalfWarp)));
  const Lanes<Key> inWarp = noveltiesOf(keys.data(), count);
  const uint64_t segments =
      countAtLeast(inWarp, lower, kSegmentSize) +
      countAtLeast(noveltiesOf(keys.data() + lower, count - lower), count - lower, kSegmentSize);
  const uint64_t halves = uint64_t(lower != 0) + uint64_t(lower != count);
  return countAtLeast(inWarp, count, kSectorSize) |
         countAtLeast(inWarp, count, bytes) * bytes << 16 | segments << 32 |
         halves << kHalfWarpsShift;
}

bool pairsUp(const uint32_t* addresses, LaneMask lanes, unsigned distance, unsigned unit) {
  for (const unsigned lane : SetBits(lanes))
    if ((lanes >> (lane ^ distance) & 1) != 0 &&
        (addresses[lane] ^ addresses[lane ^ distance]) >= unit)
      return false;
  return true;
}

unsigned wavefrontsOf(const uint32_t* addresses, LaneMask lanes, unsigned unit) {
  Lanes<uint32_t> keys{};
  unsigned count = 0;
  for (const unsigned lane : SetBits(lanes)) keys[count++] = addresses[lane];
  const Lanes<uint32_t> novelties = noveltiesOf(keys.data(), count);
  Lanes<uint8_t> words{};
  for (unsigned index = 0; index < count; ++index)
    words[keys[index] % kBankRow >> std::countr_zero(unit)] += uint8_t(novelties[index] >= unit);
  return std::ranges::max(words);
}

unsigned widthIn(const Issue& issue) {
  return std::bit_floor(std::clamp(unsigned(issue.read(1, *issue.activeLanes())), 1U, kSectorSize));
}

template <class T>
void deliver(const Issue& issue, T value) {
  Lanes<T> values;
  values.fill(value);
  copyLanes(issue.active, issue.result<T>(), values.data());
}

struct Footprint {
  static void run(const Issue& issue) {
    deliver(issue, footprintOf(issue.source<uint64_t>(0), issue.active, widthIn(issue)));
  }
};

struct Conflicts {
  static void run(const Issue& issue) {
    deliver(issue, bankConflictsOf(issue.source<uint32_t>(0), issue.active, widthIn(issue),
                                   issue.read(2, *issue.activeLanes()) != 0));
  }
};

/// No other worker has this memory.
template <bool IsMaximum>
void update(const Issue& issue) {
  const LaneMask lanes =
      issue.operation().has(Modifier::Uni) ? issue.active & -issue.active : issue.active;
  for (const unsigned lane : SetBits(lanes)) {
    uint64_t& cell = *issue.pointer<uint64_t>(0, lane);
    const uint64_t value = issue.source<uint64_t>(1)[lane];
    cell = IsMaximum ? std::max(cell, value) : cell + value;
  }
}

}  // namespace

uint64_t footprintOf(const uint64_t* addresses, LaneMask lanes, unsigned bytes) {
  uint64_t differences = 0;
  for (const unsigned lane : SetBits(lanes))
    differences |= addresses[lane] ^ addresses[*SetBits(lanes)];
  return differences >> 32 == 0 ? footprintWith<uint32_t>(addresses, lanes, bytes)
                                : footprintWith<uint64_t>(addresses, lanes, bytes);
}

uint32_t bankConflictsOf(const uint32_t* addresses, LaneMask lanes, unsigned bytes, bool isLoad) {
  const unsigned unit = std::clamp(bytes, 4U, 16U);
  unsigned group = kBankRow / unit;
  if (isLoad && group < kWarpSize &&
      (pairsUp(addresses, lanes, 1, unit) || pairsUp(addresses, lanes, 2, unit)))
    group *= 2;
  uint32_t conflicts = 0;
  for (unsigned first = 0; first < kWarpSize; first += group)
    if (const LaneMask members = lanes & LaneMask(lowBits(group) << first); members != 0)
      conflicts += wavefrontsOf(addresses, members, unit) - 1;
  return conflicts;
}

Handler toolHandler(const Operation& operation) {
  switch (operation.opcode()) {
  case Opcode::ToolUpdate: return operation.has(Modifier::Max) ? update<true> : update<false>;
  case Opcode::ToolFootprint: return forThisCpu<Footprint>();
  case Opcode::ToolConflicts: return forThisCpu<Conflicts>();
  default: return nullptr;
  }
}

}  // namespace ocelot::emulator
