#include "runtime/core/base/call_stack.h"

#include <execinfo.h>

namespace ocelot::runtime {

std::shared_ptr<const CallStack> captureCallStack() {
  constexpr int kDepth = 40;
  std::vector<void*> addresses(kDepth);
  addresses.resize(::backtrace(addresses.data(), kDepth));
  return std::make_shared<const CallStack>(CallStack{std::move(addresses), pythonStack()});
}

}  // namespace ocelot::runtime
