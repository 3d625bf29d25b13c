#pragma once

#include "runtime/core/observe/listener.h"
#include "runtime/core/work/launch.h"

namespace ocelot::runtime {

/// Checks or debugs a program.
class Examiner {
 public:
  virtual ~Examiner() = default;

  /// Runs a selected launch in the emulator. Throws emulator::KernelFault.
  virtual void run(const KernelLaunch& launch, const emulator::Launch& grid) = 0;
  /// A launch that is not selected is about to run.
  virtual void skip(const KernelLaunch& launch) = 0;
  /// The program tried to launch a kernel that cannot be loaded.
  virtual void refuse(const Function& function) = 0;

  /// A copy or fill is refused, because it names pageable memory as that of a device.
  virtual void onHostPointer(const void* start, uint64_t size, bool isWritten) = 0;
  /// The program asks for a release that will happen in the order of a stream.
  virtual void onOrderedRelease(const void* start) = 0;

  /// How long an exit waits for kernels that are still running.
  virtual std::chrono::seconds patienceAtExit() const = 0;
  /// The program's exit handlers and destructors have run.
  virtual void finish() = 0;
};

/// It listens to the platform's memory, which must be empty. Throws InputError.
std::unique_ptr<Examiner> startExamining(Platform& platform);

}  // namespace ocelot::runtime
