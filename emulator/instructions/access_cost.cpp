#include "emulator/instructions/access_cost.h"

#include "emulator/instructions/distinct_keys.h"
#include "emulator/register_layout.h"

namespace ocelot::emulator {
namespace {

constexpr unsigned kBytesInAllBanks = 128;

template <class Key, unsigned VectorBytes>
uint64_t footprintWith(const uint64_t* addresses, LaneMask lanes, unsigned bytes) {
  MinimumXors<Key, VectorBytes> xors(addresses, lanes);
  xors.compareWithinHalfWarps();
  const Lanes<Key> segments = xors.findFirstsInRanges(kSegmentSize);
  xors.compareAcrossHalfWarps();
  const Lanes<Key> sectors = xors.findFirstsInRanges(kSectorBytes);
  const Lanes<Key> distinct = xors.findFirstsInRanges(bytes);
  Key counts = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    counts += sectors[lane] | distinct[lane] << 8 | segments[lane] << 16;
  // A half-warp with no active lane has been counted as one segment.
  const bool hasOneHalf = (lanes & lowBits(kHalfWarp)) == 0 || lanes >> kHalfWarp == 0;
  return hasOneHalf ? counts - (1 << 16) + (1 << kHalfWarpsShift) : counts + (2 << kHalfWarpsShift);
}

/// Whether the lanes' addresses are the same from bit `lowBitCount` up.
template <class Address>
bool differOnlyInLowBits(const Address* addresses, LaneMask lanes, unsigned lowBitCount) {
  uint32_t differences = 0;
  const Address first = addresses[*SetBits(lanes)];
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    differences |= uint32_t((addresses[lane] ^ first) >> lowBitCount) &
                   -uint32_t{(lanes & kLaneBits[lane]) != 0};
  return differences == 0;
}

template <unsigned VectorBytes>
uint64_t findFootprint(const uint64_t* addresses, LaneMask lanes, unsigned bytes) {
  return differOnlyInLowBits(addresses, lanes, 32)
             ? footprintWith<uint32_t, VectorBytes>(addresses, lanes, bytes)
             : footprintWith<uint64_t, VectorBytes>(addresses, lanes, bytes);
}

/// Whether each lane accesses the same `unit` of bytes as lane `lane ^ Distance`, where both are
/// active. A GPU serves twice as many lanes of such a wide load at once.
template <unsigned Distance>
bool doLanePairsMatch(const uint32_t* addresses, LaneMask lanes, unsigned unit) {
  constexpr LaneMask kLowerOfPairs = Distance == 1 ? 0x55555555 : 0x33333333;
  LaneMask pairs = lanes & lanes >> Distance & kLowerOfPairs;
  for (; pairs != 0; pairs &= pairs - 1)
    if (const int lane = std::countr_zero(pairs);
        (addresses[lane] ^ addresses[lane + Distance]) >= unit)
      return false;
  return true;
}

/// The 32 bytes that start at `32 - n` have a 1 in position n, and those at 0 have none.
alignas(kCacheLine) constexpr auto kOneHot = [] {
  std::array<uint8_t, size_t{2} * kWarpSize> bytes{};
  bytes[kWarpSize] = 1;
  return bytes;
}();

/// The number of distinct keys that have each remainder by `bins`, which is 16 or 32.
template <class Key>
Lanes<uint8_t> countKeysInBins(const Lanes<uint32_t>& keys, LaneMask lanes, unsigned bins) {
  using Counts = Vector<uint8_t, kWarpSize>;
  MinimumXors<Key, 32> xors(keys.data(), lanes);
  xors.compareWithinHalfWarps();
  xors.compareAcrossHalfWarps();
  Lanes<Key> starts = xors.findFirstsInRanges(1);
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    starts[lane] = Key(Key(-starts[lane]) & Key(kWarpSize - (xors.keys()[lane] & Key(bins - 1))));
  asm("" : "+m"(starts));  // Loading each is quicker than extracting it from a register
  Counts counts{};
  unrolled<kWarpSize>(
      [&]<unsigned Lane>() { counts += loadVector<Counts>(&kOneHot[starts[Lane]]); });
  return __builtin_bit_cast(Lanes<uint8_t>, counts);
}

/// The lanes are served in `Groups` groups, and each needs as many wavefronts as it has distinct
/// addresses in one bank. A lane's key is its address in units, followed by its group, so that the
/// key's low bits name both bank and group.
template <unsigned Groups>
uint32_t conflictsInGroups(const uint32_t* addresses, LaneMask lanes, unsigned unit) {
  const int unitBits = std::countr_zero(unit);
  const unsigned bins = Groups * kBytesInAllBanks >> unitBits;
  Lanes<uint32_t> keys;
  uint32_t usedBins = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    keys[lane] = (addresses[lane] >> unitBits) * Groups + lane / (kWarpSize / Groups);
    usedBins |= uint32_t{(lanes & kLaneBits[lane]) != 0} << (keys[lane] & (bins - 1));
  }
  if (std::popcount(usedBins) == std::popcount(lanes)) return 0;
  const Lanes<uint8_t> counts = differOnlyInLowBits(keys.data(), lanes, 16)
                                    ? countKeysInBins<uint16_t>(keys, lanes, bins)
                                    : countKeysInBins<uint32_t>(keys, lanes, bins);
  uint32_t conflicts = 0;
  for (unsigned group = 0; group < Groups; ++group) {
    uint8_t wavefronts = 1;
    for (unsigned bin = group; bin < kWarpSize; bin += Groups)
      wavefronts = std::max(wavefronts, counts[bin]);
    conflicts += wavefronts - 1;
  }
  return conflicts;
}

uint32_t findConflicts(const uint32_t* addresses, LaneMask lanes, unsigned bytes, bool isLoad) {
  const unsigned unit = std::clamp(bytes, 4U, 16U);
  unsigned groups = unit / 4;
  if (isLoad && groups > 1 &&
      (doLanePairsMatch<1>(addresses, lanes, unit) || doLanePairsMatch<2>(addresses, lanes, unit)))
    groups /= 2;
  if (groups == 1) return conflictsInGroups<1>(addresses, lanes, unit);
  return groups == 2 ? conflictsInGroups<2>(addresses, lanes, unit)
                     : conflictsInGroups<4>(addresses, lanes, unit);
}

#ifdef __x86_64__
template <auto Function, class... Arguments>
[[gnu::flatten, gnu::target("avx2")]] auto callWithAvx2(Arguments... arguments) {
  return Function(arguments...);
}

template <auto Function, class... Arguments>
[[gnu::flatten, gnu::target("avx512vl,avx512bw")]] auto callWithAvx512(Arguments... arguments) {
  return Function(arguments...);
}
#endif

const AccessCostRoutines& fastestRoutines() {
  static const AccessCostRoutines routines = supportedAccessCostRoutines().back();
  return routines;
}

}  // namespace

std::vector<AccessCostRoutines> supportedAccessCostRoutines() {
  std::vector<AccessCostRoutines> supported{{findFootprint<16>, findConflicts}};
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2"))
    supported.push_back({callWithAvx2<findFootprint<32>>, callWithAvx2<findConflicts>});
  if (__builtin_cpu_supports("avx512vl"))
    supported.push_back({callWithAvx512<findFootprint<64>>, callWithAvx2<findConflicts>});
#endif
  return supported;
}

uint64_t footprintOf(const uint64_t* addresses, LaneMask lanes, unsigned bytes) {
  return fastestRoutines().footprint(addresses, lanes, bytes);
}

uint32_t bankConflictsOf(const uint32_t* addresses, LaneMask lanes, unsigned bytes, bool isLoad) {
  return fastestRoutines().bankConflicts(addresses, lanes, bytes, isLoad);
}

}  // namespace ocelot::emulator
