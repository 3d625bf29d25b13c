#pragma once

// For passes that put a range of code in a waterfall loop, or give it a second
// version. All functions keep the order of schedule-blocks.

#include <set>

#include "ocelot/analysis/loops.h"
#include "ocelot/analysis/use_counts.h"

namespace ocelot::passes {

/// A place in a kernel: before the operation with this index.
struct Place {
  kernel::BlockId block = 0;
  size_t index = 0;
};

struct BlockRange {
  kernel::BlockId first;
  kernel::BlockId end;
};

/// Finds where a range from `start` ends: after the last access whose address depends on one of
/// `seeds`, as far as the code allows. Empty if there is no such access. The range holds nothing
/// that involves other lanes, or that overwrites `kept`, and no edge leads into it.
std::optional<Place> findRangeEnd(const kernel::Kernel& kernel, const analysis::Loops& loops,
                                  Place start, const std::set<kernel::Register>& seeds,
                                  kernel::Value kept = kernel::Value::constant(0, 1));

/// Splits basic blocks so that the range is whole ones, which follow `start.block`.
BlockRange isolateRange(kernel::Kernel& kernel, Place start, Place end);

/// Puts a copy of the range right after it.
void duplicateRange(kernel::Kernel& kernel, BlockRange range);

/// A register that other lanes still need after the range is varying, even inside it. So the range
/// gets new registers for the values that it defines, and copies them to the old ones. `uses`
/// are from before any duplication.
void renameResults(kernel::Kernel& kernel, BlockRange range,
                   const std::vector<analysis::UseCount>& uses);

/// Puts basic blocks before `position`. Their edges, like all others, are in the old numbering, in
/// which they follow the last basic block.
void insertBlocks(kernel::Kernel& kernel, kernel::BlockId position,
                  std::vector<kernel::BasicBlock> blocks);

}  // namespace ocelot::passes
