#include "ocelot/passes/name_first_values.h"

#include <map>
#include <set>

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

/// The new register of each first write, by its basic block and index, with the last first.
using NamedWrites = std::map<std::pair<BlockId, size_t>, Register, std::greater<>>;

/// Makes the reads of first values read new registers.
NamedWrites renameReads(Kernel& kernel, const analysis::Loops& loops) {
  const analysis::Liveness liveness(kernel);
  const std::vector<FirstValue> firstValues = findFirstValues(kernel, loops);
  // The variables that still have their first value.
  std::set<Register> open;
  NamedWrites named;
  const auto rename = [&](Value& source, BlockId id) {
    if (source.isConstant || !open.contains(source.reg())) return;
    const FirstValue& first = firstValues[source.reg()];
    if (id >= first.end) return;
    const auto [write, isNew] = named.try_emplace({first.block, first.index});
    if (isNew) write->second = kernel.newRegister(source.bits);
    source.payload = write->second;
  };
  for (BlockId id = 0; id < kernel.blocks.size(); ++id) {
    for (size_t index = 0; Operation& operation : kernel.blocks[id].operations) {
      for (Value& source : operation.sources) rename(source, id);
      for (const Register reg : operation.results) {
        const FirstValue& first = firstValues[reg];
        if (first.block != id || first.index != index) {
          open.erase(reg);
        } else if (first.isReplaced && computesInteger(operation) &&
                   !comesRoundLoop(reg, id, loops, liveness)) {
          open.insert(reg);
        }
      }
      ++index;
    }
  }
  return named;
}

}  // namespace

void nameFirstValues(Kernel& kernel) {
  const analysis::Loops loops(kernel);
  if (loops.size() == 0) return;
  for (const auto& [place, own] : renameReads(kernel, loops)) {
    std::vector<Operation>& operations = kernel.blocks[place.first].operations;
    const auto write = operations.begin() + ptrdiff_t(place.second);
    const Register variable = std::exchange(write->results[0], own);
    operations.insert(write + 1, copyOperation(variable, kernel.value(own), write->origin));
  }
}

}  // namespace ocelot::passes
