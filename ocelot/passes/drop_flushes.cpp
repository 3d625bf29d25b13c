#include "ocelot/passes/drop_flushes.h"

#include <map>

#include "ocelot/analysis/subnormals.h"

namespace ocelot::passes {
namespace {

using namespace kernel;

struct Copy {
  Value source;
  size_t position;
};

/// Makes the operation read the sources of copies, where those have not been written since.
void forwardCopies(Operation& operation, const std::map<Register, Copy>& copies,
                   const std::vector<size_t>& lastWrite) {
  for (Value& source : operation.sources) {
    const auto found = source.isConstant ? copies.end() : copies.find(source.reg());
    if (found == copies.end()) continue;
    const Copy& copy = found->second;
    if (copy.source.isConstant || lastWrite[copy.source.reg()] < copy.position)
      source = copy.source;
  }
}

}  // namespace

void dropFlushes(Kernel& kernel, const std::function<bool(const Operation&)>& isUnneeded) {
  std::vector<size_t> lastWrite(kernel.registerBits.size());
  size_t position = 0;
  for (BasicBlock& block : kernel.blocks) {
    std::map<Register, Copy> copies;
    for (Operation& operation : block.operations) {
      const bool isDropped = analysis::isSingleFlush(operation) && isUnneeded(operation);
      forwardCopies(operation, copies, lastWrite);
      ++position;
      for (const Register result : operation.results) {
        lastWrite[result] = position;
        copies.erase(result);
      }
      if (!isDropped) continue;
      copies.emplace(operation.results[0], Copy{operation.a(), position});
      operation = copyOperation(operation.results[0], operation.a(), operation.origin);
    }
  }
}

}  // namespace ocelot::passes
