#pragma once

#include "../command/json_lines.h"

namespace ocelot::test {

/// Profiles a scenario of fixtures/workload.cu into `path`, and returns that.
std::string profileOf(const std::string& path, const Words& scenario, const Words& options = {});

std::string asLines(const Records& records);

/// Such as `workload.cu:21`, for the line that has this comment.
std::string lineWith(const std::string& comment);

/// A file of an earlier release, from samples/.
inline std::string sample(const std::string& name) {
  return OCELOT_SOURCE_DIR "/tests/reports/samples/" + name;
}

void expectAll(const std::string& text, const Words& parts);
/// The command fails with this status, and its one message has these parts.
void expectRefusal(const Words& arguments, int status, std::initializer_list<std::string> parts);

}  // namespace ocelot::test
