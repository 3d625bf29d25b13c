#include "ocelot/passes/remove_redundant_flushes.h"

#include "ocelot/analysis/subnormals.h"
#include "ocelot/passes/drop_flushes.h"

namespace ocelot::passes {

void removeRedundantFlushes(kernel::Kernel& kernel) {
  const analysis::Subnormals subnormals(kernel);
  dropFlushes(kernel,
              [&](const kernel::Operation& flush) { return !subnormals.mayBeIn(flush.a()); });
}

}  // namespace ocelot::passes
