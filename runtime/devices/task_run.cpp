#include "runtime/devices/task_run.h"

#include "runtime/devices/spin_wait.h"

namespace ocelot::runtime {

void TaskRun::runAsHelper(unsigned /*worker*/) {
  std::unique_lock lock(mutex_);
  while (next_ < count_ && !failure_) {
    const size_t index = next_++;
    ++running_;
    lock.unlock();
    std::exception_ptr thrown;
    try {
      task_(index);
    } catch (...) {
      thrown = std::current_exception();
    }
    lock.lock();
    if (!failure_) failure_ = thrown;
    if (--running_ == 0) becameIdle_.notify_one();
  }
}

void TaskRun::runAsLeader() {
  runAsHelper(0);
  spinUntil([this] { return running_ == 0; });
  std::unique_lock lock(mutex_);
  becameIdle_.wait(lock, [this] { return running_ == 0; });
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace ocelot::runtime
