#pragma once

#include <memory>
#include <vector>

#include "runtime/core/base/python_stack.h"

namespace ocelot::runtime {

/// Where a thread of the program stands. In both lists the innermost call comes first.
struct CallStack {
  std::vector<void*> addresses;  ///< Return addresses
  std::vector<PythonFrame> python;

  auto operator<=>(const CallStack&) const = default;
};

std::shared_ptr<const CallStack> captureCallStack();

}  // namespace ocelot::runtime
