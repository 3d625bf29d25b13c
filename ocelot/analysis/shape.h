#pragma once

#include "ocelot/analysis/launch_assumptions.h"
#include "ocelot/analysis/pattern.h"
#include "ocelot/kernel/kernel.h"

namespace ocelot::analysis {

/// How a value varies over the lanes of a vector:
///
///     value[lane] = main[lane] + scale * extend(index[lane])
///
/// Most values have a scale of 0. The index term keeps a 32-bit index apart from the 64-bit address
/// computed from it. Widening it would lose its pattern, because the index could wrap around
/// between two lanes; kept apart, the value stays exact and a memory access can test for the wrap.
struct Shape {
  Pattern main;
  uint64_t scale = 0;
  bool isIndexSigned = false;
  Pattern index{};

  static Shape indexed(const Pattern& main, uint64_t scale, bool isSigned, const Pattern& index);

  bool hasIndex() const { return scale != 0; }
  bool isVarying() const { return main.isVarying(); }
  bool isUniform() const { return !hasIndex() && main.isUniform(); }
  /// The value as one pattern, which is varying if there is an index term.
  Pattern plain() const { return hasIndex() ? Pattern::varying(main.lanes(), main.bits()) : main; }

  /// The most precise shape that holds for a value of either shape.
  Shape meet(const Shape& other) const;

  bool operator==(const Shape&) const = default;
};

/// What is fixed when a kernel is compiled.
struct Specialization {
  Dim3 block;
  unsigned lanes = kWarpSize;  ///< 8, 16 or 32
  /// All lanes stand for one thread, so every value is uniform.
  bool isScalar = false;
  LaunchAssumptions assumptions{};
};

/// A thread's `ThreadX`, `ThreadY`, `ThreadZ` or `ThreadIndex`. Lanes past the thread block's end
/// carry on along its last axis, which keeps patterns regular.
uint32_t threadCoordinate(kernel::Input input, Dim3 block, unsigned thread);

/// The transfer function of divergence analysis: the shape of a result of `resultBits`, given the
/// shapes of the operation's sources.
Shape resultShape(const kernel::Operation& operation, std::span<const Shape> sources,
                  unsigned resultBits, const Specialization& specialization);

}  // namespace ocelot::analysis
