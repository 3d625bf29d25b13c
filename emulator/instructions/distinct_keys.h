#pragma once

// Compares each lane's key with those of all earlier lanes, as vector code with no branches.
//
// The result in a lane is the minimum of its key XOR an earlier key. That is at least 2^n exactly
// if no earlier key lies in the same aligned range of 2^n, so one pass serves to count distinct
// addresses, sectors and segments. The keys 0, 4, 64 and 4 give all ones, 4, 64 and 0.

#include "emulator/instructions/lanewise.h"
#include "emulator/instructions/matrix/vectors.h"

namespace ocelot::emulator {

inline constexpr unsigned kHalfWarp = kWarpSize / 2;

/// Works on vectors of at most `VectorBytes`, and of at most a half-warp.
template <class Key, unsigned VectorBytes>
class MinimumXors {
 public:
  /// Lanes that are not among `lanes` get the key of one that is, and so add no distinct key. That
  /// lane is from the same half-warp, unless that has none.
  template <class Source>
  MinimumXors(const Source* keys, LaneMask lanes) {
    unrolled<kChunks>([&]<unsigned Index>() {
      constexpr unsigned kFirst = Index * kWidth;
      const LaneMask inHalf = lanes & LaneMask(lowBits(kHalfWarp) << (kFirst & kHalfWarp));
      const auto filler = Key(keys[std::countr_zero(inHalf != 0 ? inHalf : lanes)]);
      const Chunk own =
          __builtin_convertvector(loadVector<Vector<Source, kWidth>>(keys + kFirst), Chunk);
      const Chunk isActive = (Chunk{} + Key(lanes >> kFirst)) & laneBits();
      storeVector(&keys_[kFirst], isActive != 0 ? own : Chunk{} + filler);
      least_[Index] = ~Chunk{};
    });
    // A broadcast is free from memory, but GCC would otherwise extract each key from its register.
    asm("" : "+m"(keys_));
  }

  const Lanes<Key>& keys() const { return keys_; }

  void compareWithinHalfWarps() {
    unrolled<kChunks>([&]<unsigned Index>() {
      constexpr unsigned kFirst = Index * kWidth;
      compare<Index, kFirst & kHalfWarp, kFirst + kWidth - 1>();
    });
  }

  void compareAcrossHalfWarps() {
    unrolled<kChunks / 2>([&]<unsigned Index>() { compare<kChunks / 2 + Index, 0, kHalfWarp>(); });
  }

  /// 1 in each lane that is the first in its aligned range of `size`, of those compared so far.
  Lanes<Key> findFirstsInRanges(Key size) const {
    Lanes<Key> firsts;
    unrolled<kChunks>([&]<unsigned Index>() {
      storeVector(&firsts[Index * kWidth], least_[Index] >= size ? Chunk{} + 1 : Chunk{});
    });
    return firsts;
  }

 private:
  static constexpr unsigned kWidth = std::min<unsigned>(VectorBytes / sizeof(Key), kHalfWarp);
  static constexpr unsigned kChunks = kWarpSize / kWidth;
  using Chunk = Vector<Key, kWidth>;

  static Chunk laneBits() {
    return []<unsigned... Lane>(std::integer_sequence<unsigned, Lane...>) {
      return Chunk{Key(1U << Lane)...};
    }(std::make_integer_sequence<unsigned, kWidth>());
  }
  static Chunk lesser(Chunk a, Chunk b) { return a < b ? a : b; }

  /// Compares one chunk with the lanes from `First` up to `End`, in two independent chains.
  template <unsigned Index, unsigned First, unsigned End>
  void compare() {
    const auto own = loadVector<Chunk>(&keys_[Index * kWidth]);
    std::array<Chunk, 2> least{least_[Index], ~Chunk{}};
    unrolled<End - First>([&]<unsigned Step>() {
      Chunk xors = own ^ keys_[First + Step];
      if constexpr (First + Step >= Index * kWidth)
        xors |= Chunk(laneBits() <= Key(1U << (First + Step) % kWidth));
      least[Step % 2] = lesser(least[Step % 2], xors);
    });
    least_[Index] = lesser(least[0], least[1]);
  }

  alignas(VectorBytes) Lanes<Key> keys_;
  std::array<Chunk, kChunks> least_;
};

}  // namespace ocelot::emulator
