#include "emulator/instructions/cluster/reduction.h"

#include "emulator/instructions/handlers.h"

namespace ocelot::emulator {
namespace {

Operation redOperation(const ptx::Mnemonic& written, Type type) {
  using enum Modifier;
  ptx::Mnemonic atom(Opcode::Atom, type,
                     {written.firstOf({Min, Max, Inc, Dec, And, Or, Xor}).value_or(Add)});
  if (written.has(Noftz)) atom.add(Noftz);
  return {atom, {}, {kernel::Value::in(0, 64), kernel::Value::in(1, bitsOf(type))}};
}

}  // namespace

Reduction::Reduction(const ptx::Mnemonic& written, Type type)
    : red_(redOperation(written, type)), handler_(atomicHandler(red_)) {}

void Reduction::apply(const Issue& issue, std::byte* target, const std::byte* source,
                      size_t bytes) const {
  const unsigned elementSize = bytesOf(red_.type());
  alignas(64) Lanes<std::byte*> addresses{};
  alignas(64) Lanes<uint64_t> values{};
  const std::array operands{
      Operand::fixedAt(static_cast<const void*>(addresses.data()), sizeof(uint64_t)),
      Operand::fixedAt(values.data(), elementSize)};
  const Instruction instruction{handler_, operands.data(), operands.data(), &red_};
  Issue elements = issue;
  elements.instruction = &instruction;
  for (size_t done = 0; done < bytes; done += size_t{kWarpSize} * elementSize) {
    const size_t count = std::min<size_t>(kWarpSize, (bytes - done) / elementSize);
    for (size_t lane = 0; lane < count; ++lane)
      addresses[lane] = target + done + lane * elementSize;
    std::memcpy(values.data(), source + done, count * elementSize);
    elements.active = LaneMask(lowBits(unsigned(count)));
    handler_(elements);
  }
}

}  // namespace ocelot::emulator
