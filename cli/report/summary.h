#pragma once

#include "cli/report/totals.h"

namespace ocelot::cli {

/// The text for a terminal, in whole lines. It leaves out `RunTotals::warnings`.
std::string summarize(const RunTotals& run);

}  // namespace ocelot::cli
