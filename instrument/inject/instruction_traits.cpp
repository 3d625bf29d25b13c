#include "instrument/inject/instruction_traits.h"

#include "emulator/instructions/matrix/fragment.h"
#include "instrument/inject/matrix_traits.h"
#include "ocelot/ptx/matrix_shape.h"
#include "ocelot/ptx/verifier.h"

namespace ocelot::instrument {
namespace {

using ptx::Mnemonic;
using ptx::Opcode;
using ptx::Operand;
using ptx::OperandRule;
using ptx::Type;

/// Relies on the order of opcodes.inc: each range of opcodes is one of its sections.
Class classOf(Opcode opcode) {
  using enum Opcode;
  const auto isIn = [opcode](Opcode first, Opcode last) {
    return opcode >= first && opcode <= last;
  };
  switch (opcode) {
  case Ld:
  case Ldu:
  case MultimemLd: return Class::Load;
  case St:
  case StAsync:
  case MultimemSt: return Class::Store;
  case Atom:
  case Red:
  case RedAsync:
  case MultimemRed: return Class::Atomic;
  case CpAsync:
  case MultimemCopy:
  case MultimemReduce: return Class::Copy;
  case Bra:
  case Brx: return Class::Branch;
  case Call: return Class::Call;
  case Membar:
  case Fence: return Class::Barrier;
  case Testp:
  case Isspacep: return Class::Comparison;
  case Mov: return Class::Move;
  default: break;
  }
  if (isIn(Add, Tanh) || isVideo(opcode)) return Class::Arithmetic;
  if (isIn(And, Prmt)) return Class::Logic;
  if (isIn(Set, Slct)) return Class::Comparison;
  if (isIn(Cvt, Cvta)) return Class::Conversion;
  if (isIn(Ret, Brkpt)) return Class::Return;
  if (isIn(Bar, BarWarp) || isIn(ClusterArrive, ClusterWait)) return Class::Barrier;
  if (isIn(CpAsyncBulk, CpReduceTensor)) return Class::Copy;
  if (isIn(Shfl, Activemask)) return Class::Collective;
  if (isTensorCoreOpcode(opcode)) return Class::Matrix;
  return isIn(Tex, Suq) ? Class::Texture : Class::Other;
}

tool::Type flagFor(Type type) {
  if (type == Type::Pred) return tool::Type::Predicate;
  return isFloat(elementOf(type)) ? tool::Type::Float : tool::Type::Integer;
}

unsigned productOperationsOf(const Mnemonic& mnemonic) {
  if (mnemonic.opcode() == Opcode::Wgmma) {
    const auto [m, n, k] = ptx::MatrixShape::of(mnemonic);
    return 2 * m * n * k / ptx::kWarpgroupSize;
  }
  if (mnemonic.opcode() != Opcode::Mma && mnemonic.opcode() != Opcode::WmmaMma) return 0;
  const emulator::Operation operation{mnemonic, {}, {}};
  const emulator::Fragment sum(operation, emulator::Fragment::Role::Accumulator, mnemonic.type());
  return 2 * sum.products() * sum.rows() * sum.columns() * ptx::MatrixShape::of(mnemonic).k /
         kWarpSize;
}

unsigned floatOperationsOf(const Mnemonic& mnemonic, unsigned ofProduct) {
  using enum Opcode;
  if (!isFloat(elementOf(mnemonic.type()))) return 0;
  if (ofProduct != 0) return ofProduct;
  const unsigned elements = isPair(mnemonic.type()) ? 2 : 1;
  switch (mnemonic.opcode()) {
  case Fma:
  case Mad: return 2 * elements;
  case Add:
  case Sub:
  case Mul:
  case Div: return elements;
  default: return mnemonic.opcode() >= Rcp && mnemonic.opcode() <= Tanh ? elements : 0;
  }
}

Space flagsFor(ptx::Space space) {
  switch (space) {
  case ptx::Space::Global: return Space::Global;
  case ptx::Space::Shared: return Space::Shared;
  case ptx::Space::Local: return Space::Local;
  case ptx::Space::Const: return Space::Constant;
  case ptx::Space::Param: return Space::Parameter;
  default: return kGeneric;
  }
}

std::vector<MemoryAccess> accessesOf(const ptx::Program& program, ptx::FunctionId function,
                                     const ptx::Instruction& instruction) {
  const auto& [mnemonic, spelling, guard, operands, position, isInjected] = instruction;
  const Class kind = classOf(mnemonic.opcode());
  if (kind == Class::Texture)
    return {{kind, Space::Texture, nullptr, 0,
             mnemonic.opcode() == Opcode::Sust || mnemonic.opcode() == Opcode::Sured}};
  switch (mnemonic.opcode()) {
  case Opcode::Wgmma:
  case Opcode::Tcgen05Mma:
  case Opcode::Tcgen05Cp: return {{kind, Space::Shared}};
  case Opcode::Tcgen05Ld:
  case Opcode::Tcgen05St:
  case Opcode::Tcgen05Shift: return {};  // Tensor memory is no state space
  default: break;
  }
  const auto address = std::ranges::find(operands, Operand::Kind::Address, &Operand::kind);
  if (address == operands.end()) return {};
  if (kind == Class::Matrix)
    return {matrixAccessOf(instruction, flagsFor(mnemonic.space()), *address)};
  if (mnemonic.opcode() == Opcode::CpAsyncTensor || mnemonic.opcode() == Opcode::CpReduceTensor)
    return {{kind, flagsFor(mnemonic.space()), nullptr, 0, mnemonic.space() == ptx::Space::Global}};
  if (kind == Class::Copy && mnemonic.opcode() != Opcode::CpAsync) {
    // A bulk copy's size is its first operand. Its destination's space is written first.
    const Space target = flagsFor(mnemonic.space());
    const bool loads = target == Space::Shared && mnemonic.has(ptx::Modifier::Global);
    return {{kind, target, operands.data(), 0, true},
            {kind, loads ? Space::Global : Space::Shared, &operands[1]}};
  }
  if (kind == Class::Copy) {
    const auto bytes = unsigned(operands[2].value);
    return {{Class::Load, Space::Global, &operands[1], bytes},
            {Class::Store, Space::Shared, operands.data(), bytes, true}};
  }
  if (!overlap(kind, Class::Access)) return {};
  const Operand& base = address->elements[0];
  return {
      {kind,
       flagsFor(base.isVariable() ? program.definitionOf(function, base).space : mnemonic.space()),
       &*address, bytesOf(mnemonic.type()) * mnemonic.vectorWidth(), kind != Class::Load}};
}

void addScalars(const ptx::Body& body, const Operand& operand, Type type,
                std::optional<Type> ofMatrix, std::vector<TypedOperand>& scalars) {
  if (operand.kind == Operand::Kind::Address || operand.kind == Operand::Kind::Label ||
      operand.kind == Operand::Kind::Sink)
    return;
  for (const Operand& element : operand.elements)
    addScalars(body, element, type, ofMatrix, scalars);
  if (operand.kind == Operand::Kind::Register) {
    // The register's declared type wins if it is narrower, or if the instruction's type is untyped
    // bits of the same width.
    const Type declared = body.registers[operand.id].type;
    const bool isUntyped = kindOf(type) == ptx::TypeKind::Bits;
    if (bitsOf(declared) < bitsOf(type) || (isUntyped && bitsOf(declared) == bitsOf(type)))
      type = declared;
    if (declared == Type::B128) return;
  }
  if (operand.elements.empty() && bitsOf(type) <= 64)
    scalars.push_back({&operand, type, ofMatrix.value_or(elementOf(type))});
}

bool beginsWithWords(const std::string& text, std::string_view words) {
  return text.starts_with(words) &&
         (words.empty() || text.size() == words.size() || text[words.size()] == '.');
}

}  // namespace

InstructionTraits::InstructionTraits(const ptx::Program& program, ptx::FunctionId function,
                                     const ptx::Instruction& instruction)
    : classes(classOf(instruction.mnemonic.opcode()) |
              (instruction.guard ? Class::Predicated : Class::Any)) {
  for (const Type type : instruction.mnemonic.types()) types = types | flagFor(type);
  const ptx::Body& body = program.body(function);
  std::vector<const OperandRule*> rules;
  try {
    rules = ptx::verify(instruction, body, program.moduleOf(function));
  } catch (const std::runtime_error&) {
    return;  // A GPU may still run it, and on a CPU lowering reports the error
  }
  tensorCoreOperations = productOperationsOf(instruction.mnemonic);
  floatOperations = floatOperationsOf(instruction.mnemonic, tensorCoreOperations);
  accesses = accessesOf(program, function, instruction);
  for (size_t index = 0; index < rules.size(); ++index)
    if (rules[index]->kind != OperandRule::Kind::Unchecked)
      addScalars(body, instruction.operands[index], rules[index]->typeIn(instruction.mnemonic),
                 matrixElementOf(instruction, index), rules[index]->isResult ? results : operands);
}

std::vector<MemoryAccess> matchFilters(const tool::Where& where,
                                       const ptx::Instruction& instruction,
                                       const InstructionTraits& traits) {
  const auto passes = [](auto filter, auto flags) {
    return filter == decltype(filter)::Any || overlap(filter, flags);
  };
  const std::string_view words = std::data(where.opcode);
  if (!passes(where.types, traits.types) ||
      (!words.empty() && !beginsWithWords(instruction.name(), words)))
    return {};
  if (where.spaces == Space::Any && passes(where.classes, traits.classes))
    return {traits.accesses.size() == 1 ? traits.accesses[0] : MemoryAccess{}};
  std::vector<MemoryAccess> matches;
  for (MemoryAccess access : traits.accesses) {
    if (!passes(where.classes, traits.classes | access.kind) ||
        !passes(where.spaces, access.spaces))
      continue;
    if (where.spaces != Space::Any)
      access.spaces = Space(unsigned(access.spaces) & unsigned(where.spaces));
    matches.push_back(access);
  }
  return matches;
}

}  // namespace ocelot::instrument
