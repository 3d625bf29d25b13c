#include "runtime/core/observe/api_call.h"

#include "runtime/core/observe/host_trace.h"
#include "runtime/core/process.h"

namespace ocelot::runtime {
namespace {

thread_local ApiCall* outermost = nullptr;

bool isHostTraced() {
  const Settings* settings = processSettings();
  return settings != nullptr && !settings->profile.output.empty() && settings->profile.tracesHost;
}

}  // namespace

ApiCall::ApiCall() noexcept : isRecorded_(isHostTraced() && outermost == nullptr) {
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
