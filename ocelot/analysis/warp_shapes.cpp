#include "ocelot/analysis/warp_shapes.h"

namespace ocelot::analysis {

double assumedExecutionsOf(const Loops& loops, BlockId block) {
  constexpr double kAssumedTripCount = 8;
  double executions = 1;
  for (LoopId loop = loops.innermostAt(block); loop != kNoLoop; loop = loops[loop].parent)
    executions *= kAssumedTripCount;
  return executions;
}

WarpShapes::WarpShapes(const kernel::Kernel& kernel)
    : kernel_(kernel),
      loops_(kernel),
      liveness_(kernel),
      divergence_(kernel, liveness_, {kernel.blockDim.value_or(Dim3{})}) {}

Shape WarpShapes::of(const kernel::Value& value) const {
  return value.isConstant ? Shape{Pattern::constant(kWarpSize, value.bits, value.payload)}
                          : divergence_.shapeOf(value.reg());
}

unsigned WarpShapes::irregularAccessesIn(BlockId block) const {
  const auto counts = [this](const kernel::Operation& operation) {
    return (operation.opcode() == kernel::Opcode::Ld || operation.opcode() == kernel::Opcode::St) &&
           isIrregular(of(operation.address()));
  };
  return unsigned(std::ranges::count_if(kernel_.blocks[block].operations, counts));
}

unsigned WarpShapes::irregularAccessesOutside(BlockId first, BlockId end) const {
  unsigned count = 0;
  for (BlockId id = 0; id < kernel_.blocks.size(); ++id)
    if (id < first || id >= end) count += irregularAccessesIn(id);
  return count;
}

}  // namespace ocelot::analysis
