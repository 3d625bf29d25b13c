#include "ocelot/ptx/code_writer.h"

namespace ocelot::ptx {

Operand CodeWriter::newRegister(Type type) {
  const auto id = uint32_t(body_.registers.size());
  body_.registers.push_back({"%ocelot" + std::to_string(id), type});
  return {.kind = Operand::Kind::Register, .id = id};
}

Operand CodeWriter::newLabel(Label::Kind kind) {
  const auto id = uint32_t(body_.labels.size());
  body_.labels.push_back({"$ocelot_label" + std::to_string(id), kind, {}, {}});
  return {.kind = Operand::Kind::Label, .id = id};
}

Operand CodeWriter::newVariable(Variable variable) {
  const auto id = uint32_t(body_.variables.size());
  variable.name = "ocelot_variable" + std::to_string(id);
  body_.variables.push_back(std::move(variable));
  return {.kind = Operand::Kind::LocalVariable, .id = id};
}

void CodeWriter::emit(const Mnemonic& mnemonic, std::vector<Operand> operands,
                      std::optional<Operand> guard) {
  statements.emplace_back(
      Instruction{mnemonic, "", std::move(guard), std::move(operands), position_, true});
}

Operand CodeWriter::compute(const Mnemonic& mnemonic, std::vector<Operand> sources, Type result) {
  Operand target = newRegister(result != Type::None ? result : mnemonic.type());
  sources.insert(sources.begin(), target);
  emit(mnemonic, std::move(sources));
  return target;
}

Operand CodeWriter::convert(const Operand& value, Type to, Type from) {
  if (bitsOf(to) == bitsOf(from)) return value;
  Mnemonic conversion(Opcode::Cvt, to);
  conversion.add(from);
  return compute(conversion, {value});
}

void CodeWriter::append(CodeWriter& code, const std::optional<Operand>& predicate) {
  if (code.statements.empty()) return;
  std::optional<Operand> skip;
  if (predicate) emit(Opcode::Bra, {skip.emplace(newLabel())}, negated(*predicate));
  std::ranges::move(code.statements, std::back_inserter(statements));
  code.statements.clear();
  if (skip) place(*skip);
}

}  // namespace ocelot::ptx
