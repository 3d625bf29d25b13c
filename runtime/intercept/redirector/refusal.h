#pragma once

#include "runtime/intercept/redirector/patch.h"
#include "runtime/intercept/scanner/entry_point.h"

namespace ocelot::intercept {

/// Our runtime's `ocelotFailAsUnsupported`, which sets the thread's last error and returns it.
using Fail = int (*)();

/// For an entry point that is newer than our runtime: it will name itself once, and fail.
Patch refusalOf(const EntryPoint& entry, Fail fail);

}  // namespace ocelot::intercept
