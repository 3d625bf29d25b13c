#include "ocelot/analysis/fixed_loads.h"

namespace ocelot::analysis {

using namespace kernel;

FixedLoads::FixedLoads(const Kernel& kernel)
    : parameterSize_(kernel.parameterSize), writers_(kernel.registerBits.size()) {
  for (const BasicBlock& block : kernel.blocks)
    for (const Operation& operation : block.operations)
      for (const Register result : operation.results) writers_[result].push_back(&operation);
}

const Operation* FixedLoads::onlyWriterOf(const Value& value) const {
  return !value.isConstant && writers_[value.reg()].size() == 1 ? writers_[value.reg()][0]
                                                                : nullptr;
}

std::optional<FixedPlace> FixedLoads::placeOf(const Value& value) const {
  const Operation* load = onlyWriterOf(value);
  if (load == nullptr || load->opcode() != Opcode::Ld) return std::nullopt;
  const uint32_t size = value.bits / 8;
  const auto element = std::ranges::find(load->results, value.reg()) - load->results.begin();
  auto offset = uint64_t(load->offset + size * element);
  const Operation* base = onlyWriterOf(load->address());
  if (base != nullptr && base->opcode() == Opcode::Add && isInteger(base->type()) &&
      base->b().isConstant) {
    offset += base->b().payload;
    base = onlyWriterOf(base->a());
  }
  if (base == nullptr || base->opcode() != Opcode::ReadSpecial || offset > INT32_MAX)
    return std::nullopt;
  const auto input = Input(base->input().payload);
  if (input == Input::DataBase ||
      (input == Input::ParameterBase && offset + size <= parameterSize_))
    return FixedPlace{input, uint32_t(offset), size};
  return std::nullopt;
}

}  // namespace ocelot::analysis
