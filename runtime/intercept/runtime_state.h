#pragma once

namespace ocelot::intercept {

/// What differs between the copies of NVIDIA's runtime in a process, as one thread sees it.
/// Ocelot's runtime has one of these for each thread, which a forwarder (redirector/forwarder.h)
/// swaps.
struct RuntimeState {
  int lastError = 0;
  int version = 0;     ///< As `cudaRuntimeGetVersion` gives it, or 0 for that of Ocelot's library
  int capability = 0;  ///< The compute capability that the copy reports, or 0 for the device's
};

/// Ocelot's runtime exports a function of this name and type, which gives this thread's state.
inline constexpr const char* kRuntimeStateFunction = "ocelotRuntimeState";
using RuntimeStateFunction = RuntimeState* (*)();

}  // namespace ocelot::intercept
