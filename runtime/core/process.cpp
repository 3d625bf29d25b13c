#include "runtime/core/process.h"

#include <pthread.h>
#include <unistd.h>

#include "ocelot/support/error.h"

namespace ocelot::runtime {
namespace {

std::atomic<Platform*> startedPlatform = nullptr;
/// Set only in a process that was forked after its parent had started the platform.
Registry* registryAfterFork = nullptr;

/// Runs in the child of a fork. The child has none of the threads that would finish the parent's
/// work or release its locks, so it must never touch the platform. NVIDIA's runtime fails in such a
/// child too.
void abandonPlatform() {
  startedPlatform = nullptr;
  registryAfterFork = new Registry;
  ContextStack::ofThisThread() = {};
}

[[noreturn]] void failAfterFork() {
  static std::atomic_flag wasReported;
  if (!wasReported.test_and_set())
    report(
        "this process was forked from one that had already used CUDA, so its CUDA calls fail, as "
        "they do on a GPU; fork before the first call, or exec in the child");
  throw CudaError(cudaErrorInitializationError);
}

/// A thread-local object of the main thread. `exit` destroys those first, so this runs before any
/// exit handler or static destructor.
struct ExitHook {
  ~ExitHook() {
    try {
      if (Platform* platform = startedPlatform) platform->prepareForExit();
    } catch (const std::exception&) {
      reportCurrentException("");
    }
  }
};

/// The dynamic loader runs this after the program's own exit handlers.
[[gnu::destructor]] void finishPlatform() try {
  if (Platform* platform = startedPlatform) platform->observers.notify(&RuntimeObserver::onExit);
} catch (const std::exception&) {
  reportCurrentException("");
}

/// Throws InputError each time that it is called, until the settings are good.
const Settings& readSettings() {
  static const Settings& settings = *new Settings(Settings::fromEnvironment());
  return settings;
}

/// Marks the thread that is starting the platform. Start-up may compile a tool, and NVRTC then
/// calls our driver to look for a GPU. That call must fail instead of starting the platform again.
struct StartupScope {
  StartupScope() { isUnderWay = true; }
  ~StartupScope() { isUnderWay = false; }

  static inline thread_local bool isUnderWay = false;
};

Platform* startPlatform() try {
  const StartupScope startup;
  ::pthread_atfork(nullptr, nullptr, abandonPlatform);
  return startedPlatform = new Platform(readSettings(), processRegistry());
} catch (const InputError& error) {
  report(error.what());
  return nullptr;
} catch (const std::bad_alloc&) {
  report("cannot reserve addresses for device memory; is the process under `ulimit -v`?");
  return nullptr;
}

}  // namespace

const Settings* processSettings() noexcept try {
  return &readSettings();
} catch (const std::exception&) {
  return nullptr;
}

Registry& processRegistry() {
  if (::gettid() == ::getpid()) [[maybe_unused]]
    thread_local const ExitHook exitHook;
  static Registry& registry = *new Registry;
  return registryAfterFork != nullptr ? *registryAfterFork : registry;
}

Platform& processPlatform() {
  if (registryAfterFork != nullptr) failAfterFork();
  require(!StartupScope::isUnderWay, cudaErrorInitializationError);
  static Platform* const platform = startPlatform();
  require(platform != nullptr, cudaErrorInitializationError);
  require(platform->properties.deviceCount() != 0, cudaErrorNoDevice);
  return *platform;
}

bool hasPlatformStarted() { return startedPlatform != nullptr; }

Context& activePrimaryContext(int ordinal) {
  VirtualDevice& device = processPlatform().device(ordinal);
  device.isHeldByRuntime = true;
  device.primaryContext.isActive = true;
  return device.primaryContext;
}

Context& currentOrFirstContext() {
  Platform& platform = processPlatform();
  ContextStack& stack = ContextStack::ofThisThread();
  if (stack.top() == nullptr) stack.push({&activePrimaryContext(0)});
  Context& context = *stack.top();
  if (platform.isPrimary(context) &&
      !(context.isActive && platform.device(context.device).isHeldByRuntime))
    activePrimaryContext(context.device);
  require(context.isActive, cudaErrorContextIsDestroyed);
  return context;
}

}  // namespace ocelot::runtime
