#include "instrument/gpu/expansions.h"

#include "instrument/specialize.h"
#include "ocelot/ptx/module.h"
#include "ocelot/support/error.h"
#include "ocelot/support/files.h"
#include "ocelot/support/installation.h"

namespace ocelot::instrument {
namespace {

using namespace ptx;

/// From warp_operations.cu.
const Body& routineNamed(std::string_view name) {
  static const Module& routines = *new Module(
      "warp_operations.ptx", readFile(toolFolder().parent_path() / "warp_operations.ptx"));
  const std::optional<Operand> routine = routines.find(name);
  if (!routine) throw InternalError("each tool instruction has a routine for the GPU");
  return routines.body(routine->id);
}

std::string_view routineFor(const Instruction& instruction) {
  const Mnemonic& mnemonic = instruction.mnemonic;
  if (mnemonic.opcode() == Opcode::ToolFootprint) return "footprint";
  if (mnemonic.opcode() == Opcode::ToolConflicts) return "conflicts";
  if (mnemonic.has(Modifier::Max)) return "update_maximum";
  if (mnemonic.has(Modifier::Uni)) return "update_once";
  return instruction.operands[1].isConstant() ? "update_constant" : "update_sum";
}

/// A routine is copied as a probe is, and asks for the instruction's operands as a probe does.
class Host final : public ProbeHost {
 public:
  explicit Host(const Instruction& instruction)
      : operands_(instruction.operands),
        firstSource_(instruction.mnemonic.opcode() == Opcode::ToolUpdate ? 0 : 1) {}

  Operand adopt(const Operand& /*symbol*/) override {
    throw InternalError("the routines for the GPU have no variables");
  }

  std::optional<Operand> expand(const Mnemonic& mnemonic, std::vector<Operand> sources,
                                bool /*isCertain*/, CodeWriter& code) override {
    const auto typeOf = [&](const Operand& reg) { return unsignedType(bitsOf(code.typeOf(reg))); };
    if (mnemonic.opcode() == Opcode::ToolFact) {
      const Operand& source = operands_.at(firstSource_ + size_t(sources[1].value));
      return source.isConstant() ? source : code.convert(source, Type::U64, typeOf(source));
    }
    const Type type = typeOf(operands_[0]);
    const Operand value = code.compute({Opcode::Mov, Type::U64}, {sources[1]});
    code.emit({Opcode::Mov, type}, {operands_[0], code.convert(value, type, Type::U64)});
    return std::nullopt;
  }

 private:
  const std::vector<Operand>& operands_;
  size_t firstSource_;
};

}  // namespace

void expandForGpu(const Instruction& instruction, CodeWriter& code) {
  Host host(instruction);
  specialize(routineNamed(routineFor(instruction)), host, code);
}

}  // namespace ocelot::instrument
