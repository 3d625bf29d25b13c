#pragma once

#include <string>
#include <vector>

#include "ocelot/support/settings.h"

namespace ocelot::cli {

/// One thing that `ocelot doctor` has found.
struct Observation {
  std::string topic;
  std::string text;
  bool isProblem = false;
};

using Diagnosis = std::vector<Observation>;

Diagnosis diagnoseMachine(const Settings& settings);

/// Reads the program and the libraries that it links to, and runs none of them. Throws InputError.
Diagnosis diagnoseProgram(const std::string& path, const Settings& settings);

}  // namespace ocelot::cli
