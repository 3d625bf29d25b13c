#pragma once

// The state that all of Ocelot's CUDA libraries in one process share. It is made on first use,
// because a program's constructors may run before ours, and never destroyed, because its
// destructors may run after ours.

#include "runtime/core/platform.h"

namespace ocelot::runtime {

/// Changes nothing, unless the library defines it anew.
void adjustSettings(Settings& settings);
/// Null if they are bad.
const Settings* processSettings() noexcept;
Registry& processRegistry();

/// Throws a CudaError, which has been reported once, if the settings are bad or the process was
/// forked from one that had a platform.
Platform& processPlatform();
bool hasPlatformStarted();

/// A thread's contexts, with the current one on top. It has no destructor, so that it still works
/// in exit handlers.
class ContextStack {
 public:
  static ContextStack& ofThisThread();

  Context* top() const { return size_ != 0 ? contexts_.at(size_ - 1) : nullptr; }
  void push(Context& context);
  void pop() { size_ -= size_ != 0 ? 1 : 0; }
  void replaceTop(Context& context);

 private:
  std::array<Context*, 256> contexts_{};
  size_t size_ = 0;
};

}  // namespace ocelot::runtime
