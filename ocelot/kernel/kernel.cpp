#include "ocelot/kernel/kernel.h"

#include <fmt/format.h>

namespace ocelot::kernel {

Register Kernel::newRegister(unsigned bits) {
  registerBits.push_back(static_cast<uint8_t>(bits));
  return static_cast<Register>(registerBits.size() - 1);
}

size_t Kernel::operationCount() const {
  size_t count = 0;
  for (const Block& block : blocks) count += block.operations.size();
  return count;
}

std::string Kernel::describe(uint32_t origin) const {
  const auto& [ptxLine, sourceLine, sourceFile, scope, isProbe] = origins[origin];
  const std::string_view note = isProbe ? ", in a tool's probe" : "";
  if (sourceLine == 0) return fmt::format("PTX line {}{}", ptxLine, note);
  return fmt::format("{}:{} (PTX line {}){}", sourceFiles[sourceFile], sourceLine, ptxLine, note);
}

void Kernel::reorderBlocks(const std::vector<BlockId>& order) {
  std::vector<BlockId> newId(blocks.size(), kExit);
  std::vector<Block> reordered;
  reordered.reserve(order.size());
  for (const BlockId old : order) {
    newId[old] = static_cast<BlockId>(reordered.size());
    reordered.push_back(std::move(blocks[old]));
  }
  blocks = std::move(reordered);
  for (Block& block : blocks) Block::forEachSuccessor(block, [&](BlockId& to) { to = newId[to]; });
}

Operation copyOperation(Register target, Value source, uint32_t origin) {
  return {.mnemonic = {Opcode::Mov, plainType(source.bits)},
          .results = {target},
          .sources = {source},
          .origin = origin};
}

std::string toString(const Operation& operation) {
  std::vector<std::string> operands;
  operands.reserve(operation.results.size() + operation.sources.size());
  for (const Register result : operation.results) operands.push_back(fmt::format("r{}", result));
  for (const Value& source : operation.sources)
    operands.push_back(source.isConstant ? fmt::format("{:#x}", source.payload)
                                         : fmt::format("r{}", source.reg()));
  if (operation.offset != 0)
    operands[operation.results.size()] += fmt::format("{:+}", operation.offset);
  return fmt::format("{} {}", operation.mnemonic.text(), fmt::join(operands, ", "));
}

}  // namespace ocelot::kernel
