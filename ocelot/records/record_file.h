#pragma once

// Ocelot's stored formats. Profiles and the checker's results are JSON Lines: one record on each
// line, of which the first is a header that names the format and its version. A model starts with
// the same keys.
//
//     {"type":"header","format":"ocelot-profile","version":1,"ocelot":"0.1.0", ...}
//     {"type":"launch", ...}
//
// A writer starts with headerOf() and adds its own keys. A reader passes the header's format and
// version to requireFormat() before it reads on. RecordFile buffers nothing, so after a crash or on
// a full disk only the last line can be incomplete.

#include <mutex>
#include <string>

#include "ocelot/records/json.h"

namespace ocelot::records {

struct Format {
  std::string_view name;         ///< The value of the header's key `format`
  std::string_view description;  ///< What messages call such a file
  int64_t version;               ///< The version that is written, and the newest that can be read
};

inline constexpr Format kProfileFormat{"ocelot-profile", "a profile", 1};
inline constexpr Format kCheckFormat{"ocelot-check", "the findings of `ocelot check`", 1};
inline constexpr Format kModelFormat{"ocelot-model", "a model", 1};

/// The keys that every header begins with.
Json headerOf(const Format& format);

/// Checks the format name and version from the header of the file at `path`. Throws InputError,
/// saying what the file is instead, unless this Ocelot can read it as `wanted`.
void requireFormat(const std::string& path, std::string_view name, int64_t version,
                   const Format& wanted);

/// Appends JSON Lines. Any thread may write, and so may other processes. The first failure,
/// such as a full disk, is reported on standard error, and all later records are dropped.
class RecordFile {
 public:
  /// Creates the file if it is missing. Throws InputError.
  explicit RecordFile(std::string path);
  RecordFile(const RecordFile&) = delete;
  RecordFile& operator=(const RecordFile&) = delete;
  ~RecordFile();

  const std::string& path() const { return path_; }
  /// Tries to lock the file for as long as this object lives. Returns true if the file is empty and
  /// no other process has claimed it, so that the caller may write the header.
  bool claim() const;

  /// Returns true once the operating system has the record, so that a crash cannot lose it.
  bool write(const Json& record);
  /// As `write`, for a record that is already text and ends in a newline. Building a Json costs
  /// more than an empty launch does.
  bool writeLine(std::string_view line);

 private:
  std::string path_;
  int descriptor_;
  std::mutex mutex_;
  bool hasFailed_ = false;
};

}  // namespace ocelot::records
