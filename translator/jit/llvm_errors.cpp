#include "translator/jit/llvm_errors.h"

#include <fmt/core.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/SaveAndRestore.h>

#include <mutex>

namespace ocelot::translator {
namespace {

thread_local bool throwsFatalErrors = false;

// The program may use the same LLVM. If this returns, LLVM ends the process as it would have.
void onFatalError(void* /*data*/, const char* reason, bool /*wantsCrashReport*/) {
  const std::string_view text = reason;
  if (throwsFatalErrors)
    throw InternalError(fmt::format("LLVM failed: {}", text.substr(0, text.find('\n'))));
  fmt::print(stderr, "LLVM ERROR: {}\n", text);
}

}  // namespace

void throwingFatalErrors(llvm::function_ref<void()> work) {
  static std::once_flag installing;
  std::call_once(installing, llvm::install_fatal_error_handler, onFatalError, nullptr);
  const llvm::SaveAndRestore throwing(throwsFatalErrors, true);
  work();
}

}  // namespace ocelot::translator
