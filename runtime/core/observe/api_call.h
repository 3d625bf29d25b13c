#pragma once

#include <mutex>

#include "runtime/core/observe/listener.h"

namespace ocelot::runtime {

/// Lives while an entry point runs, and puts the call in the profile if there is one.
class ApiCall {
 public:
  ApiCall() noexcept;
  ApiCall(const ApiCall&) = delete;
  ApiCall& operator=(const ApiCall&) = delete;
  ~ApiCall();

  /// For the call that this thread is in.
  static void noteStream(uint64_t id);

  int error = 0;

 private:
  std::unique_lock<std::recursive_mutex> turn_;
  bool isRecorded_;
  Clock::time_point start_;
  std::chrono::nanoseconds cpuAtStart_{};
  uint64_t stream_ = 0;
};

}  // namespace ocelot::runtime
