#pragma once

#include "runtime/core/backends.h"
#include "runtime/core/code/registry.h"
#include "runtime/core/context.h"
#include "runtime/core/graphs/captures.h"
#include "runtime/core/memory/mapped_memory.h"
#include "runtime/core/memory/texture_objects.h"

namespace ocelot::runtime {

class Comparison;
class Examiner;
class HostTrace;
class Profiler;

/// One of the devices that the program sees. They share the machine's cores and divide its memory.
struct VirtualDevice {
  VirtualDevice(Platform& platform, int ordinal);

  Context& primaryContext;
  std::atomic<int> primaryRetains = 0;
  std::atomic<bool> isHeldByRuntime = false;  ///< The runtime never releases the primary context
  cudaMemPool_t defaultPool;
  std::atomic<cudaMemPool_t> currentPool = defaultPool;
  const std::shared_ptr<MemoryPool> graphPool;
};

/// The devices, and all that any context may refer to. Failures are CudaErrors.
class Platform {
 public:
  /// The settings must outlive it.
  Platform(const Settings& chosen, Registry& registered);
  ~Platform();

  int deviceCount() const { return int(devices_.size()); }
  void requireDevice(int ordinal) const {
    require(ordinal >= 0 && ordinal < deviceCount(), cudaErrorInvalidDevice);
  }
  VirtualDevice& device(int ordinal);

  Context& addContext(int ordinal);
  /// A context's handle is its address. It is an error if the context has been destroyed.
  Context& context(const void* handle);
  bool isPrimary(const Context& context) {
    return &device(context.device).primaryContext == &context;
  }
  void destroyAllOf(const Context& context);

  cudaArray_t addArray(Context& context, const ArrayShape& shape);
  void removeArray(cudaArray_t handle);

  /// Gives work in flight a moment to finish; a kernel that never ends must not hold up the exit.
  void prepareForExit();

  /// The program's exit handlers and destructors have run.
  void finish();
  void waitUntilIdle();

  /// Counts a launch of the kernel, and says whether the filter selects it.
  bool selectsLaunchOf(const Function::Loaded& kernel);

  const Settings& settings;
  Registry& registry;
  Backends backends;
  const unsigned computeCapability;
  const std::unique_ptr<Profiler> profiler;
  /// These are null unless they were asked for.
  const std::unique_ptr<Comparison> comparison;
  std::unique_ptr<HostTrace> hostTrace;
  std::unique_ptr<Examiner> examiner;

  Memory memory;
  OrderedMemory orderedMemory{memory};
  MappedMemory mappedMemory{memory};
  HandleTable<unsigned long long, std::shared_ptr<Backing>, cudaErrorInvalidValue> backings;
  HandleTable<cudaMemPool_t, std::shared_ptr<MemoryPool>, cudaErrorInvalidValue> pools;
  Array::Handles::Table arrays;
  HandleTable<cudaMipmappedArray_t, std::shared_ptr<Mipmap>, cudaErrorInvalidValue> mipmaps;
  TextureObjects textures;

  HandleTable<cudaStream_t, std::shared_ptr<Stream>> streams;
  HandleTable<cudaEvent_t, std::shared_ptr<Event>> events;
  GraphTables graphs;
  Captures captures{graphs};

 private:
  std::vector<Context*> contexts();

  std::atomic<uint64_t> matchingLaunches_ = 0;
  std::mutex mutex_;
  std::deque<Context> contexts_;
  std::deque<VirtualDevice> devices_;
  /// Those that are no level of a mipmap.
  std::map<cudaArray_t, std::unique_ptr<Array>> plainArrays_;
};

}  // namespace ocelot::runtime
