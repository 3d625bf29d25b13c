#pragma once

#include <utility>

#include "ocelot/ptx/ir.h"

namespace ocelot::ptx {

inline Operand integer(uint64_t value) {
  return {.kind = Operand::Kind::Integer, .value = int64_t(value)};
}

inline Operand negated(Operand predicate) {
  predicate.isNegated = !predicate.isNegated;
  return predicate;
}

inline Operand addressAt(Operand base, int64_t offset = 0) {
  return {.kind = Operand::Kind::Address, .value = offset, .elements = {std::move(base)}};
}

/// Collects new statements for a body, and gives the body the registers and labels that they need.
class CodeWriter {
 public:
  /// The instructions count as injected at `position`.
  CodeWriter(Body& body, Position position) : body_(body), position_(position) {}

  Body& body() const { return body_; }
  /// An empty writer for the same place.
  CodeWriter another() const { return {body_, position_}; }

  Operand newRegister(Type type);
  Operand newLabel(Label::Kind kind = Label::Kind::Code);
  Operand newVariable(Variable variable);
  Type typeOf(const Operand& reg) const { return body_.registers[reg.id].type; }

  void emit(const Mnemonic& mnemonic, std::vector<Operand> operands,
            std::optional<Operand> guard = {});
  /// Emits an instruction with a new result, by default of the mnemonic's first type.
  Operand compute(const Mnemonic& mnemonic, std::vector<Operand> sources, Type result = Type::None);
  /// Between integer types.
  Operand convert(const Operand& value, Type to, Type from);
  void place(const Operand& label) { statements.emplace_back(LabelDefinition{label.id}); }
  /// Takes over the statements of another writer, to be run only where the predicate holds.
  void append(CodeWriter& code, const std::optional<Operand>& predicate = {});

  std::vector<Statement> statements;

 private:
  Body& body_;
  Position position_;
};

}  // namespace ocelot::ptx
