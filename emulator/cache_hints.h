#pragma once

#include <cstdint>

namespace ocelot::emulator {

/// How compiled code treats the host's caches in one launch. It changes no result.
struct CacheHints {
  /// How far software prefetches reach, in steps of an access's address. With 0 there are none.
  uint8_t stepsAhead = 4;
  /// Whether stores of whole lines bypass the caches. They are then weakly ordered, so the kernel
  /// must not signal to other thread blocks.
  bool streamsStores = false;

  bool operator==(const CacheHints&) const = default;
};

}  // namespace ocelot::emulator
