#include "workload.h"

namespace ocelot::test {

std::string profileOf(const std::string& path, const Words& scenario, const Words& options) {
  Words words{"profile", "--backend", "emulator", "--output", path};
  words.insert(words.end(), options.begin(), options.end());
  words.push_back(fixture("workload"));
  words.insert(words.end(), scenario.begin(), scenario.end());
  const Outcome outcome = ocelot(words);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return path;
}

std::string asLines(const Records& records) {
  std::string text;
  for (const nlohmann::json& record : records) text += record.dump() + '\n';
  return text;
}

std::string lineWith(const std::string& comment) {
  return "workload.cu:" + std::to_string(lineNumberOf(
                              OCELOT_SOURCE_DIR "/tests/reports/fixtures/workload.cu", comment));
}

void expectAll(const std::string& text, const Words& parts) {
  for (const std::string& part : parts) EXPECT_THAT(text, testing::HasSubstr(part));
}

void expectRefusal(const Words& arguments, int status, std::initializer_list<std::string> parts) {
  const Outcome outcome = ocelot(arguments);
  EXPECT_EQ(outcome.status, status) << outcome.err;
  expectOneMessage(outcome, parts);
}

}  // namespace ocelot::test
