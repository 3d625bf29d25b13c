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

class Subnormals {
 public:
  explicit Subnormals(const kernel::Kernel& kernel);

  bool mayBeIn(const kernel::Value& value) const;

 private:
  std::vector<bool> mayBeSubnormal_;
};

}  // namespace ocelot::analysis
