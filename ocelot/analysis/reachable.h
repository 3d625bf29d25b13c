#pragma once

#include <vector>

#include "ocelot/kernel/kernel.h"

namespace ocelot::analysis {

/// For each register, whether it is among the roots or a path of edges leads there from one.
inline std::vector<bool> findReachable(std::vector<kernel::Register> roots,
                                       const std::vector<std::vector<kernel::Register>>& edges) {
  std::vector<bool> isReached(edges.size());
  while (!roots.empty()) {
    const kernel::Register reg = roots.back();
    roots.pop_back();
    if (!isReached[reg]) roots.insert(roots.end(), edges[reg].begin(), edges[reg].end());
    isReached[reg] = true;
  }
  return isReached;
}

}  // namespace ocelot::analysis
