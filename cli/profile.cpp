#include <fmt/format.h>
#include <unistd.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <random>

#include "cli/supervise.h"
#include "instrument/tool_loader.h"
#include "ocelot/records/record_file.h"
#include "ocelot/support/error.h"
#include "ocelot/support/files.h"
#include "ocelot/support/installation.h"

namespace ocelot::cli {
namespace {

namespace fs = std::filesystem;

Syntax syntax() {
  std::vector<Option> own{
      {"output", nullptr, "FILE", "where the profile goes (default: ocelot-profile.jsonl)"}};
  own.insert(own.end(), kProfileOptions.begin(), kProfileOptions.end());
  return syntaxForRunning(
      "profile", "Runs a program with tools that measure its kernels, and sums up what they found.",
      own);
}

/// Loads each, so that a mistake shows before the program starts. The program may change its
/// folder.
std::vector<std::string> checkedTools(const Settings& settings) {
  if (settings.profile.tools.empty()) return {"instructions", "divergence", "memory", "timing"};
  std::vector<std::string> names;
  instrument::Tools tools;
  for (const std::string& given : settings.profile.tools) {
    const std::string name =
        instrument::isToolFile(given) ? fs::absolute(given).lexically_normal().string() : given;
    if (std::ranges::find(names, name) != names.end()) continue;
    names.push_back(name);
    if (name != "none") tools.push_back(instrument::loadTool(given, settings));
  }
  requireDistinctResults(tools);
  return names;
}

/// Empty unless the file starts with an object.
Json firstRecordOf(const fs::path& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  const Json record = Json::parse(line, nullptr, false);
  return record.is_object() ? record : Json::object();
}

fs::path startOutput(const CommandLine& line) {
  fs::path path =
      line.options.contains("output") ? line.options.at("output") : "ocelot-profile.jsonl";
  if (const auto& rank = line.settings.rank)
    path.replace_filename(
        fmt::format("{}.rank{}{}", path.stem().string(), *rank, path.extension().string()));
  if (fs::exists(path) && !fs::is_regular_file(path))
    throw UsageError(fmt::format("--output must name a file, and {} is none", path.string()));
  if (fs::exists(path) && !fs::is_empty(path) && path.extension() != ".jsonl" &&
      firstRecordOf(path)["format"] != records::kProfileFormat.name)
    throw UsageError(fmt::format(
        "{} exists and is no profile; remove it, or choose another --output", path.string()));
  writeFile(path, "");
  return path;
}

/// The output, and the files that the run's other processes wrote beside it.
std::vector<std::string> profilesOf(const fs::path& output, const std::string& run) {
  std::vector<std::string> paths;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(fs::absolute(output).parent_path(), ignored))
    if (const std::string name = entry.path().filename();
        name != output.filename() && entry.is_regular_file() &&
        name.starts_with(output.stem().string() + ".") && firstRecordOf(entry)["run"] == run)
      paths.push_back(fs::path(output).replace_filename(name));
  std::ranges::sort(paths);
  if (fs::is_empty(output, ignored) && paths.empty()) {
    Json header = headerOf(records::kProfileFormat);
    header["run"] = run;
    writeFile(output, toText(header) + "\n");
  }
  if (fs::is_empty(output, ignored)) {
    fs::remove(output, ignored);
  } else {
    paths.insert(paths.begin(), output);
  }
  return paths;
}

}  // namespace

int profile(Arguments arguments) {
  const auto line = parseCommandLine(syntax(), arguments);
  if (!line) return EXIT_SUCCESS;
  const std::vector<std::string> tools = checkedTools(line->settings);
  prepareToRun(syntax(), *line);
  const fs::path output = startOutput(*line);
  std::random_device dice;
  const std::string run = fmt::format("{:08x}{:08x}", dice(), dice());
  setVariable(kProfileOptions[0].variable, fmt::format("{}", fmt::join(tools, "\n")));
  setVariable(kProfileOutput.variable, fs::absolute(output));
  setVariable(kProfileRun.variable, run);
  if (line->settings.profile.tracesHost)
    setVariable("NVTX_INJECTION64_PATH", libraryFolder() / "libocelot-nvtx.so");

  const ChildProcess::Ending ending = supervise(line->operands);
  const std::vector<std::string> profiles = profilesOf(output, run);
  // SUMMARY
  report(fmt::format("wrote {}", fmt::join(profiles, ", ")));
  return endLike(ending);
}

}  // namespace ocelot::cli
