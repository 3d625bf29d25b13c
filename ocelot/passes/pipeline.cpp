#include "ocelot/passes/pipeline.h"

#include "ocelot/passes/batch_products.h"
#include "ocelot/passes/bypass_clamps.h"
#include "ocelot/passes/canonicalize_nans.h"
#include "ocelot/passes/coalesce_copies.h"
#include "ocelot/passes/combine_atomics.h"
#include "ocelot/passes/convert_ifs.h"
#include "ocelot/passes/drop_repeated_tiles.h"
#include "ocelot/passes/expand_async_copies.h"
#include "ocelot/passes/expand_floats.h"
#include "ocelot/passes/expand_integers.h"
#include "ocelot/passes/flush_in_hardware.h"
#include "ocelot/passes/group_accumulations.h"
#include "ocelot/passes/interleave_local_memory.h"
#include "ocelot/passes/isolate_loop_results.h"
#include "ocelot/passes/keep_warps_in_step.h"
#include "ocelot/passes/name_first_values.h"
#include "ocelot/passes/promote_slots.h"
#include "ocelot/passes/propagate_copies.h"
#include "ocelot/passes/remove_dead_code.h"
#include "ocelot/passes/remove_redundant_flushes.h"
#include "ocelot/passes/remove_unreachable_blocks.h"
#include "ocelot/passes/reshape_blocks.h"
#include "ocelot/passes/schedule_blocks.h"
#include "ocelot/passes/separate_rows.h"
#include "ocelot/passes/simplify_control_flow.h"
#include "ocelot/passes/split_long_blocks.h"
#include "ocelot/passes/split_registers.h"
#include "ocelot/passes/unroll_barrier_loops.h"
#include "ocelot/passes/unroll_tile_loops.h"
#include "ocelot/passes/zero_undefined_registers.h"
#include "ocelot/support/architecture.h"

namespace ocelot::passes {
namespace {

using enum Pass::Kind;

constexpr std::string_view kLower = "lower";

constexpr std::array kBeforeFrameLayout{
    Pass{"promote-slots", promoteSlots, Debuggable},
};

constexpr std::string_view kLayOutFrames = "lay-out-frames";

constexpr std::array kAfterFrameLayout{
    Pass{"remove-unreachable-blocks", removeUnreachableBlocks, Required},
    Pass{"expand-async-copies", expandAsyncCopies, Deferring},
    Pass{"canonicalize-nans", canonicalizeNans, Required},
    Pass{"simplify-control-flow", simplifyControlFlow, Debuggable},
    Pass{"zero-undefined-registers", zeroUndefinedRegisters, Required},
    Pass{"remove-redundant-flushes", removeRedundantFlushes, Optimising},
    Pass{"flush-in-hardware", flushInHardware, Optimising},
    Pass{"unroll-tile-loops", unrollTileLoops, Optimising},
    Pass{"split-registers", splitRegisters, Optimising},
    Pass{"propagate-copies", propagateCopies, Optimising},
    Pass{"remove-dead-code", removeDeadCode, Optimising},
    Pass{"interleave-local-memory", interleaveLocalMemory, Deferring},
    Pass{"expand-floats", expandFloats, Optimising},
    Pass{"expand-integers", expandIntegers, Optimising},
    Pass{"coalesce-copies", coalesceCopies, Optimising},
    Pass{"drop-repeated-tiles", dropRepeatedTiles, Deferring},
    Pass{"batch-products", batchProducts, Deferring},
    Pass{"simplify-control-flow-2", simplifyControlFlow, Optimising},
    Pass{"convert-ifs", convertIfs, Deferring},
    Pass{"group-accumulations", groupAccumulations, Optimising},
    Pass{"schedule-blocks", scheduleBlocks, Required},
    Pass{"combine-atomics", combineAtomics, Deferring},
    Pass{"isolate-loop-results", isolateLoopResults, Optimising},
    Pass{"split-registers-2", splitRegisters, Optimising},
    Pass{"name-first-values", nameFirstValues, Optimising},
    Pass{"split-long-blocks", splitLongBlocks, Optimising},
    Pass{"keep-warps-in-step", keepWarpsInStep, Forgiving},
};

constexpr std::array kForOneBlockSize{
    Pass{"reshape-blocks", reshapeBlocks, Specialising},
    Pass{"unroll-barrier-loops", unrollBarrierLoops, Specialising},
    Pass{"separate-rows", separateRows, Specialising},
    Pass{"bypass-clamps", bypassClamps, Specialising},
};

/// The specialising passes analyse a kernel several times, before its first launch can start.
constexpr size_t kMaxSpecialisedSize = 1000;

bool isEnabled(const Pass& pass, const Options& options) {
  if (pass.kind == Required) return true;
  if (options.runsOnlyRequiredPasses) return false;
  if (pass.run == flushInHardware && kHostArchitecture != Architecture::X86) return false;
  if (pass.kind == Deferring || pass.kind == Forgiving || pass.kind == Specialising)
    return options.lowering.purpose == lowering::Purpose::Running;
  return pass.kind == Debuggable || options.lowering.purpose != lowering::Purpose::Debugging;
}

}  // namespace

std::vector<Pass> allPasses() {
  std::vector<Pass> passes(kBeforeFrameLayout.begin(), kBeforeFrameLayout.end());
  std::ranges::copy(kAfterFrameLayout, std::back_inserter(passes));
  std::ranges::copy(kForOneBlockSize, std::back_inserter(passes));
  return passes;
}

std::vector<std::string_view> stepNames() {
  std::vector names{kLower};
  std::ranges::transform(kBeforeFrameLayout, std::back_inserter(names), &Pass::name);
  names.push_back(kLayOutFrames);
  std::ranges::transform(kAfterFrameLayout, std::back_inserter(names), &Pass::name);
  std::ranges::transform(kForOneBlockSize, std::back_inserter(names), &Pass::name);
  return names;
}

kernel::Kernel buildKernel(const ptx::Program& program, ptx::FunctionId entry,
                           const Options& options) {
  const auto finishStep = [&](std::string_view step, const kernel::Kernel& kernel) {
    if (options.afterStep) options.afterStep(step, kernel);
  };
  const auto runPasses = [&](std::span<const Pass> passes, kernel::Kernel& kernel) {
    for (const Pass& pass : passes) {
      if (!isEnabled(pass, options)) continue;
      pass.run(kernel);
      finishStep(pass.name, kernel);
    }
  };
  kernel::Kernel kernel =
      lowering::lower(program, entry, options.lowering, [&](kernel::Kernel& unframed) {
        finishStep(kLower, unframed);
        runPasses(kBeforeFrameLayout, unframed);
      });
  finishStep(kLayOutFrames, kernel);
  runPasses(kAfterFrameLayout, kernel);
  if (kernel.operationCount() <= kMaxSpecialisedSize) kernel.blockDim = options.blockDim;
  runPasses(kForOneBlockSize, kernel);
  return kernel;
}

std::optional<kernel::Kernel> specialize(const kernel::Kernel& general, Dim3 blockDim,
                                         bool mayReshape) {
  if (general.operationCount() > kMaxSpecialisedSize) return std::nullopt;
  kernel::Kernel kernel = general;
  kernel.blockDim = blockDim;
  for (const Pass& pass : kForOneBlockSize)
    if (mayReshape || pass.run != reshapeBlocks) pass.run(kernel);
  if (kernel.blocks == general.blocks) return std::nullopt;
  return kernel;
}

}  // namespace ocelot::passes
