#pragma once

#include <deque>
#include <mutex>

#include "runtime/devices/grid_run.h"
#include "runtime/devices/helpers.h"

namespace ocelot::runtime {

/// Spreads the blocks of launches over threads.
class Workers {
 public:
  explicit Workers(unsigned count);

  unsigned count() const { return count_; }
  /// The calling thread is one of the workers, so the launch finishes even if no other turns up.
  /// Throws emulator::KernelFault.
  void run(const emulator::Launch& launch);

 private:
  struct Vacancy {
    std::shared_ptr<GridRun> grid;
    unsigned worker;
  };

  void offer(const std::shared_ptr<GridRun>& grid, unsigned helpers);
  void help();

  unsigned count_;
  BlockPool pool_;
  std::mutex mutex_;
  std::deque<Vacancy> vacancies_;
  /// Helpers that have been summoned and have yet to come.
  size_t expected_ = 0;
  Helpers helpers_;
};

}  // namespace ocelot::runtime
