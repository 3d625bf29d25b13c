#include "runtime/intercept/redirector/forwarder.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <mutex>
#include <tuple>
#include <utility>

#include "ocelot/support/error.h"

namespace ocelot::intercept {
namespace {

/// Any further copies of the runtime share the last error of the last of these.
constexpr size_t kMaxCopies = 256;
/// It has no destructor, so that it still works in exit handlers.
constinit thread_local std::array<int, kMaxCopies> lastErrorOfCopy{};

template <size_t>
using ArgumentWord = uint64_t;

/// Passes on the argument registers and the first words on the stack, whether they are used or not.
template <size_t... Indices>
uint64_t forwardCall(ArgumentWord<Indices>... words, double self) {
  const auto& forwarder = *std::bit_cast<const Forwarder*>(self);
  int& lastError = lastErrorOfCopy[forwarder.copy];
  RuntimeState& state = *forwarder.state();
  const RuntimeState outer =
      std::exchange(state, {lastError, forwarder.version, forwarder.capability});
  const uint64_t result =
      reinterpret_cast<uint64_t (*)(ArgumentWord<Indices>...)>(forwarder.target)(words...);
  lastError = std::exchange(state, outer).lastError;
  return result;
}

template <size_t... Indices>
uintptr_t addressOfForwardCall(std::index_sequence<Indices...>) {
  uint64_t (*const function)(ArgumentWord<Indices>..., double) = forwardCall<Indices...>;
  return reinterpret_cast<uintptr_t>(function);
}

std::vector<uintptr_t> generateForwarders(const std::vector<uintptr_t>& targets,
                                          Forwarder pattern) {
  const size_t size = targets.size() * sizeof(Forwarder);
  void* memory = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  std::vector<uintptr_t> addresses;
  for (auto* next = static_cast<Forwarder*>(memory); const uintptr_t target : targets) {
    pattern.self = next;
    pattern.target = target;
    addresses.push_back(reinterpret_cast<uintptr_t>(new (next++) Forwarder(pattern)));
  }
  __builtin___clear_cache(static_cast<char*>(memory), static_cast<char*>(memory) + size);
  if (::mprotect(memory, size, PROT_READ | PROT_EXEC) == 0) return addresses;
  ::munmap(memory, size);
  throw UnsupportedError(
      "the system forbids generating code, so its CUDA calls cannot be redirected; link with `nvcc "
      "-cudart shared`");
}

}  // namespace

std::vector<uintptr_t> forwardersTo(const std::vector<uintptr_t>& targets, const std::string& file,
                                    const RuntimeState& ofCopy, RuntimeStateFunction state) {
  // Never destroyed, since exit handlers may load libraries.
  static auto& mutex = *new std::mutex;
  static auto& made =
      *new std::map<std::tuple<std::string, int, std::vector<uintptr_t>>, std::vector<uintptr_t>>;
  const std::scoped_lock lock(mutex);
  std::vector<uintptr_t>& forwarders = made[{file, ofCopy.version, targets}];
  if (forwarders.empty())
    forwarders = generateForwarders(
        targets, {.forward = addressOfForwardCall(std::make_index_sequence<16>()),
                  .state = state,
                  .version = ofCopy.version,
                  .capability = ofCopy.capability,
                  .copy = uint32_t(std::min(made.size(), kMaxCopies) - 1)});
  return forwarders;
}

}  // namespace ocelot::intercept
