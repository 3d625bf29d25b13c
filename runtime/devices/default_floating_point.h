#pragma once

#include <cfenv>

namespace ocelot::runtime {

/// Gives kernels the default floating-point environment. The program may have changed the rounding
/// mode, or turned on flush-to-zero with -ffast-math. Switching is slow, so only the outermost
/// scope of a thread does it.
class ScopedDefaultFloatingPoint {
 public:
  ScopedDefaultFloatingPoint() {
    if (depth()++ != 0) return;
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ScopedDefaultFloatingPoint(const ScopedDefaultFloatingPoint&) = delete;
  ScopedDefaultFloatingPoint& operator=(const ScopedDefaultFloatingPoint&) = delete;
  ~ScopedDefaultFloatingPoint() {
    if (--depth() == 0) std::fesetenv(&saved_);
  }

 private:
  static unsigned& depth() {
    thread_local unsigned scopes = 0;
    return scopes;
  }

  std::fenv_t saved_{};
};

}  // namespace ocelot::runtime
