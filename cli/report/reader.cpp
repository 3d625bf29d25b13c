#include "cli/report/reader.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <simdjson.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmath>
#include <fstream>

#include "ocelot/records/record_file.h"
#include "ocelot/support/error.h"
#include "ocelot/support/files.h"
#include "ocelot/support/text.h"

namespace ocelot::cli {
namespace {

using simdjson::dom::array;
using simdjson::dom::element;
using simdjson::dom::object;

constexpr size_t kChunk = size_t{1} << 18;
constexpr size_t kLongestLine = size_t{1} << 28;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

template <class Value>
Value valueOr(object record, std::string_view key, Value fallback) {
  element value;
  return record[key].get(value) == simdjson::SUCCESS && !value.is_null() ? Value(value) : fallback;
}

std::string_view viewAt(object record, std::string_view key) {
  return valueOr<std::string_view>(record, key, "");
}

uint64_t numberAt(object record, std::string_view key) { return valueOr<uint64_t>(record, key, 0); }

std::optional<uint64_t> optionalNumberAt(object record, std::string_view key) {
  element value;
  if (record[key].get(value) != simdjson::SUCCESS || value.is_null()) return std::nullopt;
  return uint64_t(value);
}

/// The bound, which is in the year 2116, keeps sums of an epoch, a start and a duration in range.
int64_t timeOf(element value, int bits = 60) {
  const auto time = int64_t(value);
  if (time > int64_t{1} << bits || time < -(int64_t{1} << bits))
    throw InputError("a time is out of range");
  return time;
}

int64_t timeAt(object record, std::string_view key, int bits = 60) {
  element value;
  return record[key].get(value) == simdjson::SUCCESS ? timeOf(value, bits) : 0;
}

std::string textOf(element value) {
  return value.is_string() ? std::string(std::string_view(value)) : simdjson::minify(value);
}

std::string textAt(object record, std::string_view key) {
  element value;
  return record[key].get(value) == simdjson::SUCCESS ? textOf(value) : "";
}

/// Calls `visit` for each member of the array or object at `key`, if there is one.
template <class Container, class Visit>
void forEachAt(object record, std::string_view key, Visit visit) {
  element value;
  if (record[key].get(value) != simdjson::SUCCESS || value.is_null()) return;
  for (const auto member : Container(value)) visit(member);
}

std::vector<uint64_t> numbersOf(element list) {
  std::vector<uint64_t> numbers;
  numbers.reserve(array(list).size());
  for (const element number : array(list)) numbers.push_back(uint64_t(number));
  return numbers;
}

double floatOf(element value) {
  if (!value.is_string()) return double(value);
  const std::optional<double> number = parseNumber<double>(std::string_view(value));
  if (!number) throw InputError("a range has a bound that is no number");
  return *number;
}

Header headerOf(object record) {
  Header header;
  header.isCheck = viewAt(record, "format") == records::kCheckFormat.name;
  header.run = textAt(record, "run");
  if (record["command"].is_array()) {
    forEachAt<array>(record, "command",
                     [&](element word) { header.command.push_back(textOf(word)); });
  } else {
    header.command = {textAt(record, "command")};
  }
  header.host = textAt(record, "host");
  header.pid = numberAt(record, "pid");
  header.rank = optionalNumberAt(record, "rank");
  header.epoch = std::max<int64_t>(timeAt(record, "epoch_ns", 62), 0);
  header.backend = textAt(record, "backend");
  header.device = textAt(record, "device");
  header.multiprocessors = numberAt(record, "multiprocessors");
  header.times = textAt(record, "times");
  forEachAt<object>(record, "selection", [&](auto filter) {
    header.selection[std::string(filter.key)] = textOf(filter.value);
  });
  return header;
}

KernelRecord kernelOf(object record) {
  KernelRecord kernel{numberAt(record, "id"),
                      textAt(record, "kernel"),
                      textAt(record, "signature"),
                      {},
                      optionalNumberAt(record, "selected_sites")};
  std::vector<std::string> files;
  forEachAt<array>(record, "files", [&](element file) { files.push_back(textOf(file)); });
  forEachAt<array>(record, "instructions", [&](element site) {
    const auto line = uint64_t(site.at(2));
    if (line != 0 && uint64_t(site.at(1)) >= files.size())
      throw InputError("an instruction names a file that is not listed");
    kernel.instructions.push_back({uint64_t(site.at(0)),
                                   line == 0 ? "" : files[uint64_t(site.at(1))], line,
                                   uint64_t(site.at(3)), textOf(site.at(4))});
  });
  return kernel;
}

Named<uint64_t> countsOf(object metrics) {
  Named<uint64_t> counts;
  counts.reserve(metrics.size());
  for (const auto [name, value] : metrics)
    if (value.type() != simdjson::dom::element_type::DOUBLE && !value.is_string() &&
        name != "time_ns")
      counts.emplace_back(name, uint64_t(value));
  return counts;
}

BlockTable blockTableOf(object table) {
  BlockTable blocks{numberAt(table, "count"),   numberAt(table, "total"),
                    numberAt(table, "maximum"), valueOr<uint64_t>(table, "stride", 1),
                    numbersOf(table["values"]), {}};
  if (element starts; table["starts"].get(starts) == simdjson::SUCCESS)
    blocks.starts = numbersOf(starts);
  return blocks;
}

LaunchRecord::Shape shapeAt(object record, std::string_view key) {
  element shape;
  if (record[key].get(shape) != simdjson::SUCCESS) return {1, 1, 1};
  return {uint64_t(shape.at(0)), uint64_t(shape.at(1)), uint64_t(shape.at(2))};
}

void readResults(object record, LaunchRecord& launch) {
  forEachAt<array>(record, "lines", [&](object line) {
    launch.lines.push_back(
        {viewAt(line, "file"), numberAt(line, "line"), countsOf(line["metrics"])});
  });
  forEachAt<object>(record, "sites", [&](auto table) {
    for (const element pair : array(table.value))
      launch.sites.push_back({table.key, uint64_t(pair.at(0)), uint64_t(pair.at(1))});
  });
  forEachAt<object>(record, "ranges", [&](auto range) {
    for (const element triple : array(range.value))
      launch.ranges.push_back(
          {range.key, uint64_t(triple.at(0)), floatOf(triple.at(1)), floatOf(triple.at(2))});
  });
  forEachAt<object>(record, "histograms", [&](auto bins) {
    launch.histograms.emplace_back(bins.key, numbersOf(bins.value));
  });
  forEachAt<object>(record, "blocks", [&](auto table) {
    launch.blocks.emplace_back(table.key, blockTableOf(table.value));
  });
  forEachAt<object>(record, "streams", [&](auto stream) {
    launch.streams.push_back(
        {stream.key, {numberAt(stream.value, "records"), numberAt(stream.value, "dropped")}});
  });
}

LaunchRecord launchOf(object record) {
  LaunchRecord launch;
  launch.number = numberAt(record, "launch");
  launch.kernel = std::string_view(record["kernel"]);
  launch.kernelId = optionalNumberAt(record, "kernel_id");
  launch.grid = shapeAt(record, "grid");
  launch.block = shapeAt(record, "block");
  launch.device = numberAt(record, "device");
  launch.stream = numberAt(record, "stream");
  launch.start = timeAt(record, "start_ns");
  launch.time = timeAt(record["metrics"], "time_ns");
  launch.engine = viewAt(record, "engine");
  forEachAt<array>(record, "tools", [&](element tool) { launch.tools.emplace_back(tool); });
  launch.hasFailed = valueOr(record, "failed", false);
  launch.isScheduleDependent = valueOr(record, "schedule_dependent", false);
  launch.isSampled = numberAt(record, "sampled_blocks") != 0;
  launch.counts = countsOf(record["metrics"]);
  readResults(record, launch);
  return launch;
}

std::optional<Activity::Type> activityNamed(std::string_view type) {
  constexpr std::array<std::string_view, 6> kTypes{"call",    "copy",  "allocation",
                                                   "release", "range", "thread"};
  const auto* found = std::ranges::find(kTypes, type);
  return found == kTypes.end() ? std::nullopt
                               : std::optional(Activity::Type(found - kTypes.begin()));
}

Activity activityOf(Activity::Type type, object record) {
  return {type,
          valueOr(record, "kind", viewAt(record, "name")),
          numberAt(record, "thread"),
          numberAt(record, "device"),
          optionalNumberAt(record, "stream"),
          timeAt(record, "start_ns"),
          timeAt(record, "time_ns"),
          timeAt(record, "cpu_ns"),
          numberAt(record, "bytes"),
          record["error"].error() == simdjson::SUCCESS};
}

CheckFinding findingOf(object record) {
  return {textAt(record, "kind"),       viewAt(record, "severity") != "warning",
          textAt(record, "message"),    textAt(record, "kernel"),
          textAt(record, "file"),       numberAt(record, "line"),
          numberAt(record, "ptx_line"), valueOr<uint64_t>(record, "count", 1)};
}

}  // namespace

class ProfileReader::State {
 public:
  State(std::string path, RecordSink& sink)
      : path_(std::move(path)),
        sink_(sink),
        descriptor_(::open(path_.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) failOnFile("read", path_);
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() { ::close(descriptor_); }

  void readAvailable() {
    while (true) {
      buffer_.resize(std::max(buffer_.size(), held_ + kChunk + simdjson::SIMDJSON_PADDING));
      const ssize_t size = ::read(descriptor_, buffer_.data() + held_, kChunk);
      if (size < 0 && errno != EINTR) failOnFile("read", path_);
      if (size == 0) return;
      takeLines(std::max<ssize_t>(size, 0));
    }
  }

  std::optional<std::string> readToEnd() {
    readAvailable();
    const std::string_view rest = trimmed({buffer_.data(), held_});
    const bool isTorn = !rest.empty() && hasHeader_ && parse(rest).error() != simdjson::SUCCESS;
    if (!rest.empty() && !isTorn) takeLine(rest);
    held_ = 0;
    if (!hasHeader_) throw InputError(fmt::format("{} is empty, and so is not a profile", path_));
    if (isTorn)
      return fmt::format("{} is cut short in line {}; it was read up to its last whole record",
                         path_, line_ + 1);
    if (needsEnd_)
      return fmt::format(
          "{} is cut short: its process crashed, was killed or is still running; it was read up to "
          "its last whole record",
          path_);
    return std::nullopt;
  }

  bool isReplaced() const {
    struct stat open{};
    struct stat named{};
    return ::fstat(descriptor_, &open) != 0 || ::stat(path_.c_str(), &named) != 0 ||
           open.st_ino != named.st_ino || named.st_size < ::lseek(descriptor_, 0, SEEK_CUR);
  }

 private:
  /// The buffer is padded as simdjson needs, so it copies nothing.
  simdjson::simdjson_result<object> parse(std::string_view line) {
    return parser_.parse(line.data(), line.size(), false).get_object();
  }

  void takeLines(size_t added) {
    const std::string_view text(buffer_.data(), held_ + added);
    size_t start = 0;
    for (size_t end = text.find('\n', held_); end != std::string::npos;
         end = text.find('\n', start)) {
      takeLine(trimmed(text.substr(start, end - start)));
      start = end + 1;
    }
    held_ = text.size() - start;
    if (start != 0) std::memmove(buffer_.data(), buffer_.data() + start, held_);
    if (held_ > kLongestLine)
      throw InputError(fmt::format("{}:{}: the line is too long for a profile", path_, line_ + 1));
  }

  void takeLine(std::string_view line) {
    ++line_;
    if (line.empty()) return;
    if (!hasHeader_) requireHeader(line);
    try {
      dispatch(parse(line).value());
    } catch (const simdjson::simdjson_error& error) {
      throw InputError(fmt::format("{}:{}: the record is damaged: {}", path_, line_, error.what()));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}:{}: {}", path_, line_, error.what()));
    }
  }

