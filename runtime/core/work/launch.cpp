#include "runtime/core/work/launch.h"

#include <cuda.h>

#include <cstring>

#include "runtime/core/compare/comparison.h"
#include "runtime/core/observe/examiner.h"
#include "runtime/core/observe/profiler.h"
#include "runtime/core/platform.h"
#include "runtime/core/work/device_runtime.h"

namespace ocelot::runtime {
namespace {

/// What cooperative groups expect the driver to supply for `grid.sync`.
struct GridWorkspace {
  uint32_t size = sizeof(GridWorkspace);
  uint32_t barrier = 0;
};

bool fits(Dim3 extent, Dim3 limit) {
  return extent.volume() != 0 && extent.x <= limit.x && extent.y <= limit.y && extent.z <= limit.z;
}

void checkShape(const Platform& platform, const LaunchShape& shape, const Function& function,
                const Function::Loaded& loaded) {
  require(fits(shape.grid, DeviceLimits::kMaxGrid) && fits(shape.block, DeviceLimits::kMaxBlock) &&
              shape.block.volume() <= loaded.maxThreads &&
              loaded.requiredBlock.value_or(shape.block) == shape.block &&
              shape.dynamicShared <= function.maxDynamicShared(loaded),
          cudaErrorInvalidConfiguration);
  if (!shape.isCooperative) return;
  const uint64_t perMultiprocessor =
      function.occupancy(loaded, shape.block.volume(), shape.dynamicShared);
  require(shape.grid.volume() <= perMultiprocessor * platform.backends.limits().multiprocessors,
          cudaErrorCooperativeLaunchTooLarge);
}

/// `extra` is a list of names, each followed by its value.
std::span<const std::byte> packedArguments(void* const* extra) {
  const void* start = nullptr;
  const size_t* size = nullptr;
  for (; extra[0] != nullptr; extra += 2) {
    switch (reinterpret_cast<uintptr_t>(extra[0])) {
    case CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT: start = extra[1]; break;
    case CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT: size = static_cast<const size_t*>(extra[1]); break;
    default: throw CudaError(cudaErrorInvalidValue);
    }
  }
  if (start == nullptr || size == nullptr) return {};
  return {static_cast<const std::byte*>(start), *size};
}

void runOn(Backend backend, const KernelLaunch& launch, const emulator::Launch& grid,
           bool isSelected) {
  Platform& platform = launch.context->platform;
  const Function::Loaded& loaded = *launch.loaded;
  if (platform.profiler->isActive())
    return platform.profiler->run(launch, grid, backend, isSelected);
  RunReport ignored;
  (backend == loaded.backend ? *loaded.kernel : *loaded.variant(platform, {backend}).kernel)
      .run(grid, ignored);
}

void dispatch(const KernelLaunch& launch, const emulator::Launch& grid) {
  Platform& platform = launch.context->platform;
  const bool isSelected = platform.selectsLaunchOf(*launch.loaded);
  const Backend backend = launch.loaded->ruledBackend.value_or(platform.backends.current());
  const bool isExamined = platform.examiner && isSelected;
  if (platform.examiner && !isSelected) platform.examiner->skip(launch);
  const auto runOwn = [&] { runOn(backend, launch, grid, isSelected); };
  if (isExamined) {
    platform.examiner->run(launch, grid);
  } else if (platform.comparison && isSelected) {
    platform.comparison->run(launch, grid, backend, runOwn);
  } else {
    runOwn();
  }
  if (isExamined || backend != Backend::Gpu) platform.backends.noteHostWrites();
}

std::shared_ptr<const Function::Loaded> load(Function& function, Context& context) try {
  return function.load(context);
} catch (const CudaError&) {
  if (context.platform.examiner) context.platform.examiner->refuse(function);
  throw;
}

/// Returns what the grid has queued, in the order in which it is to run.
std::vector<ChildWork> runGrid(const KernelLaunch& launch) try {
  Context& context = *launch.context;
  DeviceRuntime host(launch);
  GridWorkspace workspace;
  dispatch(launch, {.host = &host,
                    .grid = launch.shape.grid,
                    .block = launch.shape.block,
                    .dynamicSharedSize = uint32_t(launch.shape.dynamicShared),
                    .parameters = launch.arguments->bytes(),
                    .data = launch.segments.data,
                    .managedData = launch.segments.managed,
                    .gridId = ++context.launches,
                    .gridWorkspace = launch.shape.isCooperative ? &workspace : nullptr,
                    .scheduleSeed = context.platform.settings.scheduleSeed});
  return host.takeWork();
} catch (const std::exception&) {
  launch.context->output.flush();
  throw CudaError(explainCurrentException(launch.function->describe()));
}

}  // namespace

KernelLaunch KernelLaunch::plan(Context& context, std::shared_ptr<Function> function,
                                const LaunchShape& shape) {
  auto loaded = load(*function, context);
  checkShape(context.platform, shape, *function, *loaded);
  const ptx::Segments segments = function->module().segmentsIn(context);
  function->module().wasLaunched = true;
  auto arguments = std::make_shared<Arguments>(loaded->kernel->description());
  return {&context,
          nullptr,
          std::move(function),
          std::move(loaded),
          shape,
          segments,
          std::move(arguments),
          context.platform.examiner ? captureCallStack() : nullptr};
}

KernelLaunch KernelLaunch::plan(Context& context, const void* handle, const LaunchShape& shape,
                                void* const* arguments, void* const* extra) {
  KernelLaunch launch = plan(context, context.platform.registry.function(handle), shape);
  launch.handle = handle;
  require(arguments == nullptr || extra == nullptr);
  const auto packed = extra != nullptr ? packedArguments(extra) : std::span<const std::byte>();
  for (size_t index = 0; const auto [offset, size] : launch.kernel().parameters) {
    const void* value = arguments != nullptr ? arguments[index++] : nullptr;
    if (offset + size <= packed.size()) value = packed.data() + offset;
    if (value == nullptr) throw CudaError(cudaErrorInvalidValue);
    std::memcpy(launch.arguments->bytes() + offset, value, size);
  }
  return launch;
}

// Running each child and its descendants in turn is one of the orders that device streams allow.
void run(const KernelLaunch& launch) {
  std::vector<ChildWork> waiting = runGrid(launch);
  std::ranges::reverse(waiting);
  while (!waiting.empty()) {
    const ChildWork next = std::move(waiting.back());
    waiting.pop_back();
    if (const auto* copy = std::get_if<Copy>(&next)) copy->perform();
    if (const auto* fill = std::get_if<Fill>(&next)) fill->perform();
    if (const auto* child = std::get_if<KernelLaunch>(&next)) {
      std::vector<ChildWork> more = runGrid(*child);
      std::ranges::reverse(more);
      std::ranges::move(more, std::back_inserter(waiting));
    }
  }
}

}  // namespace ocelot::runtime
