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

/// The message has reached the system when this returns.
void send(RecordFile& channel, const ChannelMessage& message);

class ChannelReader {
 public:
  explicit ChannelReader(const std::string& path) : file_(path) {}

  /// Calls `take` for each whole message that has come since the last time.
  void drain(const std::function<void(const ChannelMessage&)>& take);

 private:
  std::ifstream file_;
  std::string unfinished_;
};

}  // namespace ocelot::records
