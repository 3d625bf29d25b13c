#include "ocelot/records/record_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "ocelot/support/error.h"
#include "ocelot/support/files.h"
#include "ocelot/support/installation.h"

namespace ocelot::records {

Json headerOf(const Format& format) {
  return {{"type", "header"},
          {"format", format.name},
          {"version", format.version},
          {"ocelot", ocelotVersion()}};
}

void requireFormat(const std::string& path, std::string_view name, int64_t version,
                   const Format& wanted) {
  for (const Format& other : {kProfileFormat, kCheckFormat, kModelFormat})
    if (name == other.name && name != wanted.name)
      throw InputError(
          fmt::format("{} is {} ({}), not {}", path, other.description, name, wanted.description));
  if (name != wanted.name || version < 1)
    throw InputError(fmt::format("{} is not {}: it does not start with the header of `{}`", path,
                                 wanted.description, wanted.name));
  if (version > wanted.version)
    throw InputError(fmt::format(
        "{} has version {} of `{}`, and this Ocelot reads up to version {}; use a newer Ocelot",
        path, version, name, wanted.version));
}

RecordFile::RecordFile(std::string path)
    : path_(std::move(path)),
      descriptor_(::open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) throwFileError("write", path_);
}

RecordFile::~RecordFile() { ::close(descriptor_); }

// On a file system without locks, any empty file can be claimed.
bool RecordFile::claim() const {
  return (::flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) &&
         ::lseek(descriptor_, 0, SEEK_END) <= 0;
}

bool RecordFile::write(const Json& record) { return writeLine(toText(record) + '\n'); }

bool RecordFile::writeLine(std::string_view line) {
  const std::scoped_lock lock(mutex_);
  if (!hasFailed_ && !writeAll(descriptor_, line)) {
    hasFailed_ = true;
    report(fmt::format("cannot write {}: {}; its records end here", path_,
                       std::generic_category().message(errno)));
  }
  return !hasFailed_;
}

}  // namespace ocelot::records
