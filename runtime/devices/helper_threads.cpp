#include "runtime/devices/helper_threads.h"

#include <system_error>

#include "ocelot/support/cores.h"
#include "runtime/devices/spin_wait.h"

namespace ocelot::runtime {

HelperThreads::HelperThreads(unsigned count, std::function<void()> help)
    : count_(count), help_(std::move(help)) {}

HelperThreads::~HelperThreads() {
  const std::scoped_lock lock(mutex_);
  isClosed_ = true;
  requested_.notify_all();
}

void HelperThreads::requestWorker() {
  const std::scoped_lock lock(mutex_);
  if (++requests_ > polling_) requested_.notify_one();
  if (requests_ + busy_ <= threads_.size() || threads_.size() >= count_) return;
  try {
    threads_.emplace_back([this] { serve(); });
  } catch (const std::system_error&) {
    count_ = unsigned(threads_.size());  // The system allows no more, and a leader needs none
  }
}

void HelperThreads::serve() {
  becomeRuntimeThread();
  std::unique_lock lock(mutex_);
  while (awaitRequest(lock)) {
    ++busy_;
    lock.unlock();
    help_();
    lock.lock();
    --busy_;
  }
}

bool HelperThreads::awaitRequest(std::unique_lock<std::mutex>& lock) {
  if (requests_ == 0) {
    ++polling_;
    lock.unlock();
    if (!spinUntil([&] { return requests_ != 0 && lock.try_lock(); })) lock.lock();
    --polling_;
  }
  requested_.wait(lock, [this] { return requests_ != 0 || isClosed_; });
  if (isClosed_) return false;
  --requests_;
  return true;
}

}  // namespace ocelot::runtime
