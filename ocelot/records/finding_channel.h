#pragma once

// The file through which the processes of a checked program tell the command what they find. It is
// private to one run, and so has no version.

#include <fstream>
#include <functional>
#include <variant>

#include "ocelot/records/finding.h"
#include "ocelot/records/record_file.h"

namespace ocelot::records {

/// More occurrences of a finding that has been sent.
struct Repeats {
  std::string key;
  uint64_t count = 0;
};

enum class LaunchEvent : uint8_t {
  Started,
  Finished,
  Skipped,  ///< It was not selected
  Refused,  ///< Its kernel cannot be loaded
};

using ChannelMessage = std::variant<Finding, Repeats, LaunchEvent>;

/// The message has reached the system when this returns, or else the reader learns of a loss.
void send(RecordFile& channel, const ChannelMessage& message);

class ChannelReader {
 public:
  explicit ChannelReader(std::string path) : path_(std::move(path)), file_(path_) {}

  /// Calls `take` for each whole message that has come since the last time.
  void drain(const std::function<void(const ChannelMessage&)>& take);

  bool hasLostMessages() const;

 private:
  std::string path_;
  std::ifstream file_;
  std::string unfinished_;
};

}  // namespace ocelot::records
