#include "ocelot/passes/remove_redundant_flushes.h"

#include <cmath>

namespace ocelot::passes {
namespace {

using namespace kernel;

bool isSingleFlush(const Operation& operation) {
  return operation.opcode() == Opcode::Flush && operation.type() == Type::F32;
}

bool isSubnormalConstant(const Value& value) {
  return value.isConstant &&
         std::fpclassify(std::bit_cast<float>(uint32_t(value.payload))) == FP_SUBNORMAL;
}

/// The sources that decide whether the first result is a subnormal f32: it is none unless one of
/// them is. Nothing if the result may be subnormal regardless.
std::optional<Values> sourcesOfSubnormals(const Operation& operation) {
  switch (operation.opcode()) {
  case Opcode::Mov:
  case Opcode::Shfl: return Values{operation.a()};
  case Opcode::Selp: return Values{operation.a(), operation.b()};
  default: break;
  }
  if (operation.mnemonic.types().empty() || operation.type() != Type::F32) return std::nullopt;
  switch (operation.opcode()) {
  case Opcode::Abs:
  case Opcode::Neg:
  case Opcode::Min:
  case Opcode::Max:
  case Opcode::Saturate: return operation.sources;
  case Opcode::Cvt:
    if (!isInteger(operation.type(1)) && operation.type(1) != Type::F16) return std::nullopt;
    [[fallthrough]];
  case Opcode::Flush: return Values{};
  default: return std::nullopt;
  }
}

std::vector<bool> findPossibleSubnormals(const Kernel& kernel) {
  std::vector<Register> worklist;
  std::vector<std::vector<Register>> heirs(kernel.registerBits.size());
  for (const BasicBlock& block : kernel.blocks) {
    for (const Operation& operation : block.operations) {
      if (operation.results.empty()) continue;
      const std::optional<Values> sources = sourcesOfSubnormals(operation);
      if (!sources || std::ranges::any_of(*sources, isSubnormalConstant)) {
        std::ranges::copy(operation.results, std::back_inserter(worklist));
        continue;
      }
      for (const Value& source : *sources)
        if (!source.isConstant) heirs[source.reg()].push_back(operation.results[0]);
    }
  }
  std::vector<bool> mayBeSubnormal(heirs.size());
  while (!worklist.empty()) {
    const Register reg = worklist.back();
    worklist.pop_back();
    if (!mayBeSubnormal[reg]) std::ranges::copy(heirs[reg], std::back_inserter(worklist));
    mayBeSubnormal[reg] = true;
  }
  return mayBeSubnormal;
}

}  // namespace

void removeRedundantFlushes(Kernel& kernel) {
  const std::vector<bool> mayBeSubnormal = findPossibleSubnormals(kernel);
  for (BasicBlock& block : kernel.blocks) {
    for (Operation& operation : block.operations) {
      if (!isSingleFlush(operation)) continue;
      const Value source = operation.a();
      if (source.isConstant ? !isSubnormalConstant(source) : !mayBeSubnormal[source.reg()])
        operation = copyOperation(operation.results[0], source, operation.origin);
    }
  }
}

}  // namespace ocelot::passes
