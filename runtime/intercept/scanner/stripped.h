#pragma once

#include "runtime/intercept/loaded_object.h"
#include "runtime/intercept/scanner/entry_point.h"

namespace ocelot::intercept {

/// The runtime's entry points, found without symbols. None, if anything about the code is not as
/// expected, since a jump written into the wrong function could not be diagnosed later.
EntryPoints findRuntimeByCode(const LoadedObject& object);

}  // namespace ocelot::intercept
