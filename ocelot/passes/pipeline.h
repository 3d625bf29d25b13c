#pragma once

// The way from PTX to the kernel IR that the engines run: lowering, then the passes that
// pipeline.cpp lists by name. `ocelot inspect --ir --after NAME` prints the IR after any step.

#include <functional>

#include "ocelot/lowering/lower.h"

namespace ocelot::passes {

struct Pass {
  enum class Kind : uint8_t {
    Required,      ///< The engines depend on what it guarantees
    Debuggable,    ///< An optimisation that leaves every PTX register where a debugger finds it
    Optimising,    ///< Any other optimisation
    Deferring,     ///< Moves accesses or branches, which the checker and the debugger must see
    Forgiving,     ///< Hides a bug as a GPU would, so the checker and the debugger go without it
    Specialising,  ///< Does nothing unless the kernel has a `blockDim`
  };

  std::string_view name;
  void (*run)(kernel::Kernel&);
  Kind kind;
};

/// Every pass in order. One that runs twice has a second name that ends in `-2`.
std::vector<Pass> allPasses();

/// The name of every step in order: the passes, and the two steps of lowering among them.
std::vector<std::string_view> stepNames();

struct Options {
  lowering::Options lowering{};
  bool runsOnlyRequiredPasses = false;
  /// If set, the kernel is specialised for thread blocks of this size, and may be reshaped.
  std::optional<Dim3> blockDim{};
  /// Called after each step that runs, with its name.
  std::function<void(std::string_view step, const kernel::Kernel&)> afterStep{};
};

/// Throws what lowering::lower does.
kernel::Kernel buildKernel(const ptx::Program& program, ptx::FunctionId entry,
                           const Options& options = {});

/// Runs the specialising passes on a kernel that `buildKernel` has made without a `blockDim`. Empty
/// if none of them changes it.
std::optional<kernel::Kernel> specialize(const kernel::Kernel& general, Dim3 blockDim,
                                         bool mayReshape);

}  // namespace ocelot::passes
