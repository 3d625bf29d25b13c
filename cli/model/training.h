#pragma once

#include "cli/model/samples.h"

namespace ocelot::cli {

/// Fits a model, and validates it by fitting again without some sizes and without each kernel.
/// Throws InputError if there are too few samples.
Model train(const Samples& samples);

}  // namespace ocelot::cli
