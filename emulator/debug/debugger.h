#pragma once

#include "emulator/check/memory_map.h"
#include "emulator/observer.h"
#include "ocelot/ptx/program.h"

namespace ocelot::emulator::debug {

/// Stops one launch of a kernel that was lowered for debugging. While it is stopped, so are all
/// others that are observed.
class LaunchDebugger : public Observer {
 public:
  /// A checker that observes the launch after this one has just made the finding.
  virtual void onFinding(const records::Finding& finding) = 0;
};

/// A prompt in the style of gdb. It first appears when the first launch is about to start.
class Debugger {
 public:
  /// With no script, commands come from standard input. Throws InputError.
  static std::unique_ptr<Debugger> make(const std::string& script, const check::MemoryMap& memory);
  virtual ~Debugger() = default;

  /// Null once the commands have run out.
  virtual std::unique_ptr<LaunchDebugger> attach(const ptx::Program& program) = 0;
  /// The program is ending.
  virtual void finish() = 0;
};

}  // namespace ocelot::emulator::debug
