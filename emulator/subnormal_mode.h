#pragma once

// The CPU's mode for kernels with Kernel::readsSubnormalsAsZero, which exist only on x86.

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include <cstdint>

namespace ocelot::emulator {

/// The values are those of MXCSR's bit DAZ.
enum class SubnormalMode : uint8_t { Kept = 0, ReadAsZero = 0x40 };

class ScopedSubnormalMode {
 public:
  explicit ScopedSubnormalMode(SubnormalMode mode) : previous_(exchange(mode)) {}
  ScopedSubnormalMode(const ScopedSubnormalMode&) = delete;
  ScopedSubnormalMode& operator=(const ScopedSubnormalMode&) = delete;
  ~ScopedSubnormalMode() { exchange(previous_); }

 private:
  static SubnormalMode exchange(SubnormalMode mode) {
#ifdef __x86_64__
    constexpr auto kBit = unsigned(SubnormalMode::ReadAsZero);
    const unsigned control = _mm_getcsr();
    _mm_setcsr((control & ~kBit) | unsigned(mode));
    return SubnormalMode(control & kBit);
#else
    return mode;
#endif
  }

  SubnormalMode previous_;
};

}  // namespace ocelot::emulator
