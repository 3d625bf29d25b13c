#include "runtime/core/platform.h"

#include "runtime/core/compare/comparison.h"
#include "runtime/core/observe/examiner.h"
#include "runtime/core/observe/host_trace.h"
#include "runtime/core/observe/profiler.h"

namespace ocelot::runtime {
namespace {

constexpr std::chrono::seconds kPatienceAtExit{2};

unsigned chooseComputeCapability(const Settings& settings, const Registry& registry,
                                 const DeviceLimits& device) {
  if (settings.computeCapability != 0) return settings.computeCapability;
  if (device.computeCapability != 0) return device.computeCapability;
  unsigned needed = kDefaultComputeCapability;
  for (const auto& module : registry.modules())
    needed = std::max(needed, module->lowestArchitecture());
  return needed;
}

}  // namespace

VirtualDevice::VirtualDevice(Platform& platform, int ordinal)
    : primaryContext(platform.addContext(ordinal)),
      defaultPool(platform.pools.add(std::make_shared<MemoryPool>(ordinal))),
      graphPool(std::make_shared<MemoryPool>(ordinal)) {}

Platform::Platform(const Settings& chosen, Registry& registered)
    : settings(chosen),
      registry(registered),
      backends(settings),
      computeCapability(chooseComputeCapability(settings, registered, backends.limits())),
      profiler(std::make_unique<Profiler>(settings, backends.limits())),
      comparison(settings.comparedWith ? std::make_unique<Comparison>() : nullptr),
      memory(backends.limits().memory, int(settings.devices), settings.isExamining(),
             backends.gpu()) {
  if (profiler->file() != nullptr && settings.profile.tracesHost) {
    hostTrace = std::make_unique<HostTrace>(*profiler->file());
    memory.listeners.push_back(hostTrace.get());
  }
  if (settings.isExamining()) examiner = startExamining(*this);
  while (devices_.size() < settings.devices) devices_.emplace_back(*this, deviceCount());
}

Platform::~Platform() = default;

bool Platform::selectsLaunchOf(const Function::Loaded& kernel) {
  if (!kernel.matchesFilter) return false;
  const uint64_t number = matchingLaunches_++;
  return number >= settings.launches.first &&
         number - settings.launches.first < settings.launches.count;
}

VirtualDevice& Platform::device(int ordinal) {
  requireDevice(ordinal);
  return devices_[ordinal];
}

Context& Platform::addContext(int ordinal) {
  const std::scoped_lock lock(mutex_);
  return contexts_.emplace_back(*this, ordinal);
}

std::vector<Context*> Platform::contexts() {
  const std::scoped_lock lock(mutex_);
  std::vector<Context*> all;
  all.reserve(contexts_.size());
  for (Context& context : contexts_) all.push_back(&context);
  return all;
}

Context& Platform::context(const void* handle) {
  const std::scoped_lock lock(mutex_);
  for (Context& context : contexts_)
    if (&context == handle && (context.isActive || isPrimary(context))) return context;
  throw CudaError(cudaErrorDeviceUninitialized);
}

void Platform::destroyAllOf(const Context& context) {
  streams.removeIf([&](const Stream& stream) {
    if (&stream.context == &context) captures.abandon(stream);
    return &stream.context == &context;
  });
  events.removeIf([&](const Event& event) { return &event.context == &context; });
  textures.removeAllOf(context);
  mipmaps.removeIf([&](const Mipmap& mipmap) { return &mipmap.levels[0]->owner == &context; });
  memory.releaseAllOf(context);
  registry.forget(context);
  for (Context* other : contexts()) other->forgetPeer(context);
  const std::scoped_lock lock(mutex_);
  std::erase_if(plainArrays_, [&](const auto& entry) { return &entry.second->owner == &context; });
}

cudaArray_t Platform::addArray(Context& context, const ArrayShape& shape) {
  auto array = std::make_unique<Array>(context, shape);
  cudaArray_t handle = array->handle();
  const std::scoped_lock lock(mutex_);
  plainArrays_.emplace(handle, std::move(array));
  return handle;
}

void Platform::removeArray(cudaArray_t handle) {
  const std::scoped_lock lock(mutex_);
  require(plainArrays_.erase(handle) != 0);
}

void Platform::waitUntilIdle() {
  for (Context* context : contexts()) context->streams.waitForAll();
}

void Platform::finish() {
  if (examiner) examiner->finish();
  if (hostTrace) hostTrace->finish();
  if (comparison) comparison->finish();
  profiler->finish();
}

void Platform::prepareForExit() {
  const auto deadline = Clock::now() + (examiner ? examiner->patienceAtExit() : kPatienceAtExit);
  for (Context* context : contexts())
    for (const Marker& marker : context->streams.allPending())
      marker.queue->waitUntilIdle(deadline);
  backends.prepareForExit();
  for (Context* context : contexts()) context->output.flush();
}

}  // namespace ocelot::runtime
