#pragma once

#include <filesystem>

namespace ocelot {

/// Such as `0.1.0`.
std::string_view releaseName();

/// Where Ocelot's files are, found from where this code is. A build folder has the same layout as
/// an installation.
std::filesystem::path libraryFolder();
std::filesystem::path includeFolder();
std::filesystem::path toolFolder();

}  // namespace ocelot
