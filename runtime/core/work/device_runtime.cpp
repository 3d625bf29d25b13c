#include "runtime/core/work/device_runtime.h"

#include <cuda_runtime_api.h>

#include <cstring>

#include "ocelot/support/error.h"
#include "runtime/core/error_text.h"
#include "runtime/core/platform.h"
#include "runtime/core/properties.h"
#include "runtime/devices/fault_guard.h"

namespace ocelot::runtime {
namespace {

using enum kernel::RuntimeFunction;

constexpr uintptr_t kTailLaunchStream = 3;
constexpr size_t kLargestParameters = 32764;

}  // namespace

/// Reads a call's arguments in order.
class DeviceRuntime::Operands {
 public:
  explicit Operands(std::span<const uint64_t> values) : values_(values) {}

  template <class T = uint64_t>
  T next() {
    if (values_.empty())
      throw InputError("a function of the device runtime is declared with too few parameters");
    const uint64_t value = values_.front();
    values_ = values_.subspan(1);
    if constexpr (std::is_pointer_v<T>) {
      return reinterpret_cast<T>(value);
    } else {
      return static_cast<T>(value);
    }
  }

  template <class T>
  T& result() {
    T* place = next<T*>();
    require(place != nullptr);
    return *place;
  }

  Dim3 dim3() { return {next<uint32_t>(), next<uint32_t>(), next<uint32_t>()}; }
  LaunchShape shape() { return {dim3(), dim3(), next<uint32_t>()}; }

 private:
  std::span<const uint64_t> values_;
};

void DeviceRuntime::print(std::string_view text) { context_.output.print(text); }

void* DeviceRuntime::allocate(size_t size, size_t alignment) {
  // A checker can tell an overflow from a use of the next block only if a gap lies between them.
  constexpr size_t kGap = 16;
  void* block = context_.platform.examiner
                    ? context_.heap.allocate(std::max(size, size + kGap), alignment)
                    : nullptr;
  if (block == nullptr) block = context_.heap.allocate(size, alignment);
  for (Listener* listener : context_.platform.memory.listeners)
    if (block != nullptr) listener->onHeapAllocation(block, size);
  return block;
}

bool DeviceRuntime::release(void* address) {
  for (Listener* listener : context_.platform.memory.listeners) listener->onHeapRelease(address);
  return context_.heap.release(address);
}

const emulator::Texture* DeviceRuntime::texture(uint64_t handle) const {
  return context_.platform.textures.forKernel(handle);
}

uint64_t DeviceRuntime::call(const emulator::RuntimeCall& call) {
  Operands operands(call.arguments);
  const auto address = [](const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); };
  try {
    switch (call.function) {
    case GetLastError:
    case PeekAtLastError: return lastError(call.thread, call.function == GetLastError);
    case GetErrorName: return address(textOf(operands.next<int>()).name);
    case GetErrorString: return address(textOf(operands.next<int>()).description);
    case GetParameterBuffer:
      operands.next();  // The manual promises enough alignment for any type
      return address(startDraft({}, std::min(operands.next(), kLargestParameters)));
    case GetParameterBufferV2:
      return address(startDraft({{}, operands.next(), operands.shape()}, 0));
    default: perform(call.function, operands); return cudaSuccess;
    }
  } catch (const CudaError& error) {
    if (call.function == GraphSetConditional)
      throw emulator::KernelFault(emulator::KernelFault::Kind::IllegalAddress,
                                  "cudaGraphSetConditional was given no conditional handle");
    const std::scoped_lock lock(mutex_);
    lastErrors_[call.thread] = error.code;
    return call.function == GetParameterBufferV2 ? 0 : error.code;
  }
}

void DeviceRuntime::perform(kernel::RuntimeFunction function, Operands& operands) {
  switch (function) {
  case LaunchDevice: {
    const uint64_t kernel = operands.next();
    const void* buffer = operands.next<const void*>();
    Draft draft = buffer != nullptr ? takeDraft(buffer) : Draft{};
    draft.function = kernel;
    draft.shape = operands.shape();
    return launch(draft, operands.next<cudaStream_t>());
  }
  case LaunchDeviceV2: {
    const Draft draft = takeDraft(operands.next<const void*>());
    return launch(draft, operands.next<cudaStream_t>());
  }
  case Malloc: {
    void*& block = operands.result<void*>();
    block = allocate(operands.next(), 1);
    return require(block != nullptr, cudaErrorMemoryAllocation);
  }
  case Free: {
    void* block = operands.next<void*>();
    return require(block == nullptr || release(block));
  }
  case GraphSetConditional: {
    Condition& condition = *context_.platform.graphs.conditions.find(operands.next());
    condition.value = operands.next<uint32_t>();
    return;
  }
  // Work runs in the order of submission, which keeps every promise of streams and events.
  case StreamCreateWithFlags:
  case EventCreateWithFlags: operands.result<uintptr_t>() = newSerial(); return;
  case StreamDestroy:
  case StreamWaitEvent:
  case EventDestroy:
  case kernel::RuntimeFunction::EventRecord:
  case EventRecordWithFlags: return;
  default: return performTransfer(function, operands);
  }
}

