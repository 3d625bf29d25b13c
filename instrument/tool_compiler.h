#pragma once

#include <filesystem>
#include <string>

namespace ocelot::instrument {

/// Turns a tool's source into PTX, with the nvcc on PATH or else with NVRTC. Throws InputError.
std::string compileTool(const std::filesystem::path& source);

}  // namespace ocelot::instrument
