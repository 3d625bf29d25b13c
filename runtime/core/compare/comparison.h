#pragma once

#include <functional>
#include <set>

#include "runtime/core/work/launch.h"

namespace ocelot::runtime {

/// Runs launches on a second back end too, for `--compare`. Nothing else may use memory meanwhile.
class Comparison {
 public:
  /// Runs the grid on the other back end and puts memory back as it was, and then calls `runOwn`.
  /// The program goes on with the results of that.
  void run(const KernelLaunch& launch, const emulator::Launch& grid, Backend own,
           const std::function<void()>& runOwn);

  /// Says how many launches were compared, and how many differed.
  void finish() const;

 private:
  /// Only the first message about each kernel is shown.
  void tell(const KernelLaunch& launch, uint64_t number, const std::string& message);

  uint64_t launches_ = 0;
  uint64_t compared_ = 0;
  uint64_t differing_ = 0;
  std::set<std::string> toldOf_;
};

}  // namespace ocelot::runtime
