#pragma once

#include "emulator/check/memory_map.h"
#include "emulator/check/reporter.h"
#include "emulator/observer.h"
#include "ocelot/ptx/program.h"

namespace ocelot::emulator::check {

/// Runs all checks on one launch of a kernel that was lowered for them. A lane skips an access
/// that is out of bounds, and the kernel goes on.
class Checker : public Observer {
 public:
  /// The arguments must outlive it.
  static std::unique_ptr<Checker> make(const ptx::Program& program, MemoryMap& memory,
                                       FindingSink& sink, bool reportsSameValueRaces);

  /// Tells the sink how often each finding has recurred. Call it however the launch ends.
  virtual void finish() = 0;
};

}  // namespace ocelot::emulator::check