void DeviceRuntime::performTransfer(kernel::RuntimeFunction function, Operands& operands) {
  const Platform& platform = context_.platform;
  const auto submit = [&](ChildWork work) {
    queue(std::move(work), operands.next<cudaStream_t>());
  };
  const bool hasRows = function == Memcpy2DAsync || function == Memset2DAsync;
  switch (function) {
  case MemcpyAsync:
  case Memcpy2DAsync: {
    void* to = operands.next<void*>();
    const size_t toPitch = hasRows ? operands.next() : 0;
    const void* from = operands.next<const void*>();
    const size_t fromPitch = hasRows ? operands.next() : 0;
    const Extent extent{operands.next(), hasRows ? operands.next() : 1};
    require(operands.next<cudaMemcpyKind>() >= cudaMemcpyDeviceToDevice,
            cudaErrorInvalidMemcpyDirection);
    return submit(Copy::plan(
        platform, rowsRequest(to, toPitch, from, fromPitch, extent, cudaMemcpyDeviceToDevice)));
  }
  case Memcpy3DAsync: return submit(Copy::plan(platform, operands.result<cudaMemcpy3DParms>()));
  case MemsetAsync:
  case Memset2DAsync: {
    const cudaPitchedPtr to{operands.next<void*>(), hasRows ? operands.next() : 0, 0, 0};
    const int byte = operands.next<int>();
    return submit(
        Fill::plan(platform, to, byte, {operands.next(), hasRows ? operands.next() : 1, 1}));
  }
  case Memset3DAsync: {
    const cudaPitchedPtr to{operands.next<void*>(), operands.next(), operands.next(),
                            operands.next()};
    const int byte = operands.next<int>();
    return submit(
        Fill::plan(platform, to, byte, {operands.next(), operands.next(), operands.next()}));
  }
  default: return performQuery(function, operands);
  }
}

void DeviceRuntime::performQuery(kernel::RuntimeFunction function, Operands& operands) {
  const Platform& platform = context_.platform;
  switch (function) {
  case GetDevice: operands.result<int>() = context_.device; return;
  case GetDeviceCount: operands.result<int>() = platform.deviceCount(); return;
  case RuntimeGetVersion: operands.result<int>() = CUDART_VERSION; return;
  case DeviceGetCacheConfig: operands.result<cudaFuncCache>() = cudaFuncCachePreferNone; return;
  case DeviceGetLimit: {
    auto& value = operands.result<size_t>();
    value = context_.limit(operands.next<cudaLimit>());
    return;
  }
  case DeviceGetAttribute: {
    int& value = operands.result<int>();
    const int attribute = operands.next<int>();
    value = attributeOf(platform, operands.next<int>(), attribute);
    return;
  }
  case FuncGetAttributes: {
    auto& attributes = operands.result<cudaFuncAttributes>();
    const auto kernel = functionAt(operands.next());
    attributes = kernel->attributes(*kernel->load(context_));
    return;
  }
  case OccupancyMaxActiveBlocksPerMultiprocessor:
  case OccupancyMaxActiveBlocksPerMultiprocessorWithFlags: {
    int& blocks = operands.result<int>();
    const auto kernel = functionAt(operands.next());
    const int threads = operands.next<int>();
    require(threads > 0);
    blocks = int(kernel->occupancy(*kernel->load(context_), unsigned(threads), operands.next()));
    return;
  }
  default: throw InternalError("every function of the device runtime has a meaning");
  }
}

/// Also loads the kernel, so that parsing and lowering never run under the fault guard.
std::shared_ptr<Function> DeviceRuntime::functionAt(uint64_t address) const {
  const GuardPause pause;
  Module& module = parent_.function->module();
  const ptx::Function* kernel = module.program(context_.platform).functionAt(address);
  if (kernel == nullptr || !kernel->isKernel) throw CudaError(cudaErrorInvalidDeviceFunction);
  std::shared_ptr<Function> function = module.function(kernel->name);
  try {
    function->load(context_);
  } catch (const CudaError&) {
    // Few kernels look at the result of a launch, so this must not pass as one that merely failed.
    throw UnsupportedError("it launches " + function->describe() + ", which cannot run");
  }
  return function;
}

void* DeviceRuntime::startDraft(Draft draft, size_t size) {
  if (draft.function != 0)
    size = functionAt(draft.function)->load(context_)->kernel->description().parameterSize;
  draft.bytes.resize(std::max<size_t>(size, 1));
  void* buffer = draft.bytes.data();
  const std::scoped_lock lock(mutex_);
  drafts_.emplace(buffer, std::move(draft));
  return buffer;
}

DeviceRuntime::Draft DeviceRuntime::takeDraft(const void* buffer) {
  const std::scoped_lock lock(mutex_);
  auto entry = drafts_.extract(buffer);
  require(!entry.empty());
  return std::move(entry.mapped());
}

void DeviceRuntime::launch(const Draft& draft, cudaStream_t stream) {
  KernelLaunch child = KernelLaunch::plan(context_, functionAt(draft.function), draft.shape);
  child.caller = parent_.caller;
  std::copy_n(draft.bytes.begin(),
              std::min<size_t>(draft.bytes.size(), child.kernel().parameterSize),
              child.arguments->bytes());
  queue(std::move(child), stream);
}

void DeviceRuntime::queue(ChildWork work, cudaStream_t stream) {
  const std::scoped_lock lock(mutex_);
  (reinterpret_cast<uintptr_t>(stream) == kTailLaunchStream ? tail_ : children_)
      .push_back(std::move(work));
}

cudaError_t DeviceRuntime::lastError(uint64_t thread, bool resets) {
  const std::scoped_lock lock(mutex_);
  const auto found = lastErrors_.find(thread);
  if (found == lastErrors_.end()) return cudaSuccess;
  return resets ? lastErrors_.extract(found).mapped() : found->second;
}

std::vector<ChildWork> DeviceRuntime::takeWork() {
  std::ranges::move(tail_, std::back_inserter(children_));
  return std::move(children_);
}

}  // namespace ocelot::runtime
