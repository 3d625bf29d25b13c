#pragma once

// What the runtime gives the CPU engines to run a grid, and how they report a failure.

#include <optional>
#include <span>
#include <stdexcept>
#include <string_view>

#include "emulator/cache_hints.h"
#include "emulator/native_code.h"
#include "ocelot/kernel/enumerations.h"
#include "ocelot/kernel/geometry.h"
#include "ocelot/support/bits.h"

namespace ocelot::emulator {

class ThreadBlock;
class Executable;
class Observer;
class ToolHost;
struct Texture;

/// One thread's call to the device runtime.
struct RuntimeCall {
  kernel::RuntimeFunction function;
  std::span<const uint64_t> arguments;  ///< A structure is passed field by field
  uint64_t thread;                      ///< The thread's linear index in the grid
};

/// What a running kernel needs from the runtime. Any worker may call it.
class Host {
 public:
  virtual ~Host() = default;

  /// The output of device `printf`.
  virtual void print(std::string_view text) = 0;
  /// Device `malloc`. Returns null if the heap is full.
  virtual void* allocate(size_t size, size_t alignment) = 0;
  /// Device `free`. Returns false if the heap did not hand out this address.
  virtual bool release(void* address) = 0;
  /// A texture or surface object, or null if there is none with this handle. It takes no lock.
  virtual const Texture* texture(uint64_t handle) const = 0;
  /// Performs a call to the device runtime, and returns its result.
  virtual uint64_t call(const RuntimeCall& call) = 0;
  /// The copy at `position` among those behind a multicast address, in the order of their devices,
  /// or null if there are not so many. It gives none for any other address.
  virtual std::byte* multicastCopy(const void* /*address*/, unsigned /*position*/) const {
    return nullptr;
  }
};

/// The clusters of a running grid that have not started, for `clusterlaunchcontrol.try_cancel`. Any
/// worker may call it.
class PendingClusters {
 public:
  virtual ~PendingClusters() = default;

  /// Keeps one of them from ever starting, and returns its index. Empty if none is left.
  virtual std::optional<Dim3> cancelOne() = 0;
};

/// One launch of a kernel. It owns nothing that it points to.
struct Launch {
  const Executable* executable = nullptr;
  NativeCode* native = nullptr;  ///< Null to interpret everything
  Host* host = nullptr;
  Dim3 grid;
  Dim3 block;
  uint32_t dynamicSharedSize = 0;
  const std::byte* parameters = nullptr;
  std::byte* data = nullptr;         ///< The program's `__device__` and `__constant__` variables
  std::byte* managedData = nullptr;  ///< Its `__managed__` variables
  uint64_t gridId = 0;            ///< The launch's number in its context, and the value of %gridid
  void* gridWorkspace = nullptr;  ///< For grid-wide barriers; null unless the launch is cooperative
  uint32_t multiprocessors = 1;
  std::byte* toolMemory = nullptr;
  /// The tools' counters. Each worker has a copy, `workerStride` bytes after the previous one.
  std::byte* workerMemory = nullptr;
  size_t workerStride = 0;
  ToolHost* toolHost = nullptr;
  /// The checkers and the debugger.
  std::span<Observer* const> observers{};
  /// Shuffles the order in which thread blocks start and warps run.
  std::optional<uint64_t> scheduleSeed{};
  /// The thread blocks of a cluster along each axis. They divide the grid's.
  Dim3 cluster{};
  bool isExplicitCluster = false;  ///< Whether the launch or the kernel gave a cluster's size
  PendingClusters* pendingClusters = nullptr;
  /// If the kernel has a `reshaping`, the grid that the program asked for.
  Dim3 originalGrid{};
  CacheHints cacheHints{};

  /// The lanes of a warp that have a thread.
  LaneMask lanesOf(unsigned warp) const {
    return LaneMask(lowBits(unsigned(block.volume()) - warp * kWarpSize));
  }
  /// Whether one worker must emulate all thread blocks. `native` must then be null.
  bool isSerial() const { return !observers.empty() || scheduleSeed; }
};

/// An error in the running kernel, which ends its launch and becomes a CUDA error.
class KernelFault : public std::runtime_error {
 public:
  enum class Kind : uint8_t {
    IllegalAddress,
    IllegalInstruction,
    BadProgramCounter,
    StackOverflow,
    Trap,
    Assertion,
    Deadlock
  };

  KernelFault(Kind kind, const std::string& what) : std::runtime_error(what), kind_(kind) {}

  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

}  // namespace ocelot::emulator
