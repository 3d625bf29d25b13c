#pragma once

#include <chrono>
#include <memory>

#include "emulator/launch.h"
#include "ocelot/lowering/lower.h"
#include "ocelot/support/settings.h"

namespace ocelot::runtime {

/// What a device offers. The fixed figures are those of compute capability 8.0.
struct DeviceLimits {
  static constexpr Dim3 kMaxBlock{kMaxBlockThreads, kMaxBlockThreads, 64};
  static constexpr Dim3 kMaxGrid{0x7FFFFFFF, 0xFFFF, 0xFFFF};
  static constexpr unsigned kSharedPerBlock = 48 << 10;
  static constexpr unsigned kSharedPerBlockOptIn = 163 << 10;
  static constexpr unsigned kSharedPerMultiprocessor = 164 << 10;
  static constexpr unsigned kThreadsPerMultiprocessor = 2048;
  static constexpr unsigned kBlocksPerMultiprocessor = 32;

  std::string name;
  unsigned multiprocessors = 1;
  uint64_t memory = 0;
  unsigned computeCapability = 0;  ///< 0 if it can be any
};

/// The program must outlive the kernel that is made from it.
struct KernelRequest {
  const ptx::Program& program;
  ptx::FunctionId entry;
  uint32_t stackLimit;
  Backend backend;
  lowering::Purpose purpose = lowering::Purpose::Running;
};

/// When a grid ran, without any wait for a compiler, and on what.
struct RunReport {
  std::chrono::steady_clock::time_point start{};
  std::chrono::nanoseconds time{};
  const char* engine = "emulator";
};

struct KernelResources {
  /// On a CPU, few enough that they never limit occupancy.
  unsigned registers = 32;
  unsigned maxThreads = kMaxBlockThreads;
  unsigned mostShared = DeviceLimits::kSharedPerBlockOptIn;  ///< Static and dynamic together
};

/// A kernel that a device is ready to run.
class DeviceKernel {
 public:
  virtual ~DeviceKernel() = default;

  /// Its parameters and its needs for memory.
  virtual const kernel::Kernel& description() const = 0;
  virtual KernelResources resources() const = 0;
  /// How many blocks of this size one multiprocessor holds at once.
  virtual unsigned occupancy(uint32_t threads, uint32_t dynamicShared) const = 0;
  /// Whether it has a loop that waits for other threads or for the clock.
  virtual bool polls() const = 0;

  /// Runs a grid and waits for it. The device fills in the fields that say how. Several threads may
  /// call this at once, and all make progress. Throws emulator::KernelFault or DriverError.
  virtual void run(emulator::Launch launch, RunReport& report) = 0;
};

class Device {
 public:
  virtual ~Device() = default;

  virtual const DeviceLimits& limits() const = 0;

  /// Throws InputError or UnsupportedError if the kernel cannot run here.
  virtual std::unique_ptr<DeviceKernel> load(const KernelRequest& request) = 0;

  /// Zeroed memory that the host and the kernels can both reach. Throws std::bad_alloc.
  virtual std::shared_ptr<std::byte> allocateShared(size_t size) = 0;

  /// The process is about to destroy its static objects. Kernels must still run afterwards.
  virtual void prepareForExit() = 0;
};

}  // namespace ocelot::runtime
