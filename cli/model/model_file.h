#pragma once

#include "cli/model/model.h"

namespace ocelot::cli {

/// Both throw InputError. docs/models.md describes the format.
void saveModel(const std::string& path, const Model& model);
Model loadModel(const std::string& path);

}  // namespace ocelot::cli
