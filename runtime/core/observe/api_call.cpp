#include "runtime/core/observe/api_call.h"

#include "runtime/core/observe/host_trace.h"
#include "runtime/core/process.h"

namespace ocelot::runtime {
namespace {

thread_local ApiCall* outermost = nullptr;

/// A comparison rolls memory back, so the program's threads then take turns to call.
std::unique_lock<std::recursive_mutex> takeTurn() {
  static std::recursive_mutex& turns = *new std::recursive_mutex;
  const Settings* settings = processSettings();
  if (settings == nullptr || !settings->comparedWith) return {};
  return std::unique_lock(turns);
}

bool isHostTraced() {
  const Settings* settings = processSettings();
  return settings != nullptr && !settings->profile.output.empty() && settings->profile.tracesHost;
}

}  // namespace

ApiCall::ApiCall() noexcept
    : turn_(takeTurn()), isRecorded_(isHostTraced() && outermost == nullptr) {
  if (!isRecorded_) return;
  outermost = this;
  start_ = Clock::now();
  cpuAtStart_ = cpuTimeOf();
}

ApiCall::~ApiCall() {
  if (!isRecorded_) return;
  outermost = nullptr;
  try {
    if (hasPlatformStarted())
      processPlatform().hostTrace->recordCall(start_, cpuAtStart_, stream_, error);
  } catch (const std::exception&) {
    explainCurrentException("");
  }
}

void ApiCall::noteStream(uint64_t id) {
  if (outermost != nullptr) outermost->stream_ = id;
}

}  // namespace ocelot::runtime
