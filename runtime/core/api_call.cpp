#include "runtime/core/api_call.h"

#include "runtime/core/attach_observers.h"
#include "runtime/core/base/entry_points.h"
#include "runtime/core/process.h"

namespace ocelot::runtime {
namespace {

thread_local ApiCall* outermostCall = nullptr;

std::recursive_mutex& apiMutex() {
  static std::recursive_mutex& mutex = *new std::recursive_mutex;  // Exit handlers still use it
  return mutex;
}

}  // namespace

// The first call starts the platform, so the needs cannot come from there.
ApiCall::ApiCall() noexcept {
  const Settings* settings = processSettings();
  if (settings == nullptr) return;
  thread_local const ObserverNeeds needs = observerNeedsFor(*settings);
  if (needs.serialExecution) apiLock_ = std::unique_lock(apiMutex());
  if (!needs.apiCalls || outermostCall != nullptr) return;
  isReported_ = true;
  outermostCall = this;
  const std::string_view name = entryPointAround(__builtin_frame_address(0));
  if (!name.starts_with("cu")) return;
  info_.name = name;
  info_.start = Clock::now();
  info_.cpuAtStart = roughCpuTimeAt(info_.start);
}

ApiCall::~ApiCall() {
  if (!isReported_) return;
  outermostCall = nullptr;
  try {
    if (hasPlatformStarted())
      processPlatform().observers.notify(&RuntimeObserver::onApiCall, info_);
  } catch (const std::exception&) {
    reportCurrentException("");
  }
}

void ApiCall::noteStream(uint64_t id) {
  if (outermostCall != nullptr) outermostCall->info_.stream = id;
}

}  // namespace ocelot::runtime
