#pragma once

#include "ocelot/support/settings.h"

namespace ocelot {

/// Whether some kernel may run there.
bool needsGpu(const Settings& settings);

/// Loads and starts the CUDA driver that `--cuda-driver` names, or else the system's. Naming
/// Ocelot's own gives a stand-in with separate state. Returns a handle for `dlsym`. Throws
/// InputError if there is no driver or no device.
void* openDriver(const std::string& named);

}  // namespace ocelot
