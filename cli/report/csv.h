#pragma once

#include "cli/report/totals.h"

namespace ocelot::cli {

/// A row for each kernel and a column for each metric. No text in it can pass for a formula.
std::string kernelsAsCsv(const RunTotals& run);

}  // namespace ocelot::cli
