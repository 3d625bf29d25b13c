#include "runtime/devices/cpu_device.h"

#include "emulator/executable.h"
#include "ocelot/passes/pipeline.h"
#include "ocelot/support/device_identity.h"
#include "ocelot/support/device_limits.h"
#include "runtime/devices/kernel_forms.h"
#include "runtime/devices/workers.h"

namespace ocelot::runtime {
namespace {

class CpuKernel final : public DeviceKernel {
 public:
  CpuKernel(const KernelRequest& request, std::optional<uint64_t> engineSwitchSeed,
            unsigned multiprocessors, Workers& workers, CompileQueue& compileQueue)
      : forms_(compileQueue,
               passes::buildKernel(request.program, request.entry, {.lowering = request.lowering}),
               request.backend != Backend::Emulator, request.program.dataSize()),
        backend_(request.backend),
        limits_(limitsOfCapability(request.computeCapability)),
        multiprocessors_(multiprocessors),
        engineSwitchSeed_(engineSwitchSeed),
        workers_(workers) {}

  const kernel::Kernel& description() const override { return forms_.general().kernel(); }
  KernelResources resources() const override {
    return {.maxSharedSize = limits_.maxSharedPerBlock()};
  }
  bool polls() const override { return forms_.general().hasPollingLoop(); }

  unsigned occupancy(uint32_t threads, uint32_t dynamicShared) const override {
    return std::min(limits_.blocksByThreads(threads),
                    limits_.blocksByShared(description().staticSharedSize + dynamicShared));
  }

  void run(emulator::Launch launch, RunReport& report) override {
    launch.multiprocessors = multiprocessors_;
    const BoundTextures textures = forms_.bindTextures(launch);
    KernelForms::Form& form = forms_.adapt(launch, textures);
    KernelVariants& variants = form.variants;
    // A seeded switch tests the general variant, which few tests would otherwise reach.
    const auto [tiered, candidate] = engineSwitchSeed_
                                         ? KernelVariants::Choice{variants.generalFor(launch)}
                                         : variants.chooseFor(launch);
    std::optional<TieredLaunch> tieredLaunch;
    if (!launch.isSerial()) launch.native = chooseNativeCode(launch, tiered, tieredLaunch);
    const bool isCompiled = launch.native != nullptr && !tieredLaunch;
    const uint64_t threads = launch.grid.volume() * launch.block.volume();
    if (isCompiled) launch.cacheHints = form.cacheTuner.choose(threads);
    report.engine = isCompiled ? "compiled" : "emulator";
    report.start = std::chrono::steady_clock::now();
    workers_.run(launch);
    report.time = std::chrono::steady_clock::now() - report.start;
    if (isCompiled)
      form.cacheTuner.record(threads, launch.cacheHints, report.time,
                             [&] { return mayStreamStores(form, launch); });
    if (candidate != nullptr) return candidate->addTimeWithoutCode(report.time);
    if (!tieredLaunch) return tiered.addTimeWithCode(report.time);
    if (tiered.code() != nullptr) report.engine = "mixed";
    tieredLaunch->finish();
  }

  /// A kernel that may yet be compiled runs alone, so that its time is known.
  std::optional<FusibleGrid> prepareForFusion(const emulator::Launch& launch) override {
    if (engineSwitchSeed_ || polls() || forms_.usesTextures()) return std::nullopt;
    FusibleGrid grid{launch};
    grid.launch.multiprocessors = multiprocessors_;
    KernelForms::Form& form = forms_.adapt(grid.launch);
    const auto [tiered, candidate] = form.variants.chooseFor(grid.launch);
    if (backend_ == Backend::Jit) tiered.compileNow();
    if (candidate != nullptr || (backend_ == Backend::Cpu && !tiered.isFinal()))
      return std::nullopt;
    std::tie(grid.summary, grid.kernelId) = forms_.summaryOf(form);
    grid.launch.native = tiered.code();
    return grid;
  }

 private:
  /// Only a kernel that cannot signal has a footprint. It should write much that it does not read.
  bool mayStreamStores(KernelForms::Form& form, const emulator::Launch& launch) {
    constexpr uint64_t kMinStreamedBytes = 16 << 20;
    const auto ranges = forms_.summaryOf(form).first->rangesOf(
        {launch.grid, launch.block, launch.parameters, launch.data, launch.managedData}, 0,
        launch.grid.volume());
    return ranges && analysis::bytesOnlyWritten(*ranges) >= kMinStreamedBytes;
  }

  /// Null to emulate the whole launch. If the launch may switch engines, the result is created in
  /// `tieredLaunch`.
  emulator::NativeCode* chooseNativeCode(const emulator::Launch& launch, TieredKernel& tiered,
                                         std::optional<TieredLaunch>& tieredLaunch) const {
    if (backend_ == Backend::Jit) tiered.compileNow();
    if (backend_ != Backend::Cpu) return tiered.code();
    if (engineSwitchSeed_) {
      tiered.compileNow();
      return &tieredLaunch.emplace(tiered, SeededSwitch(*engineSwitchSeed_, launch));
    }
    return tiered.isFinal() ? tiered.code() : &tieredLaunch.emplace(tiered);
  }

  KernelForms forms_;
  Backend backend_;
  const CapabilityLimits& limits_;
  unsigned multiprocessors_;
  std::optional<uint64_t> engineSwitchSeed_;
  Workers& workers_;
};

class CpuDevice final : public Device {
 public:
  CpuDevice(const Settings& settings, Workers& workers)
      : workers_(workers),
        compileQueue_(settings, workers.count()),
        engineSwitchSeed_(settings.engineSwitchSeed),
        limits_{
            .name = deviceNameOf(settings),
            .multiprocessors = std::max(workers.count(), deviceModelOf(settings).multiprocessors),
            .memory = allocatableMemoryOf(settings),
            .workers = workers.count()} {}

  const DeviceLimits& limits() const override { return limits_; }

  std::unique_ptr<DeviceKernel> load(const KernelRequest& request) override {
    return std::make_unique<CpuKernel>(request, engineSwitchSeed_, limits_.multiprocessors,
                                       workers_, compileQueue_);
  }

  // With calloc, the pages of a large allocation cost nothing until they are touched.
  std::shared_ptr<std::byte> allocateHostVisible(size_t size) override {
    constexpr size_t kAlignment = 256;
    const std::shared_ptr<void> memory(std::calloc(size + kAlignment, 1), std::free);
    if (!memory) throw std::bad_alloc();
    return {memory, reinterpret_cast<std::byte*>(
                        alignUp(reinterpret_cast<uintptr_t>(memory.get()), kAlignment))};
  }

  void prepareForExit() override { compileQueue_.shutDown(); }

 private:
  Workers& workers_;
  CompileQueue compileQueue_;
  std::optional<uint64_t> engineSwitchSeed_;
  DeviceLimits limits_;
};

}  // namespace

std::unique_ptr<Device> makeCpuDevice(const Settings& settings, Workers& workers) {
  return std::make_unique<CpuDevice>(settings, workers);
}

}  // namespace ocelot::runtime
