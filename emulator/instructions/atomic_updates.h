#pragma once

// What each `atom` makes of the value in memory, as stateless functions without branches, so that
// loops over them vectorise. Values are held as unsigned integers of their width.

#include <bit>
#include <cmath>

#include "emulator/instructions/float_format.h"
#include "emulator/instructions/small_floats.h"
#include "emulator/issue.h"

namespace ocelot::emulator {

/// All that an update depends on.
template <class T>
struct AtomicInputs {
  T old;
  T operand;
  T replacement = 0;      ///< What `cas` stores
  bool isShared = false;  ///< Whether the address is in shared or local memory
};

/// `Value` is the integer type as which `min` and `max` compare.
template <Modifier Name, class Value>
struct IntegerUpdate {
  using Bits = std::make_unsigned_t<Value>;

  Bits operator()(const AtomicInputs<Bits>& inputs) const {
    const Bits a = inputs.old;
    const Bits b = inputs.operand;
    switch (Name) {
    case Modifier::And: return a & b;
    case Modifier::Or: return a | b;
    case Modifier::Xor: return a ^ b;
    case Modifier::Add: return Bits(a + b);
    case Modifier::Inc: return a >= b ? Bits{0} : Bits(a + 1);
    case Modifier::Dec: return Bits(a - 1) >= b ? b : Bits(a - 1);
    case Modifier::Min: return Value(a) < Value(b) ? a : b;
    case Modifier::Max: return Value(a) < Value(b) ? b : a;
    case Modifier::Cas: return a == b ? inputs.replacement : a;
    default: return b;
    }
  }
};

/// `atom.add.f32`. As the PTX manual says, it flushes subnormals in global memory but not in shared
/// memory.
struct SingleAddition {
  using Bits = uint32_t;

  Bits operator()(const AtomicInputs<Bits>& inputs) const {
    const Bits keptOfSubnormal = inputs.isShared ? ~0U : 0x80000000;
    const auto flushed = [=](Bits bits) {
      return (bits & 0x7F800000) != 0 ? bits : bits & keptOfSubnormal;
    };
    return flushed(std::bit_cast<Bits>(std::bit_cast<float>(flushed(inputs.old)) +
                                       std::bit_cast<float>(flushed(inputs.operand))));
  }
};

/// `atom.add.f64`, or `atom.add.noftz.f32`.
template <class Float, class Word>
struct PlainAddition {
  using Bits = Word;

  Bits operator()(const AtomicInputs<Bits>& inputs) const {
    return std::bit_cast<Bits>(std::bit_cast<Float>(inputs.old) +
                               std::bit_cast<Float>(inputs.operand));
  }
};

using DoubleAddition = PlainAddition<double, uint64_t>;

/// `add`, `min` or `max` of f16 or bf16. f32 is wide enough that rounding twice is harmless.
template <Modifier Name, Type Format>
struct HalfUpdate {
  using Bits = uint16_t;

  Bits operator()(const AtomicInputs<Bits>& inputs) const {
    const auto widened = [](uint32_t half) {
      return std::bit_cast<float>(Format == Type::F16 ? widenSmallFloat<5, 10, float>(half)
                                                      : half << 16);
    };
    const float a = widened(inputs.old);
    const float b = widened(inputs.operand);
    const float combined = Name == Modifier::Add ? a + b : minOrMax<Name == Modifier::Max>(a, b);
    const auto bits = std::bit_cast<uint32_t>(combined);
    if (Format == Type::F16) return Bits(narrowToHalf<float>(bits));
    return Bits(std::isnan(combined) ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
  }
};

/// Applies a HalfUpdate to both halves of a word.
template <class Half>
struct PairUpdate {
  using Bits = uint32_t;

  Bits operator()(const AtomicInputs<Bits>& inputs) const {
    const auto half = [&](unsigned shift) {
      return Bits{Half{}({uint16_t(inputs.old >> shift), uint16_t(inputs.operand >> shift)})}
             << shift;
    };
    return half(0) | half(16);
  }
};

}  // namespace ocelot::emulator
