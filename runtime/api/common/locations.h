#pragma once

// How pools, graph allocations and mapped memory name a place and the access to it.

#include "runtime/api/entry.h"

namespace ocelot::api {

/// The device at a location. Throws UnsupportedError for a place on the host.
int deviceAt(const Platform& platform, cudaMemLocation location);

/// Checks that the description names a device and a kind of access.
void checkAccess(const Platform& platform, const cudaMemAccessDesc& access);

}  // namespace ocelot::api
