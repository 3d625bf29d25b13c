#pragma once

#include "runtime/core/base/runtime_observer.h"
#include "runtime/observers/check/check_session.h"

namespace ocelot::runtime {

/// Reports the calls of the runtime and driver APIs that fail: a launch as an error, and any other
/// as a warning, whose severity `ocelot check --api-errors` may change. It leaves out the failures
/// by which a call answers a question, and those that another finding explains.
class ApiErrorChecker final : public RuntimeObserver {
 public:
  explicit ApiErrorChecker(std::shared_ptr<CheckSession> session) : session_(std::move(session)) {}

  void onLaunchRequested(const Function& function, const LaunchShape& shape) override;
  void onApiCall(const ApiCallInfo& call) override;

 private:
  std::shared_ptr<CheckSession> session_;
};

}  // namespace ocelot::runtime
