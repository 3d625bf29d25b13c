#pragma once

#include "ocelot/kernel/kernel.h"
#include "ocelot/ptx/program.h"

namespace ocelot::lowering {

/// CUDA's default for `cudaLimitStackSize`.
inline constexpr uint32_t kDefaultStackLimit = 1024;

enum class Purpose : uint8_t {
  Running,
  Checking,   ///< Gaps lie between variables
  Debugging,  ///< The same, and each instruction is marked and each PTX register kept
};

/// Turns a kernel of a linked program into the form that the engines run. `stackLimit` matters only
/// to kernels with a dynamic stack. Throws InputError or UnsupportedError, naming the place, if the
/// kernel can reach anything that Ocelot cannot run.
kernel::Kernel lower(const ptx::Program& program, ptx::FunctionId entry,
                     uint32_t stackLimit = kDefaultStackLimit, Purpose purpose = Purpose::Running);

/// Only the kernel's name, parameters and shared memory, whatever its instructions are.
kernel::Kernel outline(const ptx::Program& program, ptx::FunctionId entry);

}  // namespace ocelot::lowering
