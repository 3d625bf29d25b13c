#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>

namespace ocelot::runtime {

/// Numbered tasks that workers take one at a time, in ascending order. Once a task has thrown, no
/// further one starts.
class TaskRun {
 public:
  /// `task` must live until `runAsLeader` returns. A helper that arrives later does not use it.
  TaskRun(size_t count, const std::function<void(size_t)>& task) : count_(count), task_(task) {}

  /// Returns when every task has ended, and rethrows the first exception.
  void runAsLeader();
  void runAsHelper(unsigned worker);

 private:
  const size_t count_;
  const std::function<void(size_t)>& task_;
  std::mutex mutex_;
  std::condition_variable becameIdle_;
  size_t next_ = 0;
  std::atomic<unsigned> running_ = 0;
  std::exception_ptr failure_;
};

}  // namespace ocelot::runtime
