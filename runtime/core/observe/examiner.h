#pragma once

#include "runtime/core/observe/listener.h"
#include "runtime/core/work/launch.h"

namespace ocelot::runtime {

/// Checks or debugs a program.
class Examiner : public Listener {
 public:
  /// Runs a selected launch in the emulator. Throws emulator::KernelFault.
  virtual void run(const KernelLaunch& launch, const emulator::Launch& grid) = 0;
  /// A launch that is not selected is about to run.
  virtual void skip(const KernelLaunch& launch) = 0;
  /// The program's exit handlers and destructors have run.
  virtual void finish() = 0;
};

}  // namespace ocelot::runtime
