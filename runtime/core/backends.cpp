#include "runtime/core/backends.h"

#include "ocelot/support/error.h"
#include "runtime/devices/cpu_device.h"

namespace ocelot::runtime {

Backends::Backends(const Settings& settings)
    : settings_(settings), current_(settings.backend), cpu_(makeCpuDevice(settings)) {}

Device& Backends::device(Backend backend) const {
  if (backend == Backend::Gpu)
    throw InputError("this version of Ocelot has no `gpu` back end; use cpu, jit or emulator");
  return *cpu_;
}

Gpu* Backends::gpu() const { return nullptr; }

std::optional<Backend> Backends::ruleFor(const std::string& symbol) const {
  for (const auto& [kernel, backend] : settings_.switchRules)
    if (kernel.matchesSymbol(symbol)) return backend;
  return std::nullopt;
}

void Backends::switchTo(Backend backend) {
  device(backend);
  current_ = backend;
}

void Backends::prepareForExit() { cpu_->prepareForExit(); }

}  // namespace ocelot::runtime
