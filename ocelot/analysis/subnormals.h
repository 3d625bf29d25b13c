#pragma once

// Finds the registers that can never hold a subnormal f32, such as the results of `.ftz`.
//
// That holds for a register if it holds for all that is written to it. The analysis assumes so
// until it finds otherwise, and thus also proves it of a sum that goes round a loop.
//
// Needs: no register is live at the entry.

#include "ocelot/kernel/kernel.h"

namespace ocelot::analysis {

inline bool isSingleFlush(const kernel::Operation& operation) {
  return operation.opcode() == kernel::Opcode::Flush && operation.type() == kernel::Type::F32;
}

/// Reads the constant as an f32.
bool isSubnormalConstant(const kernel::Value& value);

/// The f32 sums that a dense matrix product of f16 adds to; empty for any other operation. Its
/// terms are multiples of 2^-48, so no subnormal arises unless one of these is.
std::span<const kernel::Value> sumsOfHalfProduct(const kernel::Operation& operation);

/// Whether the emulator must execute the operation with subnormals, in a kernel that otherwise
/// reads them as zero (passes/flush_in_hardware.h).
bool needsSubnormals(const kernel::Operation& operation);

class Subnormals {
 public:
  explicit Subnormals(const kernel::Kernel& kernel);

  bool mayBeIn(const kernel::Value& value) const;

 private:
  std::vector<bool> mayBeSubnormal_;
};

}  // namespace ocelot::analysis
