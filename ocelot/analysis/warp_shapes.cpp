#include "ocelot/analysis/warp_shapes.h"

namespace ocelot::analysis {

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
  const auto isIrregular = [this](const kernel::Operation& operation) {
    if (operation.opcode() != kernel::Opcode::Ld && operation.opcode() != kernel::Opcode::St)
      return false;
    const Shape address = of(operation.address());
    return address.isVarying() || (address.hasIndex() && address.index.isVarying());
  };
  return unsigned(std::ranges::count_if(kernel_.blocks[block].operations, isIrregular));
}

unsigned WarpShapes::irregularAccessesOutside(BlockId first, BlockId end) const {
  unsigned count = 0;
  for (BlockId id = 0; id < kernel_.blocks.size(); ++id)
    if (id < first || id >= end) count += irregularAccessesIn(id);
  return count;
}

}  // namespace ocelot::analysis
