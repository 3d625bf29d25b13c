#pragma once

#include <filesystem>
#include <optional>

namespace ocelot {

/// How many cores' worth of time the process's control groups allow it, rounded up, if they set a
/// limit. `root` stands for `/`.
std::optional<unsigned> cpuQuota(const std::filesystem::path& root = "/");

/// This process's share of the cores that its affinity and its quota allow.
unsigned usableCores(unsigned ranksOnHost);

}  // namespace ocelot
