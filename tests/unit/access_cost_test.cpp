// The vector code that prices a warp's access, against its definition written with sets.

#include "emulator/instructions/access_cost.h"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>

namespace ocelot::emulator {
namespace {

struct RandomAccess {
  /// From a few bytes apart to beyond 32 bits, and often with pairs of equal addresses.
  explicit RandomAccess(std::mt19937_64& random) : bytes(1U << random() % 5) {
    const uint64_t base = random();
    const uint64_t spread = lowBits(unsigned(4 + random() % (random() % 4 == 0 ? 36 : 8)));
    const uint64_t stride = random() % 3 == 0 ? 1U << random() % 20 : 1;
    const auto twin = unsigned(random() % 4);
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      addresses[lane] =
          (lane & twin) != 0 ? addresses[lane & ~twin] : base + (random() & spread) * stride;
    const auto some = LaneMask(random());
    lanes = std::array{kAllLanes, some, some >> 16, some << 16}[random() % 4];
    if (lanes == 0) lanes = 1;
  }

  uint64_t rangesOf(unsigned size, LaneMask among = kAllLanes) const {
    std::set<uint64_t> ranges;
    for (const unsigned lane : SetBits(lanes & among)) ranges.insert(addresses[lane] / size);
    return ranges.size();
  }

  unsigned bytes;
  Lanes<uint64_t> addresses{};
  LaneMask lanes;
};

TEST(AccessCost, CountsSectorsAddressesAndSegments) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 5000; ++round) {
    const RandomAccess access(random);
    const uint64_t lower = access.rangesOf(kSegmentSize, 0xFFFF);
    const uint64_t upper = access.rangesOf(kSegmentSize, 0xFFFF0000);
    for (const AccessCostRoutines& routines : supportedAccessCostRoutines())
      ASSERT_EQ(routines.footprint(access.addresses.data(), access.lanes, access.bytes),
                access.rangesOf(kSectorBytes) | access.rangesOf(access.bytes) << 8 |
                    (lower + upper) << 16 | (lower != 0 && upper != 0 ? 2 : 1) << kHalfWarpsShift)
          << round;
  }
}

uint32_t conflictsByDefinition(const Lanes<uint32_t>& addresses, LaneMask lanes, unsigned unit,
                               bool isLoad) {
  const auto pairsMatch = [&](unsigned distance) {
    bool match = true;
    for (const unsigned lane : SetBits(lanes))
      match &= (lanes >> (lane ^ distance) & 1) == 0 ||
               addresses[lane] / unit == addresses[lane ^ distance] / unit;
    return match;
  };
  const unsigned group = (isLoad && (pairsMatch(1) || pairsMatch(2)) ? 256 : 128) / unit;
  std::map<unsigned, std::map<uint32_t, std::set<uint32_t>>> unitsByGroupAndBank;
  for (const unsigned lane : SetBits(lanes))
    unitsByGroupAndBank[lane / group][addresses[lane] % 128 / unit].insert(addresses[lane] / unit);
  size_t conflicts = 0;
  for (const auto& [number, banks] : unitsByGroupAndBank) {
    size_t wavefronts = 0;
    for (const auto& [bank, units] : banks) wavefronts = std::max(wavefronts, units.size());
    conflicts += wavefronts - 1;
  }
  return uint32_t(conflicts);
}

TEST(AccessCost, CountsBankConflicts) {
  std::mt19937_64 random(2);
  for (int round = 0; round < 5000; ++round) {
    const RandomAccess access(random);
    Lanes<uint32_t> addresses;
    std::ranges::copy(access.addresses, addresses.begin());
    const bool isLoad = round % 2 == 0;
    for (const AccessCostRoutines& routines : supportedAccessCostRoutines())
      ASSERT_EQ(routines.bankConflicts(addresses.data(), access.lanes, access.bytes, isLoad),
                conflictsByDefinition(addresses, access.lanes, std::max(access.bytes, 4U), isLoad))
          << round;
  }
}

}  // namespace
}  // namespace ocelot::emulator
