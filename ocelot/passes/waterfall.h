#pragma once

// Builds the waterfall loop that separate_rows.h shows.

#include "ocelot/passes/code_ranges.h"

namespace ocelot::passes {

struct Waterfall {
  Place start;
  Place end;  ///< In the same loop as `start`. No edge may lead in between from before `start`
  /// What becomes uniform. It must have its value at the start, and keep it up to the end.
  kernel::Value value;
  uint32_t origin = 0;
  /// Unless it is a constant, the lanes in which this predicate is false run a copy of the
  /// original code.
  kernel::Value isWorthwhile = kernel::Value::constant(1, 1);
};

/// Returns the loop. The copy of the original code, if any, follows its latch and is as long as its
/// body.
analysis::Loop buildWaterfall(kernel::Kernel& kernel, const Waterfall& waterfall);

}  // namespace ocelot::passes
