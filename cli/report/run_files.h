#pragma once

#include <string>
#include <vector>

namespace ocelot::cli {

/// Adds to each `NAME.jsonl` the files that other processes of its run wrote beside it, and lists
/// no file twice. If there is no such file, the name stands for the ranks of the latest run.
std::vector<std::string> filesOfRuns(const std::vector<std::string>& paths);

/// Throws InputError if writing to `output` would destroy one of `inputs`, or any other profile.
void requireSafeOutput(const std::string& output, const std::vector<std::string>& inputs);

}  // namespace ocelot::cli