  void requireHeader(std::string_view& line) {
    if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
    object record;
    int64_t version = 0;
    const bool isHeader = parse(line).get(record) == simdjson::SUCCESS &&
                          textAt(record, "type") == "header" &&
                          record["version"].get(version) == simdjson::SUCCESS;
    const std::string format = isHeader ? textAt(record, "format") : "";
    records::requireFormat(
        path_, format, version,
        format == records::kCheckFormat.name ? records::kCheckFormat : records::kProfileFormat);
  }

  void dispatch(object record) {
    const auto type = std::string_view(record["type"]);
    if (type == "launch") {
      sink_.onLaunch(launchOf(record));
    } else if (const auto activity = activityNamed(type)) {
      sink_.onActivity(activityOf(*activity, record));
    } else if (type == "kernel") {
      sink_.onKernel(kernelOf(record));
    } else if (type == "finding") {
      sink_.onFinding(findingOf(record));
    } else if (type == "tool") {
      forEachAt<array>(record, "results", [&](object result) {
        sink_.onToolResult({textAt(record, "name"), textAt(result, "name"), textAt(result, "kind"),
                            textAt(result, "numerator"), textAt(result, "denominator")});
      });
    } else if (type == "header") {
      const Header header = headerOf(record);
      hasHeader_ = true;
      needsEnd_ = true;
      sink_.onHeader(header);
    } else if (type == "summary") {
      needsEnd_ = false;
      sink_.onUncheckedLaunches(numberAt(record, "launches_failed") +
                                numberAt(record, "launches_skipped"));
    } else if (type == "end") {
      needsEnd_ = false;
      sink_.onEnd();
    }
  }

