#include "runtime/core/process.h"

#include <unistd.h>

#include "ocelot/support/error.h"

namespace ocelot::runtime {
namespace {

std::atomic<Platform*> startedPlatform = nullptr;
std::atomic<pid_t> startingProcess = 0;

/// `exit` destroys the calling thread's objects first, before any handler or static destructor.
struct ExitNotice {
  ~ExitNotice() {
    // A forked child has none of the threads that it would wait for.
    if (Platform* platform = startedPlatform; platform != nullptr && startingProcess == ::getpid())
      platform->prepareForExit();
  }
};

/// The dynamic loader runs this after the program's own exit handlers.
[[gnu::destructor]] void finishPlatform() try {
  if (Platform* platform = startedPlatform; platform != nullptr && startingProcess == ::getpid())
    platform->finish();
} catch (const std::exception&) {
  explainCurrentException("");
}

/// Throws InputError each time that it is called, until the settings are good.
const Settings& readSettings() {
  static const Settings& settings = *[] {
    auto* read = new Settings(Settings::fromEnvironment());
    adjustSettings(*read);
    return read;
  }();
  return settings;
}

Platform* startPlatform() try {
  startingProcess = ::getpid();
  return startedPlatform = new Platform(readSettings(), processRegistry());
} catch (const InputError& error) {
  report(error.what());
  return nullptr;
} catch (const std::bad_alloc&) {
  report("cannot reserve addresses for device memory; is the process under `ulimit -v`?");
  return nullptr;
}

}  // namespace

[[gnu::weak]] void adjustSettings(Settings& /*settings*/) {}

const Settings* processSettings() noexcept try {
  return &readSettings();
} catch (const std::exception&) {
  return nullptr;
}

Registry& processRegistry() {
  if (::gettid() == ::getpid()) [[maybe_unused]]
    thread_local const ExitNotice notice;
  static Registry& registry = *new Registry;
  return registry;
}

Platform& processPlatform() {
  static Platform* const platform = startPlatform();
  require(platform != nullptr, cudaErrorInitializationError);
  return *platform;
}

bool hasPlatformStarted() { return startedPlatform != nullptr; }

ContextStack& ContextStack::ofThisThread() {
  constinit thread_local ContextStack stack;
  return stack;
}

void ContextStack::push(Context& context) {
  if (size_ == contexts_.size())
    throw UnsupportedError("a thread has pushed more than 256 contexts without popping them");
  contexts_.at(size_++) = &context;
}

void ContextStack::replaceTop(Context& context) {
  pop();
  push(context);
}

}  // namespace ocelot::runtime
