#include "runtime/observers/check/api_errors.h"

#include <fmt/core.h>

#include "ocelot/support/text.h"
#include "runtime/core/base/error_text.h"
#include "runtime/core/commands/launch.h"

namespace ocelot::runtime {
namespace {

/// A failure that the manuals give as the answer to a question.
struct Probe {
  std::string_view prefix;  ///< Of the functions' names
  cudaError_t error;
};

constexpr std::array kProbes{
    Probe{"", cudaErrorNotReady},
    Probe{"", cudaErrorPeerAccessAlreadyEnabled},
    Probe{"", cudaErrorGraphExecUpdateFailure},
    // Is there such a function or variable?
    Probe{"cuGetProcAddress", cudaErrorSymbolNotFound},
    Probe{"cudaGetDriverEntryPoint", cudaErrorSymbolNotFound},
    Probe{"cuModuleGetGlobal", cudaErrorSymbolNotFound},
    Probe{"cuLibraryGetGlobal", cudaErrorSymbolNotFound},
    // Does CUDA know this pointer?
    Probe{"cuPointerGetAttribute", cudaErrorInvalidValue},
    Probe{"cuMemGetAddressRange", cudaErrorSymbolNotFound},
    Probe{"cudaHostGetFlags", cudaErrorInvalidValue},
    Probe{"cuMemHostGetFlags", cudaErrorInvalidValue},
    // Has the driver been initialised, and is a context current?
    Probe{"cuCtxGet", cudaErrorInitializationError},
    Probe{"cuCtxGet", cudaErrorDeviceUninitialized},
    // May the legacy stream be used, or is a blocking stream being captured?
    Probe{"cudaStreamIsCapturing", cudaErrorStreamCaptureImplicit},
    Probe{"cuStreamIsCapturing", cudaErrorStreamCaptureImplicit},
    Probe{"cudaStreamGetCaptureInfo", cudaErrorStreamCaptureImplicit},
    Probe{"cuStreamGetCaptureInfo", cudaErrorStreamCaptureImplicit},
};

bool isProbe(std::string_view function, int error) {
  return std::ranges::any_of(kProbes, [&](const Probe& probe) {
    return probe.error == error && function.starts_with(probe.prefix);
  });
}

/// The launch that this thread's call of the API has asked for.
struct RequestedLaunch {
  std::string symbol;
  LaunchShape shape;
};

// A plain pointer, since exit handlers use CUDA after thread-local objects are destroyed.
thread_local RequestedLaunch* requestedLaunch = nullptr;

/// The name that the program's source has, without a suffix such as `_v2` or `_ptsz`.
std::string_view sourceNameOf(std::string_view entryPoint) {
  return entryPoint.substr(0, entryPoint.find('_'));
}

}  // namespace

void ApiErrorChecker::onLaunchRequested(const Function& function, const LaunchShape& shape) {
  if (RunningStream::id() != 0) return;  // A kernel is launching a child
  delete std::exchange(requestedLaunch, new RequestedLaunch{std::string(function.name()), shape});
}

void ApiErrorChecker::onApiCall(const ApiCallInfo& call) {
  const std::unique_ptr<RequestedLaunch> launch(std::exchange(requestedLaunch, nullptr));
  const bool isExplained = FindingSender::takeHasFound() || session_->hasFaulted;
  if (call.error == cudaSuccess || isExplained || isProbe("", call.error)) return;
  const std::string_view name = sourceNameOf(call.name);
  if (name.empty() || isProbe(name, call.error)) return;

  const bool isLaunch = name.find("Launch") != std::string_view::npos;
  const ErrorText error = textOf(call.error);
  records::Finding finding{
      .kind = records::Finding::Kind::ApiError,
      .message =
          fmt::format("{} fails with {} ({})", name,
                      name.starts_with("cuda") ? error.name : fmt::format("error {}", call.error),
                      error.description),
      .isError = isLaunch,
      .calledAt = *session_->stacks.here()};
  if (isLaunch && launch) {
    const LaunchShape& shape = launch->shape;
    finding.symbol = launch->symbol;
    finding.message +=
        fmt::format(" for a grid of {} blocks of {} threads, with {} of dynamic shared memory",
                    shape.grid.text(), shape.block.text(), counted(shape.dynamicShared, "byte"));
  }
  if (isLaunch) finding.message += ", so nothing is launched";
  finding.key = fmt::format("{} {}", hostKeyOf(finding), call.error);
  session_->sender.found(std::move(finding));
}

}  // namespace ocelot::runtime
