#include "runtime/devices/fault_guard.h"

#include <fmt/core.h>
#include <pthread.h>

#include <atomic>
#include <csetjmp>
#include <csignal>
#include <mutex>

#include "emulator/executable.h"

namespace ocelot::runtime {
namespace {

/// Where the signal handler jumps to, and what it found out about the fault.
struct Guard {
  sigjmp_buf landing;
  void* volatile address;
  volatile bool isAddressKnown;
};

// The active guard is not a `thread_local`. Dynamic TLS may allocate on first use, which a signal
// handler must not do, and static TLS is scarce for a library that is loaded with dlopen.
pthread_key_t guardKey() {
  static const pthread_key_t key = [] {
    pthread_key_t created{};
    ::pthread_key_create(&created, nullptr);
    return created;
  }();
  return key;
}

Guard* activeGuard() { return static_cast<Guard*>(::pthread_getspecific(guardKey())); }
void setActiveGuard(const void* guard) { ::pthread_setspecific(guardKey(), guard); }

constexpr std::array kSignals{SIGSEGV, SIGBUS};

/// A program may install a handler over Ocelot's and chain to it. Installing the same function
/// again would close a cycle, so each installation uses a different function (a generation), which
/// chains to the handler that it replaced.
constexpr size_t kGenerations = 16;
std::array<std::array<struct sigaction, kSignals.size()>, kGenerations> previousHandlers;

std::atomic<FaultResolver> faultResolver = nullptr;

void handleFault(int signal, siginfo_t* details, void* context, const struct sigaction& previous) {
  const bool wasSent = details->si_code <= 0;
  if (const FaultResolver resolve = faultResolver;
      resolve != nullptr && signal == SIGSEGV && details->si_code == SEGV_ACCERR &&
      resolve(details->si_addr, context, activeGuard() != nullptr))
    return;
  if (Guard* guard = activeGuard(); guard != nullptr && !wasSent) {
    guard->address = details->si_addr;
    guard->isAddressKnown = details->si_code != SI_KERNEL;
    siglongjmp(guard->landing, 1);
  }
  if (previous.sa_handler == SIG_IGN && wasSent) return;
  if (previous.sa_handler == SIG_DFL || previous.sa_handler == SIG_IGN) {
    // The fault happens again on return, and ends the process as it would without Ocelot.
    ::sigaction(signal, &previous, nullptr);
    if (wasSent) std::raise(signal);
    return;
  }
  if ((previous.sa_flags & SA_RESETHAND) != 0) std::signal(signal, SIG_DFL);
  if ((previous.sa_flags & SA_SIGINFO) != 0) return previous.sa_sigaction(signal, details, context);
  previous.sa_handler(signal);
}

template <size_t Generation>
void onFault(int signal, siginfo_t* details, void* context) {
  handleFault(signal, details, context,
              previousHandlers[Generation][signal == kSignals[0] ? 0 : 1]);
}

constexpr auto kHandlers = []<size_t... Generation>(std::index_sequence<Generation...>) {
  return std::array{&onFault<Generation>...};
}(std::make_index_sequence<kGenerations>());

bool isOurHandlerInstalled(int signal, struct sigaction& current) {
  ::sigaction(signal, nullptr, &current);
  return std::ranges::find(kHandlers, current.sa_sigaction) != kHandlers.end();
}

std::string describeFault(const emulator::Cluster& cluster, const Guard& guard) {
  const emulator::ThreadBlock& block = cluster.current();
  std::string what = "illegal memory access";
  if (guard.isAddressKnown) {
    what += fmt::format(" at address {}", static_cast<void*>(guard.address));
    if (const std::string place = cluster.describeMissingBlockAt(guard.address); !place.empty())
      what += ", " + place;
  }
  if (block.current.instruction == nullptr)
    return fmt::format("{}: {}; `--backend emulator` will show where", block.describe(), what);
  const kernel::Kernel& kernel = block.executable().kernel();
  const std::string warp = kernel.reshaping ? "" : fmt::format(", warp {}", block.current.warp);
  return fmt::format("{}{}, at {}: {}", block.describe(), warp,
                     kernel.describe(block.current.operation().origin), what);
}

}  // namespace

void catchFaults() {
  static std::mutex mutex;
  static size_t installed = 0;
  for (size_t index = 0; index < kSignals.size(); ++index) {
    struct sigaction current{};
    if (isOurHandlerInstalled(kSignals[index], current)) continue;
    const std::scoped_lock lock(mutex);
    if (isOurHandlerInstalled(kSignals[index], current)) continue;
    guardKey();  // Creates the key before a handler can need it
    const size_t generation = installed++ % kGenerations;
    previousHandlers[generation][index] = current;
    struct sigaction ours{};
    ours.sa_sigaction = kHandlers[generation];
    ours.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    ::sigaction(kSignals[index], &ours, nullptr);
  }
}

void setFaultResolver(FaultResolver resolver) { faultResolver = resolver; }

UnblockedFaults::UnblockedFaults() {
  sigset_t faults;
  ::sigemptyset(&faults);
  for (const int signal : kSignals) ::sigaddset(&faults, signal);
  ::pthread_sigmask(SIG_UNBLOCK, &faults, &previous_);
}

UnblockedFaults::~UnblockedFaults() {
  const auto wasBlocked = [this](int signal) { return ::sigismember(&previous_, signal) == 1; };
  if (std::ranges::any_of(kSignals, wasBlocked))
    ::pthread_sigmask(SIG_SETMASK, &previous_, nullptr);
}

void guardAgainstFaults(const emulator::Cluster& cluster, const std::function<void()>& run) {
  struct Disarm {
    ~Disarm() { setActiveGuard(nullptr); }
  } const disarm;
  Guard guard;
  if (sigsetjmp(guard.landing, 0) != 0) {
    setActiveGuard(nullptr);
    throw emulator::KernelFault(emulator::KernelFault::Kind::IllegalAddress,
                                describeFault(cluster, guard));
  }
  setActiveGuard(&guard);
  run();
}

GuardPause::GuardPause() : guard_(activeGuard()) { setActiveGuard(nullptr); }

GuardPause::~GuardPause() { setActiveGuard(guard_); }

}  // namespace ocelot::runtime
