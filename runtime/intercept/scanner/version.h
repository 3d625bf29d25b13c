#pragma once

#include <optional>

#include "runtime/intercept/loaded_object.h"
#include "runtime/intercept/scanner/entry_point.h"

namespace ocelot::intercept {

struct Version {
  unsigned major = 0;
  unsigned minor = 0;
};

/// What the runtime's `cudaRuntimeGetVersion` would answer. Calling it would start the runtime.
std::optional<Version> readVersion(const LoadedObject& object, const EntryPoints& entries);

}  // namespace ocelot::intercept
