#include <fmt/core.h>

#include "cli/check/results_file.h"
#include "cli/check/sarif.h"
#include "cli/check/suppressions.h"
#include "cli/check/symbolizer.h"
#include "cli/preparation.h"
#include "cli/report/run_files.h"
#include "cli/supervise.h"
#include "ocelot/support/error.h"
#include "ocelot/support/files.h"

namespace ocelot::cli {
namespace {

namespace fs = std::filesystem;
using records::Finding;

Syntax syntax() {
  const std::vector<Option> own{
      {"output", nullptr, "FILE", "also write the findings there, as JSON Lines"},
      {"sarif", nullptr, "FILE", "also write them there, as SARIF"},
      {"suppressions", nullptr, "FILE",
       "ignore the findings that match its rules, or that an earlier --output lists; may be "
       "repeated",
       false, true},
      {"leaks", nullptr, "warning|error|off",
       "what an allocation that is alive at exit counts as (default: warning)"}};
  return syntaxForRunning("check",
                          "Runs a program, and finds bad memory accesses, races, misused barriers "
                          "and leaks.",
                          own, kCheckOptions);
}

/// Empty if the option is not given. `mark` is near the start of every such file.
std::string outputPath(const CommandLine& line, const char* flag, std::string_view mark) {
  constexpr size_t kStart = 200;
  fs::path path = line.valueOr(flag, "");
  if (path.empty()) return "";
  if (fs::is_directory(path))
    throw UsageError(fmt::format("--{} must name a file, and {} is none", flag, path.string()));
  if (fs::exists(path) && !fs::is_regular_file(path)) return path;
  if (const auto& rank = line.settings.rank) path = fileOfRank(path, std::to_string(*rank));
  const bool hasOwnEnding =
      path.extension().string().starts_with(".json") || path.extension() == ".sarif";
  if (fs::exists(path) && !fs::is_empty(path) && !hasOwnEnding &&
      readFile(path).find(mark) > kStart)
    throw UsageError(fmt::format(
        "{} exists and holds no findings; remove it, or choose another --{}", path.string(), flag));
  return path;
}

/// Takes in what the program's processes send, and shows each finding when it first comes.
class Collector {
 public:
  explicit Collector(const CommandLine& line)
      : leaks_(line.valueOr("leaks", "warning")),
        suppressions_(line.valuesOf("suppressions")),
        sarifPath_(outputPath(line, "sarif", "sarif")) {
    if (leaks_ != "warning" && leaks_ != "error" && leaks_ != "off")
      throw UsageError(fmt::format("--leaks must be one of warning, error, off, not `{}`", leaks_));
    if (const std::string path = outputPath(line, "output", records::kCheckFormat.name);
        !path.empty())
      output_.emplace(path, line.operands);
    if (!sarifPath_.empty()) writeFile(sarifPath_, "");
  }

  void operator()(records::LaunchEvent event) { results_.note(event); }
  void operator()(const records::Repeats& repeats) { results_.repeat(repeats); }

  void operator()(Finding finding) {
    const bool isLeak = finding.kind == Finding::Kind::Leak;
    if ((isLeak && leaks_ == "off") || results_.repeat({finding.key, finding.count})) return;
    finding.isError |= isLeak && leaks_ == "error";
    symbolizer_.complete(finding);
    if (suppressions_.cover(finding)) return results_.suppress(finding);
    report(describe(finding));
    if (output_) output_->append(finding);
    results_.add(std::move(finding));
  }

  void noteLoss() { results_.noteLoss(); }

  /// Returns whether the program has passed.
  bool finish() {
    report(results_.summary());
    if (output_) output_->finish(results_);
    if (!sarifPath_.empty()) writeFile(sarifPath_, toSarif(results_));
    return results_.havePassed();
  }

 private:
  std::string leaks_;
  Suppressions suppressions_;
  std::string sarifPath_;
  std::optional<ResultsFile> output_;
  Symbolizer symbolizer_;
  Results results_;
};

ChildProcess::Ending runChecked(const CommandLine& line, Collector& collector) {
  const TemporaryFolder folder;
  const std::string channel = openCheckChannel(folder);
  records::ChannelReader reader(channel);
  const auto collect = [&] {
    reader.drain([&](const records::ChannelMessage& message) { std::visit(collector, message); });
  };
  const ChildProcess::Ending ending = supervise(line.operands, collect);
  collect();
  if (reader.hasLostMessages()) collector.noteLoss();
  return ending;
}

}  // namespace

int check(Arguments arguments) {
  const auto line = parseCommandLine(syntax(), arguments);
  if (!line) return EXIT_SUCCESS;
  prepareToRun(syntax(), *line);
  Collector collector(*line);
  const ChildProcess::Ending ending = runChecked(*line, collector);
  const bool hasPassed = collector.finish();
  return hasPassed || ending.status != 0 ? endLike(ending) : EXIT_FAILURE;
}

}  // namespace ocelot::cli
