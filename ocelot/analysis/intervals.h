#pragma once

// Interval arithmetic on the integers and predicates of the kernel IR.
//
// An interval may wrap around, so it needs no sign. In 32 bits, `i - 1` for i from 0 to 255 is the
// 256 values from 0xFFFFFFFF on. Read as signed, that is -1 to 254; read as unsigned, it may be
// anything. Every function returns an interval that holds all possible results.

#include <optional>

#include "ocelot/kernel/operation.h"

namespace ocelot::analysis {

/// The values `first` to `first + span`, modulo 2 to the power of `bits`.
struct Interval {
  uint64_t first = 0;
  uint64_t span = 0;
  unsigned bits = 64;

  struct Bounds {
    __int128_t low;
    __int128_t high;
  };

  static Interval exactly(uint64_t value, unsigned bits) {
    return {value & lowBits(bits), 0, bits};
  }
  static Interval anything(unsigned bits) { return {0, lowBits(bits), bits}; }
  static Interval between(__int128_t low, __int128_t high, unsigned bits);

  bool isExact() const { return span == 0; }
  /// For a predicate.
  bool mayBe(bool truth) const { return !isExact() || first == uint64_t(truth); }
  Bounds bounds(bool isSigned) const;
  Interval join(const Interval& other) const;

  bool operator==(const Interval&) const = default;
};

/// Whether `evaluate` knows the operation, which is then pure and has at most three sources.
bool hasIntervalRule(const kernel::Operation& operation);
Interval evaluate(const kernel::Operation& operation, std::span<const Interval> sources,
                  unsigned resultBits);

/// Narrows the operands of an integer `setp`, given its result.
void assume(const kernel::Operation& comparison, bool result, Interval& a, Interval& b);

}  // namespace ocelot::analysis
