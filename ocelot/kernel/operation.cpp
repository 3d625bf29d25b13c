#include "ocelot/kernel/operation.h"

namespace ocelot::kernel {

unsigned Operation::widthOf(const OperandSpec& operand) const {
  using enum OperandSpec::Width;
  switch (operand.width) {
  case Fixed: return operand.bits;
  case FirstType: return registerBitsFor(type());
  case SecondType: return registerBitsFor(type(1));
  case WideType: return registerBitsFor(type()) * (has(Modifier::Wide) ? 2 : 1);
  case Address: return isSharedOrLocal() ? 32 : 64;
  case Any: break;
  }
  return 0;
}

Effects Operation::effects() const {
  Effects all = spec().effects;
  if (spec().readsOwnSpace) all.reads |= spacesReachedBy(space);
  if (spec().writesOwnSpace) all.writes |= spacesReachedBy(space);
  all.ordersMemory |= has(Modifier::Volatile);
  return all;
}

bool Operation::ignoresOtherLanes() const {
  const Effects own = effects();
  return own.convergence == Convergence::None && !own.isExternal && !has(Modifier::Volatile) &&
         (!own.ordersMemory || opcode() == Opcode::Atom || opcode() == Opcode::Membar);
}

Operation copyOperation(Register target, Value source, uint32_t origin) {
  return {.mnemonic = {Opcode::Mov, plainType(source.bits)},
          .results = {target},
          .sources = {source},
          .origin = origin};
}

}  // namespace ocelot::kernel
