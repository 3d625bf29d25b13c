#pragma once

// The compute capability that one of NVIDIA's libraries is told, where the device's would make it
// choose code that Ocelot does not run.
//
// - From version 10.4.5, cuRAND keeps its machine code and its PTX in separate images. It loads the
//   PTX only on a GPU for which it has no machine code, so it is told of a future one.
// - nvCOMP has PTX only for its oldest GPU, but sizes its thread blocks for the machine code of the
//   GPU at hand. They can exceed the launch bounds in that PTX, so it is told of the oldest.

#include "ocelot/binary/fatbin.h"
#include "runtime/intercept/loaded_object.h"

namespace ocelot::intercept {

/// Such as 75, or 0 if the object is to see the device's own. `file` has the object's bytes.
int capabilityShownTo(const LoadedObject& object, binary::Bytes file);

}  // namespace ocelot::intercept
