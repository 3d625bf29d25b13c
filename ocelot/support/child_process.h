#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace ocelot {

class ChildProcess {
 public:
  struct Ending {
    int status = 0;  ///< As a shell reports it
    int signal = 0;  ///< That killed it, if any
    long peakKilobytes = 0;
  };

  /// The program is looked for on PATH. Its output and its errors go to these files, unless a name
  /// is empty. Throws std::system_error.
  explicit ChildProcess(const std::vector<std::string>& words, const std::string& output = "",
                        const std::string& errors = "");

  pid_t id() const { return id_; }
  Ending wait();
  /// Empty while it runs.
  std::optional<Ending> poll();

 private:
  std::optional<Ending> reap(int options) const;

  pid_t id_ = 0;
};

/// What a program printed before it ended.
struct Transcript : ChildProcess::Ending {
  std::string out;
  std::string err;
};

Transcript runToEnd(const std::vector<std::string>& words);

/// The words as `exec` takes them.
std::vector<char*> argumentVector(const std::vector<std::string>& words);

}  // namespace ocelot
