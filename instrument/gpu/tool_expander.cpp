#include "instrument/gpu/tool_expander.h"

#include "instrument/gpu/operands.h"
#include "instrument/include/ocelot/tool/descriptors.h"
#include "instrument/inject/specialize.h"
#include "ocelot/ptx/module.h"
#include "ocelot/support/error.h"
#include "ocelot/support/files.h"
#include "ocelot/support/installation.h"

namespace ocelot::instrument {
namespace {

using namespace ptx;

/// The time and memory that NVIDIA's compiler takes grow much faster than a function's size.
constexpr size_t kMaxInlinedRoutines = 256;

/// A routine of warp_operations.cu.
const Body& routineNamed(std::string_view name) {
  static const Module& routines = *new Module(
      "warp_operations.ptx", readFile(toolFolder().parent_path() / "warp_operations.ptx"));
  const std::optional<Operand> routine = routines.find(name);
  if (!routine) throw InternalError("each tool instruction has a routine for the GPU");
  return routines.body(routine->id);
}

std::string_view routineFor(const Instruction& instruction) {
  const Mnemonic& mnemonic = instruction.mnemonic;
  if (mnemonic.opcode() == Opcode::ToolHost)
    throw UnsupportedError("a tool's host streams and `allocationOf` need a CPU back end");
  if (mnemonic.opcode() == Opcode::ToolFootprint) return "footprint";
  if (mnemonic.opcode() == Opcode::ToolConflicts) return "conflicts";
  if (mnemonic.has(Modifier::Max)) return "update_maximum";
  if (mnemonic.has(Modifier::Uni)) return "update_once";
  return instruction.operands[1].isConstant() ? "update_constant" : "update_sum";
}

size_t resultCount(const Instruction& instruction) {
  return instruction.mnemonic.opcode() == Opcode::ToolUpdate ? 0 : 1;
}

size_t countExpansions(const Program& program, const lowering::CallGraph& calls) {
  const auto hasRoutine = [](const Statement& statement) {
    const auto* instruction = std::get_if<Instruction>(&statement);
    if (instruction == nullptr) return false;
    const Opcode opcode = instruction->mnemonic.opcode();
    return opcode == Opcode::ToolUpdate || opcode == Opcode::ToolFootprint ||
           opcode == Opcode::ToolConflicts;
  };
  size_t count = 0;
  for (const FunctionId function : calls.functions())
    count += size_t(std::ranges::count_if(program.body(function).statements, hasRoutine));
  return count;
}

void assign(const Operand& target, const Operand& wide, CodeWriter& code) {
  const Type type = unsignedType(bitsOf(code.typeOf(target)));
  code.emit({Opcode::Mov, type}, {target, code.convert(wide, type, Type::U64)});
}

/// Lets `specialize` inline a routine as if it were a probe. The routine reads the sources of the
/// tool instruction with `tool.fact`, and writes its result with `tool.replace`.
class RoutineContext final : public ProbeContext {
 public:
  RoutineContext(std::span<const Operand> operands, size_t results)
      : operands_(operands), firstSource_(results) {}

  Operand importSymbol(const Operand& /*symbol*/) override {
    throw InternalError("the routines for the GPU have no variables");
  }

  std::optional<Operand> expand(const Mnemonic& mnemonic, std::vector<Operand> sources,
                                bool /*isUnconditional*/, CodeWriter& code) override {
    if (mnemonic.opcode() == Opcode::ToolFact)
      return widened(code, operands_[firstSource_ + size_t(sources[1].value)]);
    assign(operands_[0], code.compute({Opcode::Mov, Type::U64}, {sources[1]}), code);
    return std::nullopt;
  }

 private:
  std::span<const Operand> operands_;
  size_t firstSource_;
};

void inlineRoutine(const Instruction& instruction, std::span<const Operand> operands,
                   CodeWriter& code) {
  RoutineContext context(operands, resultCount(instruction));
  specialize(routineNamed(routineFor(instruction)), context, code);
}

}  // namespace

ToolExpander::ToolExpander(const Program& program, const lowering::CallGraph& calls, Module& module)
    : module_(module), callsRoutines_(countExpansions(program, calls) > kMaxInlinedRoutines) {}

void ToolExpander::expand(const Instruction& instruction, CodeWriter& code) {
  if (instruction.mnemonic.opcode() == Opcode::ToolHost && instruction.operands[1].isConstant() &&
      tool::HostRequest(uint8_t(instruction.operands[1].value)) >=
          tool::HostRequest::WatchDescriptor)
    return code.emit({Opcode::Mov, Type::U64}, {instruction.operands[0], integer(0)});
  if (!callsRoutines_) return inlineRoutine(instruction, instruction.operands, code);

  std::vector<Operand> arguments;
  for (const Operand& source : std::span(instruction.operands).subspan(resultCount(instruction)))
    arguments.push_back(code.compute({Opcode::Mov, Type::U64}, {widened(code, source)}));
  if (resultCount(instruction) == 0)
    return code.emit(Opcode::Call, {functionFor(instruction), listOf(arguments)});
  const Operand result = code.newRegister(Type::U64);
  code.emit(Opcode::Call, {listOf({&result, 1}), functionFor(instruction), listOf(arguments)});
  assign(instruction.operands[0], result, code);
}

Operand ToolExpander::functionFor(const Instruction& instruction) {
  const std::string_view routine = routineFor(instruction);
  const auto [known, isNew] = functions_.try_emplace(routine, module_.functions.size());
  if (isNew) {
    Function function;
    function.name = "ocelot$" + std::string(routine);
    Body body;
    CodeWriter code(body, instruction.position);
    for (size_t index = 0; index < instruction.operands.size(); ++index) {
      body.formals.push_back(code.newRegister(Type::B64));
      Signature& signature = function.signature;
      (index < resultCount(instruction) ? signature.results : signature.parameters)
          .push_back(registerParameter(body.registers.back().name));
    }
    inlineRoutine(instruction, body.formals, code);
    code.emit(Opcode::Ret, {});
    body.statements = std::move(code.statements);
    module_.functions.push_back(std::move(function));
    module_.define(known->second, std::move(body));
  }
  return {.kind = Operand::Kind::Function, .id = known->second};
}

}  // namespace ocelot::instrument
