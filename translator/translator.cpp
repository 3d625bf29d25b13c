#include "translator/translator.h"

#include <deque>

#include "ocelot/support/code_cache_archive.h"
#include "ocelot/support/error.h"
#include "translator/handover/compiled_kernel.h"
#include "translator/jit/in_parallel.h"
#include "translator/plan/vector_width.h"

namespace ocelot::translator {
namespace {

/// A larger kernel would take minutes to compile, and stays in the emulator.
constexpr size_t kMaxOperations = 250'000;

bool hostSupports(CpuFeatures level) {
  if (level == CpuFeatures::Native || level == CpuFeatures::Baseline) return true;
#ifdef __x86_64__
  if (level == CpuFeatures::Avx512) return __builtin_cpu_supports("avx512vl");
  return __builtin_cpu_supports("avx2");
#else
  return false;
#endif
}

[[noreturn]] void failForMissingFeatures() {
  throw InputError(
      "this CPU lacks the instructions that --cpu-features (OCELOT_CPU_FEATURES) asks for");
}

class KernelCompilation final : public Compilation {
 public:
  KernelCompilation(std::unique_ptr<CompiledKernel> kernel, std::vector<CompilationUnit> units)
      : kernel_(std::move(kernel)) {
    for (CompilationUnit& unit : units) {
      if (kernel_->load(unit, Jit::Source::Cache)) continue;
      sizes_.push_back(unit.size);
      missing_.push_back(std::move(unit));
    }
  }

  std::span<const size_t> missingUnits() const override { return sizes_; }
  void compileUnit(size_t index) override {
    if (kernel_->load(missing_[index], Jit::Source::CacheOrCompiler)) ++compiledUnits_;
  }
  std::unique_ptr<emulator::NativeCode> takeCode() override {
    return compiledUnits_ == missing_.size() ? std::move(kernel_) : nullptr;
  }

 private:
  std::unique_ptr<CompiledKernel> kernel_;
  std::vector<CompilationUnit> missing_;
  std::vector<size_t> sizes_;
  std::atomic<size_t> compiledUnits_ = 0;
};

/// The means to make and load code for one level of CPU.
struct Target {
  Target(const Settings& settings, Architecture architecture, LlvmLifetime& lifetime)
      : generator(settings, architecture),
        isRunnable(architecture == kHostArchitecture && hostSupports(settings.cpuFeatures)) {
    if (isRunnable || settings.isPrecompiling)
      jit.emplace(generator, lifetime, settings, isRunnable);
  }

  CodeGenerator generator;
  bool isRunnable;
  std::optional<Jit> jit;
};

class LlvmTranslator final : public Translator {
 public:
  LlvmTranslator(const Settings& settings, Architecture architecture)
      : own_(settings, architecture, lifetime_), requestedLanes_(settings.lanes) {
    if (!own_.isRunnable || settings.cpuFeatures != CpuFeatures::Native) return;
    Settings other = settings;
    for (const CpuFeatures level :
         {CpuFeatures::Avx512, CpuFeatures::Avx2, CpuFeatures::Baseline}) {
      other.cpuFeatures = level;
      if (std::error_code ignored;
          hostSupports(level) && std::filesystem::exists(CodeArchive::pathFor(other), ignored))
        precompiled_.emplace_back(other, architecture, lifetime_);
    }
  }

  std::unique_ptr<Compilation> begin(const emulator::Executable& executable, Dim3 blockDim,
                                     const CompileOptions& options) override {
    if (executable.kernel().operationCount() > kMaxOperations) return nullptr;
    std::unique_ptr<Compilation> own = beginFor(own_, executable, blockDim, options);
    if (!own || own->missingUnits().empty()) return own;
    for (Target& target : precompiled_) {
      std::unique_ptr<Compilation> other = beginFor(target, executable, blockDim, options);
      if (other && other->missingUnits().empty()) return other;
    }
    return own;
  }

  std::string optimizedIr(const emulator::Executable& executable, Dim3 blockDim) override {
    const RegionPlan plan = planFor(own_, executable, blockDim);
    std::vector<FunctionKey> all;
    for (const CompilationUnit& unit : plan.compilationUnits())
      all.insert(all.end(), unit.functions.begin(), unit.functions.end());
    return own_.generator.optimizedIr(plan, all);
  }

  std::vector<ListedFunction> list(const emulator::Executable& executable, Dim3 blockDim) override {
    const RegionPlan plan = planFor(own_, executable, blockDim);
    const std::vector<CompilationUnit> units = plan.compilationUnits();
    std::vector<std::vector<ListedFunction>> listings(units.size());
    inParallel(units.size(), std::thread::hardware_concurrency(), [&](size_t unit) {
      listings[unit] = listingOf(own_.generator.objectCode(plan, units[unit].functions, true));
    });
    std::vector<ListedFunction> all;
    for (auto& listing : listings) std::ranges::move(listing, std::back_inserter(all));
    return all;
  }

  std::string describeMachine() const override {
    if (!own_.isRunnable) failForMissingFeatures();
    return own_.generator.describeMachine();
  }

  size_t shutDown(std::span<const pthread_t> expendable) override {
    return lifetime_.end(expendable);
  }

  std::string identity() const override { return own_.generator.identity(); }

 private:
  RegionPlan planFor(const Target& target, const emulator::Executable& executable, Dim3 blockDim,
                     const analysis::LaunchAssumptions& assumptions = {}) const {
    return choosePlan(executable, blockDim, requestedLanes_, target.generator.preferredLanes(),
                      assumptions);
  }

  std::unique_ptr<Compilation> beginFor(Target& target, const emulator::Executable& executable,
                                        Dim3 blockDim, const CompileOptions& options) {
    if (!target.jit) failForMissingFeatures();
    std::unique_ptr<CompiledKernel> kernel;
    std::vector<CompilationUnit> units;
    if (const LlvmLifetime::Use use(lifetime_, LlvmLifetime::Work::Stoppable); use.isAllowed()) {
      RegionPlan plan = planFor(target, executable, blockDim, options.assumptions);
      if (options.segmentSize != 0) plan.splitEveryRegion(options.segmentSize);
      units = plan.compilationUnits();
      kernel = std::make_unique<CompiledKernel>(*target.jit, std::move(plan));
    }
    if (!kernel) return nullptr;
    return std::make_unique<KernelCompilation>(std::move(kernel), std::move(units));
  }

  LlvmLifetime lifetime_{CodeGenerator::addressInLlvm()};
  Target own_;
  /// The lower levels for which there is precompiled code, best first.
  std::deque<Target> precompiled_;
  unsigned requestedLanes_;
};

}  // namespace

Translator* ocelotCreateTranslator(const Settings& settings, Architecture target) {
  return new LlvmTranslator(settings, target);
}

}  // namespace ocelot::translator
