#pragma once

#include "emulator/issue.h"

namespace ocelot::emulator {

/// The memory that a warp-wide matrix load or store covers.
struct MatrixRows {
  Lanes<uint64_t> starts{};
  unsigned count = 0;
  unsigned bytes = 0;  ///< Of each
};

MatrixRows matrixRowsOf(const Issue& issue);

}  // namespace ocelot::emulator
