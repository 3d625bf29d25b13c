#include "ocelot/passes/name_first_values.h"

#include <map>

#include "ocelot/analysis/intervals.h"
#include "ocelot/analysis/liveness.h"
#include "ocelot/analysis/loops.h"

namespace ocelot::passes {
namespace {

using namespace kernel;

struct FirstValue {
  BlockId block = kExit;  ///< Of the first write
  size_t index = 0;
  bool isReplaced = false;
  /// No read at or after this basic block may be renamed.
  BlockId end = kExit;
};

/// Whether the register may arrive at the block with a value from an earlier iteration.
bool comesRoundLoop(Register reg, BlockId block, const analysis::Loops& loops,
                    const analysis::Liveness& liveness) {
  for (auto id = loops.innermostAt(block); id != analysis::kNoLoop; id = loops[id].parent)
    if (liveness.isLive(reg, loops[id].header)) return true;
  return false;
}

std::vector<FirstValue> findFirstValues(const Kernel& kernel, const analysis::Loops& loops) {
  std::vector<FirstValue> found(kernel.registerBits.size());
  for (BlockId id = 0; id < kernel.blocks.size(); ++id) {
    for (size_t index = 0; const Operation& operation : kernel.blocks[id].operations) {
      for (const Register reg : operation.results) {
        FirstValue& first = found[reg];
        if (first.block == kExit) {
          first = {id, index};
          continue;
        }
        first.isReplaced = true;
        if (const auto loop = loops.outermostBetween(id, first.block); loop != analysis::kNoLoop)
          first.end = std::min(first.end, loops[loop].header);
      }
      ++index;
    }
  }
  return found;
}

bool computesInteger(const Operation& operation) {
  return operation.results.size() == 1 && analysis::hasIntervalRule(operation) &&
         (operation.opcode() != Opcode::Mov || !operation.a().isConstant);
}

}  // namespace

void nameFirstValues(Kernel& kernel) {
  const analysis::Loops loops(kernel);
  if (loops.size() == 0) return;
  const analysis::Liveness liveness(kernel);
  const std::vector<FirstValue> firstValues = findFirstValues(kernel, loops);
  // The variables that still have their first value, and the register for it once one is needed.
  std::map<Register, std::optional<Register>> open;
  // The writes to change, the last first.
  std::map<std::pair<BlockId, size_t>, Register, std::greater<>> named;
  for (BlockId id = 0; id < kernel.blocks.size(); ++id) {
    for (size_t index = 0; Operation& operation : kernel.blocks[id].operations) {
      for (Value& source : operation.sources) {
        const auto variable = source.isConstant ? open.end() : open.find(source.reg());
        if (variable == open.end() || id >= firstValues[source.reg()].end) continue;
        const FirstValue& first = firstValues[source.reg()];
        if (!variable->second) variable->second = kernel.newRegister(source.bits);
        source.payload = named[{first.block, first.index}] = *variable->second;
      }
      for (const Register reg : operation.results) {
        const FirstValue& first = firstValues[reg];
        if (first.block != id || first.index != index) {
          open.erase(reg);
        } else if (first.isReplaced && computesInteger(operation) &&
                   !comesRoundLoop(reg, id, loops, liveness)) {
          open.emplace(reg, std::nullopt);
        }
      }
      ++index;
    }
  }
  for (const auto& [place, own] : named) {
    std::vector<Operation>& operations = kernel.blocks[place.first].operations;
    const auto write = operations.begin() + ptrdiff_t(place.second);
    const Register variable = std::exchange(write->results[0], own);
    operations.insert(write + 1, copyOperation(variable, kernel.value(own), write->origin));
  }
}

}  // namespace ocelot::passes
