#pragma once

#include "ocelot/ptx/ir.h"

namespace ocelot::instrument {

/// PTX wants a call's `st.param` instructions right before it, and its `ld.param` right after. This
/// moves injected code out from between them.
void closeUpCallSequences(ptx::Body& body);

}  // namespace ocelot::instrument
