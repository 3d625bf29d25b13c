#pragma once

// Traces what the values of registers are computed from. For this grid-stride loop:
//
//     for (int i = first; i < n; i += gridDim.x * blockDim.x) out[i] = table[keys[i]];
//
// the step depends on the grid's size, so the loop `stridesOverGrid`. The address of `table[...]`
// depends on loaded data that differs between lanes, so it `isScattered`; that of `out[i]` is not.
//
// The analysis ignores control flow: a register depends on whatever any of its definitions does.
// `uniqueDefinitionOf` is exact. The other answers are heuristics, which may choose between correct
// forms of code but prove nothing.

#include <vector>

#include "ocelot/analysis/divergence.h"

namespace ocelot::translator {

class DataDependence {
 public:
  /// The kernel must outlive this.
  DataDependence(const kernel::Kernel& kernel, const analysis::Divergence& divergence);

  /// The operation that writes the value's register. Null for a constant, or if there are several.
  const kernel::Operation* uniqueDefinitionOf(const kernel::Value& value) const;
  /// A number that divides the difference between any two lanes' values, unless they have wrapped
  /// around. It is 12 for the address of `points[f(i)]`, if a point has 12 bytes, and 0 if all are
  /// equal.
  uint64_t commonStrideOf(const kernel::Value& value, const analysis::Divergence& divergence,
                          unsigned depth = 0) const;
  /// Whether neighbouring lanes probably hold values far apart. They do if the value is computed
  /// from data that differs between lanes, or from the lane's number times a variable.
  bool isScattered(const kernel::Value& value) const { return dependsOn(value, kScattered); }
  /// Whether it is scattered for the second of those reasons, as where each thread has a row.
  bool hasVariableStride(const kernel::Value& value) const { return dependsOn(value, kStrided); }
  /// Whether the value comes from a division that differs between lanes, as when an index is split
  /// into a row and a column. Most slices then have one row, and consecutive columns.
  bool hasQuotient(const kernel::Value& value) const { return dependsOn(value, kQuotient); }
  /// Whether the value differs between lanes only through such a row, and so probably does not.
  bool isProbablyUniform(const kernel::Value& value) const {
    return hasQuotient(value) && !dependsOn(value, kScattered | kColumn);
  }
  /// Whether the value is rounded from floats that follow from the thread's index, as when a kernel
  /// rotates or scales an image. It then moves steadily from one thread block to the next.
  bool resamples(const kernel::Value& value) const {
    return dependsOn(value, kRounded) && !isScattered(value);
  }
  /// Whether the loop has an induction variable whose step depends on `gridDim`, or is an unknown
  /// number of large tiles, as when the host passes the grid's size as an argument.
  bool stridesOverGrid(const analysis::Loop& loop) const {
    return hasStepFrom(loop, kGridDim | kTiles);
  }
  /// Whether the threads share out the loop's iterations, as in `for (i = threadIdx.x; i < n;
  /// ...)`. Then its step depends on `blockDim`, or its end on the thread's index but on no data.
  bool stridesOverBlock(const analysis::Loop& loop) const;
  /// How many of the loop's loads, or stores, access consecutive elements far from those of the
  /// last iteration, as when each thread marches down a column. `access` is `Ld` or `St`.
  unsigned countRowsOf(const analysis::Loop& loop, kernel::Opcode access,
                       const analysis::Divergence& divergence) const;

 private:
  using Dependencies = uint16_t;

  static constexpr Dependencies kScattered = 1;
  static constexpr Dependencies kGridDim = 2;
  static constexpr Dependencies kBlockDim = 4;
  /// Is a uniform multiple of a large power of two. What is computed from it need not be.
  static constexpr Dependencies kTiles = 8;
  static constexpr Dependencies kQuotient = 16;
  /// Depends on the lane's number other than through a quotient.
  static constexpr Dependencies kColumn = 32;
  static constexpr Dependencies kStrided = 64;
  static constexpr Dependencies kThreadIndex = 128;
  static constexpr Dependencies kRounded = 256;

  struct RegisterFacts {
    const kernel::Operation* lastDefinition = nullptr;
    unsigned definitionCount = 0;
    kernel::BlockId lastDefinedIn = 0;
    Dependencies dependencies = 0;  ///< A set of the flags above
  };

  bool dependsOn(const kernel::Value& value, Dependencies dependency) const {
    return !value.isConstant && (facts_[value.reg()].dependencies & dependency) != 0;
  }
  static Dependencies dependenciesOf(kernel::Input input);
  Dependencies dependenciesOf(const kernel::Operation& operation,
                              const analysis::Divergence& divergence) const;
  bool variesIn(const analysis::Loop& loop, const kernel::Value& value) const;
  /// Null unless exactly one of the two operands varies in the loop.
  const kernel::Value* invariantOperandOf(const kernel::Operation& operation,
                                          const analysis::Loop& loop) const;
  /// What the operation adds to an induction variable of the loop, or null.
  const kernel::Value* inductionStepOf(const kernel::Operation& operation,
                                       const analysis::Loop& loop) const;
  bool hasStepFrom(const analysis::Loop& loop, Dependencies dependency) const;

  const kernel::Kernel& kernel_;
  std::vector<RegisterFacts> facts_;
};

}  // namespace ocelot::translator
