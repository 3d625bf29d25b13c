#pragma once

#include "instrument/gpu/output.h"

namespace ocelot::instrument {

/// A function's body in terms of the standalone module, and with no instruction that only Ocelot
/// knows. Throws InputError or UnsupportedError, naming the place.
ptx::Body rewriteForGpu(Output& output, ptx::FunctionId function);

}  // namespace ocelot::instrument
