#pragma once

#include <functional>
#include <memory>

namespace ocelot::runtime {

/// TBB's threads. No data passes through here, so that the thread sanitizer, which cannot see
/// inside TBB, sees all the synchronisation that matters.
class Helpers {
 public:
  Helpers(unsigned count, std::function<void()> help);
  ~Helpers();

  /// One of them will call `help`, though there is no saying when.
  void summon();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ocelot::runtime
