#include "profiled.h"

namespace ocelot::test {

Profiled::Profiled(Words options, const Words& command) {
  const Scratch scratch;
  options.insert(options.begin(), {"profile", "--output", scratch / "profile.jsonl"});
  options.insert(options.end(), command.begin(), command.end());
  static_cast<Outcome&>(*this) = ocelot(options);
  records = recordsIn(scratch / "profile.jsonl");
  launches = ofType("launch");
}

std::vector<Json> Profiled::ofType(std::string_view type) const {
  std::vector<Json> found;
  std::ranges::copy_if(records, std::back_inserter(found),
                       [type](const Json& record) { return record.at("type") == type; });
  return found;
}

Counts Profiled::counts(const std::string& metric) const {
  Counts found;
  for (const Json& launch : launches) found.push_back(launch.at("metrics").at(metric));
  return found;
}

std::vector<Json> Profiled::exactPart() const {
  std::vector<Json> exact = launches;
  for (Json& launch : exact) {
    for (const char* key : {"start_ns", "engine", "blocks"}) launch.erase(key);
    launch["metrics"].erase("time_ns");
  }
  return exact;
}

Profiled measure(const Words& options, Words scenarios) {
  scenarios.insert(scenarios.begin(), fixture("measured"));
  Profiled run(options, scenarios);
  EXPECT_EQ(run.out, "PASS\n") << run.err;
  return run;
}

int lineWith(const std::string& text) {
  return lineNumberOf(OCELOT_SOURCE_DIR "/tests/command/fixtures/measured.cu", text);
}

}  // namespace ocelot::test
