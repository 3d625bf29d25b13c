#include "runtime/devices/helpers.h"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <optional>

#include "ocelot/support/cpu_quota.h"

namespace ocelot::runtime {

struct Helpers::State {
  State(unsigned helpers, std::function<void()> work) : count(helpers), help(std::move(work)) {}

  void start() {
    using tbb::global_control;
    // Any limit also binds the program's own use of TBB, so set one only to raise it.
    if (count >= global_control::active_value(global_control::max_allowed_parallelism))
      limit.emplace(global_control::max_allowed_parallelism, count + 1);
    arena.initialize(int(count), 0);
  }

  unsigned count;
  std::function<void()> help;
  std::once_flag starting;
  std::optional<tbb::global_control> limit;
  tbb::task_arena arena;
};

unsigned Helpers::usableCores(unsigned ranksOnHost) {
  const auto allowed = unsigned(tbb::info::default_concurrency());
  const auto online = std::max(allowed, unsigned(::sysconf(_SC_NPROCESSORS_ONLN)));
  return std::clamp(std::min(online, cpuQuota().value_or(online)) / ranksOnHost, 1U, allowed);
}

Helpers::Helpers(unsigned count, std::function<void()> help)
    : state_(std::make_unique<State>(count, std::move(help))) {}

Helpers::~Helpers() = default;

void Helpers::summon() {
  std::call_once(state_->starting, &State::start, *state_);
  state_->arena.enqueue([state = state_.get()] { state->help(); });
}

}  // namespace ocelot::runtime
