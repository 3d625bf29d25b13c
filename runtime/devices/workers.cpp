#include "runtime/devices/workers.h"

#include "runtime/devices/fault_guard.h"

namespace ocelot::runtime {

Workers::Workers(unsigned count) : count_(count), helpers_(count_ - 1, [this] { help(); }) {}

void Workers::run(const emulator::Launch& launch) {
  catchFaults();
  const auto helpers = unsigned(std::min<uint64_t>(count_, launch.grid.volume()) - 1);
  if (helpers == 0 || launch.isSerial()) return GridRun(launch, pool_).lead();
  const auto grid = std::make_shared<GridRun>(launch, pool_);
  offer(grid, helpers);
  grid->lead();
  const std::scoped_lock lock(mutex_);
  std::erase_if(vacancies_, [&](const Vacancy& vacancy) { return vacancy.grid == grid; });
}

// A helper that was too late for one launch serves the next.
void Workers::offer(const std::shared_ptr<GridRun>& grid, unsigned helpers) {
  std::unique_lock lock(mutex_);
  for (unsigned worker = 1; worker <= helpers; ++worker) vacancies_.push_back({grid, worker});
  size_t missing = vacancies_.size() - std::min(vacancies_.size(), expected_);
  expected_ += missing;
  lock.unlock();
  for (; missing != 0; --missing) helpers_.summon();
}

void Workers::help() {
  std::unique_lock lock(mutex_);
  --expected_;
  if (vacancies_.empty()) return;
  const Vacancy vacancy = std::move(vacancies_.front());
  vacancies_.pop_front();
  lock.unlock();
  vacancy.grid->help(vacancy.worker);
}

}  // namespace ocelot::runtime
