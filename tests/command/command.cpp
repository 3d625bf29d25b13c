#include "command.h"

#include <algorithm>
#include <fstream>
#include <sstream>

namespace ocelot::test {

std::string Scratch::write(const std::string& name, const std::string& contents) const {
  std::ofstream(*this / name, std::ios::binary) << contents;
  return *this / name;
}

std::string contentsOf(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

int lineNumberOf(const std::string& path, const std::string& text) {
  const std::string contents = readFile(path);
  const size_t place = contents.find(text);
  if (place == std::string::npos) throw std::invalid_argument(path + " has no line with " + text);
  return 1 + int(std::ranges::count(std::string_view(contents).substr(0, place), '\n'));
}

Outcome ocelot(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), OCELOT_COMMAND);
  return execute(arguments);
}

std::string strippedCopy(const Scratch& scratch, const std::string& file, const std::string& how) {
  std::string copy = scratch / std::filesystem::path(file).filename();
  EXPECT_EQ(execute({"strip", how, file, "-o", copy}).status, 0);
  return copy;
}

Functions functionsOf(const std::string& file, bool areExported) {
  std::istringstream lines(execute({"nm", "--defined-only", "--without-symbol-versions",
                                    areExported ? "--dynamic" : "--no-sort", file})
                               .out);
  Functions functions;
  for (std::string address, type, name; lines >> address >> type >> name;)
    if (type == "T" || type == "t" || type == "W") functions[name] = {address, type == "W"};
  return functions;
}

void expectOneMessage(const Outcome& outcome, std::initializer_list<std::string> parts) {
  const std::string lines = "\n" + outcome.err;
  EXPECT_NE(lines.find("\nocelot: "), std::string::npos) << outcome.err;
  EXPECT_EQ(lines.find("\nocelot: "), lines.rfind("\nocelot: ")) << outcome.err;
  for (const std::string& part : parts) EXPECT_THAT(outcome.err, testing::HasSubstr(part));
}

}  // namespace ocelot::test
