#pragma once

// Each function finds the meaning of the operations in the file of its name, and returns null for
// all others. One that finds its operation malformed throws InputError.

#include "emulator/issue.h"

namespace ocelot::emulator {

Handler integerHandler(const Operation& operation);
Handler bitHandler(const Operation& operation);
Handler floatHandler(const Operation& operation);
Handler conversionHandler(const Operation& operation);
Handler memoryHandler(const Operation& operation);
Handler atomicHandler(const Operation& operation);
Handler mbarrierHandler(const Operation& operation);
Handler collectiveHandler(const Operation& operation);
Handler matrixHandler(const Operation& operation);
Handler videoHandler(const Operation& operation);
Handler fetchHandler(const Operation& operation);
Handler surfaceHandler(const Operation& operation);
Handler queryHandler(const Operation& operation);
Handler toolHandler(const Operation& operation);
Handler systemHandler(const Operation& operation);

}  // namespace ocelot::emulator
