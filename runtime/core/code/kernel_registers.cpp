#include "runtime/core/code/kernel_registers.h"

#include <fmt/core.h>

#include "ocelot/analysis/pressure.h"
#include "ocelot/support/code_cache.h"
#include "ocelot/support/demangle.h"
#include "ocelot/support/device_limits.h"
#include "ocelot/support/error.h"
#include "ocelot/support/text.h"

namespace ocelot::runtime {
namespace {

/// The most with which a multiprocessor of any capability holds all its threads.
constexpr unsigned kAssumedRegisters = 32;

/// What a GPU's driver would assemble the module for, as nearly as the module and ptxas allow.
std::string assemblyTargetOf(const ptx::Module& module, unsigned computeCapability) {
  constexpr unsigned kOldestOfCuda13 = 75;
  ptx::Target target = module.target();
  if (target.variant == 0)
    target.architecture = std::max({target.architecture, kOldestOfCuda13,
                                    limitsOfCapability(computeCapability).computeCapability});
  return target.name();
}

void reportOnceThatPtxasFailed(const std::string& kernel, std::string_view why) {
  static std::atomic_flag wasReported;
  if (!wasReported.test_and_set())
    report(fmt::format("ptxas gave no register count for kernel `{}`, so {} are assumed: {}",
                       demangle(kernel), kAssumedRegisters, why));
}

}  // namespace

binary::RegisterUse KernelRegisters::askPtxas() const {
  const Settings& settings = services_.settings;
  const auto ptxas = binary::findPtxas(settings.ptxas);
  if (!ptxas) return {kAssumedRegisters};
  const ptx::Module& module = program_.moduleOf(entry_);
  const std::string& name = program_.function(entry_).name;
  const std::string target = assemblyTargetOf(module, services_.linkOptions.computeCapability);
  const bool isRelocatable = program_.moduleCount() > 1;
  try {
    const CodeCache cache(settings.cacheFolder, settings.cacheSize);
    const std::string key = digestOf(fmt::format(
        "registers {} {} {} {} {} {}", digestOf(module.text()), name, target, isRelocatable, *ptxas,
        std::filesystem::last_write_time(*ptxas).time_since_epoch().count()));
    if (const auto cached = split(cache.find(key).value_or(""), " "); cached.size() == 2)
      return {parseNumber<unsigned>(cached[0]).value_or(kAssumedRegisters),
              parseNumber<unsigned>(cached[1]).value_or(0)};
    const binary::RegisterUse use =
        binary::countRegistersWithPtxas(*ptxas, module.text(), name, target, isRelocatable);
    cache.add(key, fmt::format("{} {}", use.registers, use.spillBytes));
    return use;
  } catch (const std::runtime_error& error) {
    reportOnceThatPtxasFailed(name, error.what());
    return {kAssumedRegisters};
  }
}

const binary::RegisterUse& KernelRegisters::assembled() const {
  std::call_once(wasAssembled_, [this] { assembled_ = askPtxas(); });
  return assembled_;
}

unsigned KernelRegisters::count() const { return known_ != 0 ? known_ : assembled().registers; }

unsigned KernelRegisters::maxThreads() const {
  return limitsOfCapability(services_.linkOptions.computeCapability).maxThreadsWith(count());
}

// ptxas keeps more values live than the kernel IR does, since it unrolls loops and hoists loads.
unsigned KernelRegisters::generousEstimate() const {
  std::call_once(wasEstimated_,
                 [this] { estimate_ = analysis::peakRegisterPressure(lowered_) * 3 / 2 + 16; });
  return estimate_;
}

bool KernelRegisters::fit(uint64_t threads) const {
  const CapabilityLimits& limits = limitsOfCapability(services_.linkOptions.computeCapability);
  if (threads <= limits.maxThreadsWith(kMaxRegistersPerThread)) return true;
  if (known_ != 0) return threads <= limits.maxThreadsWith(known_);
  const ptx::Signature& signature = program_.function(entry_).signature;
  return signature.directive("maxntid") != nullptr || signature.directive("reqntid") != nullptr ||
         threads <= limits.maxThreadsWith(generousEstimate()) || threads <= maxThreads();
}

}  // namespace ocelot::runtime