  std::string path_;
  RecordSink& sink_;
  int descriptor_;
  simdjson::dom::parser parser_;
  std::string buffer_;
  size_t held_ = 0;  ///< The start of a line whose end has not been read
  uint64_t line_ = 0;
  bool hasHeader_ = false;
  bool needsEnd_ = false;
};

ProfileReader::ProfileReader(std::string path, RecordSink& sink)
    : state_(std::make_unique<State>(std::move(path), sink)) {}

ProfileReader::~ProfileReader() = default;

void ProfileReader::readAvailable() { state_->readAvailable(); }

std::optional<std::string> ProfileReader::readToEnd() { return state_->readToEnd(); }

bool ProfileReader::isReplaced() const { return state_->isReplaced(); }

std::optional<Header> peekHeader(const std::string& path) try {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
  std::ifstream file(path);
  std::string line;
  if (file.peek() != '{' || !std::getline(file, line)) return std::nullopt;
  simdjson::dom::parser parser;
  const object record = parser.parse(line).get_object().value();
  Header header = headerOf(record);
  records::requireFormat(path, viewAt(record, "format"), int64_t(record["version"]),
                         header.isCheck ? records::kCheckFormat : records::kProfileFormat);
  return header;
} catch (const simdjson::simdjson_error&) {
  return std::nullopt;
} catch (const InputError&) {
  return std::nullopt;
}

}  // namespace ocelot::cli
