#pragma once

#include <chrono>
#include <thread>

namespace ocelot::runtime {

/// Polls until `isDone()` holds, or for a short while. Launches often follow one another closely,
/// and waking a thread takes longer than a small one. Returns whether it holds.
template <class Predicate>
bool spinUntil(Predicate isDone) {
  constexpr std::chrono::microseconds kLongestSpin{200};
  if (isDone()) return true;
  const auto deadline = std::chrono::steady_clock::now() + kLongestSpin;
  do {
    std::this_thread::yield();
    if (isDone()) return true;
  } while (std::chrono::steady_clock::now() < deadline);
  return false;
}

}  // namespace ocelot::runtime
