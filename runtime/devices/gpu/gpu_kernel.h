#pragma once

#include "runtime/devices/gpu/gpu.h"

namespace ocelot::runtime {

/// Hands the kernel to the driver, which compiles it.
std::unique_ptr<DeviceKernel> loadOnGpu(Gpu& gpu, const KernelRequest& request);

}  // namespace ocelot::runtime
