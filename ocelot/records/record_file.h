#pragma once

#include <mutex>
#include <string>

#include "ocelot/records/json.h"

namespace ocelot::records {

struct Format {
  std::string_view name;
  std::string_view description;
  int64_t version;
};

inline constexpr Format kProfileFormat{"ocelot-profile", "a profile", 1};
inline constexpr Format kCheckFormat{"ocelot-check", "the findings of `ocelot check`", 1};
inline constexpr Format kModelFormat{"ocelot-model", "a model", 1};

/// The keys that every header begins with.
Json headerOf(const Format& format);

/// Throws InputError, saying what the file is instead, unless this Ocelot can read it as `wanted`.
void requireFormat(const std::string& path, std::string_view name, int64_t version,
                   const Format& wanted);

/// Appends JSON Lines. Any thread may write, and so may other processes. If the disk fills up, it
/// says so once and the records before stay whole.
class RecordFile {
 public:
  /// Throws InputError.
  explicit RecordFile(std::string path);
  RecordFile(const RecordFile&) = delete;
  RecordFile& operator=(const RecordFile&) = delete;
  ~RecordFile();

  const std::string& path() const { return path_; }
  /// Whether the file is empty and no other process has claimed it.
  bool claim() const;

  /// The record has reached the system if this returns true, so no crash can lose it.
  bool write(const Json& record);

 private:
  std::string path_;
  int descriptor_;
  std::mutex mutex_;
  bool hasFailed_ = false;
};

}  // namespace ocelot::records
