#pragma once

#include "json_lines.h"

namespace ocelot::test {

using Json = nlohmann::json;
using Counts = std::vector<uint64_t>;

/// A run under `ocelot profile`, and the file that it wrote.
struct Profiled : Outcome {
  Profiled(Words options, const Words& command);

  std::vector<Json> ofType(std::string_view type) const;
  /// One metric of each launch.
  Counts counts(const std::string& metric) const;
  /// The launches without what depends on time or on the engine.
  std::vector<Json> exactPart() const;

  std::vector<Json> records;
  std::vector<Json> launches;
};

/// Runs scenarios of fixtures/measured.cu, which must pass.
Profiled measure(const Words& options, Words scenarios);
/// The number of the line of that file that has this text.
int lineWith(const std::string& text);

inline std::string exampleTool(const std::string& name) {
  return OCELOT_SOURCE_DIR "/examples/tools/" + name + ".cu";
}
inline std::string compiledTool(const std::string& name) {
  return OCELOT_TEST_DIR "/../examples/tools/" + name + ".ptx";
}

}  // namespace ocelot::test
