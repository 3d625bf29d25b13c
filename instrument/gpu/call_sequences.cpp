#include "instrument/gpu/call_sequences.h"

#include "ocelot/ptx/verifier.h"

namespace ocelot::instrument {
namespace {

using namespace ptx;

/// Whether this is the program's own access to one of these parameters.
bool accesses(const Statement& statement, Opcode opcode, std::span<const Operand> parameters) {
  const auto* instruction = std::get_if<Instruction>(&statement);
  if (instruction == nullptr || instruction->mnemonic.opcode() != opcode) return false;
  const Operand& address = instruction->operands.at(opcode == Opcode::St ? 0 : 1);
  return address.kind == Operand::Kind::Address && address.elements[0].isVariable() &&
         std::ranges::find(parameters, address.elements[0]) != parameters.end();
}

/// Moves the accesses that follow `next` up to it. They may overtake anything but the program's own
/// instructions, since those are all that can write the registers which they use.
template <class Iterator>
void gather(Iterator next, const Iterator& end, Opcode opcode,
            std::span<const Operand> parameters) {
  for (Iterator at = next; at != end; ++at) {
    if (accesses(*at, opcode, parameters)) {
      std::rotate(next++, at, std::next(at));
    } else if (const auto* other = std::get_if<Instruction>(&*at);
               other != nullptr && !other->isInjected) {
      return;
    }
  }
}

}  // namespace

void closeUpCallSequences(Body& body) {
  auto& statements = body.statements;
  for (auto at = statements.begin(); at != statements.end(); ++at) {
    const auto* call = std::get_if<Instruction>(&*at);
    if (call == nullptr || call->isInjected || call->mnemonic.opcode() != Opcode::Call) continue;
    const CallOperands parts = callOperands(*call);
    gather(std::reverse_iterator(at), statements.rend(), Opcode::St, parts.arguments);
    gather(std::next(at), statements.end(), Opcode::Ld, parts.results);
  }
}

}  // namespace ocelot::instrument
