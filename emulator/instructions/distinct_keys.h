#pragma once

// Compares each lane's key with those of all earlier lanes, as vector code with no branches.
//
// The result in a lane is the minimum of its key XOR an earlier key. That is at least 2^n exactly
// if no earlier key lies in the same aligned range of 2^n, so one pass serves to count distinct
// addresses, sectors and segments. The keys 0, 4, 64 and 4 give all ones, 4, 64 and 0.

#include "emulator/instructions/lanewise.h"
#include "emulator/instructions/matrix/vectors.h"

namespace ocelot::emulator {

/// The lanes are taken in chunks of this many, and `first` and `end` below are multiples of it.
inline constexpr unsigned kKeyChunk = 8;

template <class Key>
class MinimumXors {
 public:
  /// Lanes that are not among `lanes` get the key of one that is, and so add no distinct key. That
  /// lane is from the same group of `groupSize`, unless the group has none.
  template <class Source>
  MinimumXors(const Source* keys, LaneMask lanes, unsigned groupSize) {
    for (unsigned first = 0; first < kWarpSize; first += kKeyChunk) {
      const LaneMask inGroup = lanes & LaneMask(lowBits(groupSize) << (first & -groupSize));
      const auto filler = Key(keys[std::countr_zero(inGroup != 0 ? inGroup : lanes)]);
      const Chunk own =
          __builtin_convertvector(loadVector<Vector<Source, kKeyChunk>>(keys + first), Chunk);
      const Chunk isActive = (Chunk{} + (lanes >> first)) & loadBits();
      storeVector(&keys_[first], isActive != 0 ? own : Chunk{} + filler);
    }
    least_.fill(~Key{0});
  }

  Key key(unsigned lane) const { return keys_[lane]; }

  /// Compares the lanes from `first` up to `end` with each other.
  void compareWithin(unsigned first, unsigned end) {
    for (unsigned chunk = first; chunk < end; chunk += kKeyChunk) {
      const auto own = loadVector<Chunk>(&keys_[chunk]);
      Chunk least = ~Chunk{};
      unrolled<kKeyChunk - 1>([&]<unsigned Earlier>() {
        const auto isNotLater = Chunk(loadBits() <= Key{1} << Earlier);
        least = lesser(least, (own ^ keys_[chunk + Earlier]) | isNotLater);
      });
      storeVector(&least_[chunk], least);
      const unsigned firstEarlier = first;
      compareWithEarlier(chunk, chunk + kKeyChunk, firstEarlier, chunk);
    }
  }

  /// Compares the lanes from `first` up to `end` with those from `firstEarlier` up to `endEarlier`.
  void compareWithEarlier(unsigned first, unsigned end, unsigned firstEarlier,
                          unsigned endEarlier) {
    for (unsigned chunk = first; chunk < end; chunk += kKeyChunk) {
      const auto own = loadVector<Chunk>(&keys_[chunk]);
      auto least = loadVector<Chunk>(&least_[chunk]);
      for (unsigned earlier = firstEarlier; earlier < endEarlier; earlier += kKeyChunk)
        unrolled<kKeyChunk>(
            [&]<unsigned Index>() { least = lesser(least, own ^ keys_[earlier + Index]); });
      storeVector(&least_[chunk], least);
    }
  }

  /// The lanes that are the first in their aligned range of `size`, of those compared so far.
  LaneMask firstsInRanges(unsigned size) const {
    LaneMask firsts = 0;
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      firsts |= kLaneBits[lane] & -LaneMask{least_[lane] >= size};
    return firsts;
  }

 private:
  using Chunk = Vector<Key, kKeyChunk>;

  static Chunk loadBits() { return Chunk{1, 2, 4, 8, 16, 32, 64, 128}; }
  static Chunk lesser(Chunk a, Chunk b) { return a < b ? a : b; }

  alignas(sizeof(Chunk)) Lanes<Key> keys_;
  alignas(sizeof(Chunk)) Lanes<Key> least_;
};

}  // namespace ocelot::emulator
