#include "ocelot/passes/remove_redundant_flushes.h"

#include "ocelot/analysis/subnormals.h"

namespace ocelot::passes {

void removeRedundantFlushes(kernel::Kernel& kernel) {
  const analysis::Subnormals subnormals(kernel);
  for (kernel::BasicBlock& block : kernel.blocks)
    for (kernel::Operation& operation : block.operations)
      if (analysis::isSingleFlush(operation) && !subnormals.mayBeIn(operation.a()))
        operation = copyOperation(operation.results[0], operation.a(), operation.origin);
}

}  // namespace ocelot::passes
