#include "ocelot/ptx/body_parser.h"

#include <fmt/core.h>

#include "ocelot/ptx/constant_parser.h"
#include "ocelot/ptx/instruction_parser.h"
#include "ocelot/ptx/symbol_table.h"

namespace ocelot::ptx {
namespace {

constexpr size_t kMaxScopeDepth = 1024;

class BodyParser {
 public:
  BodyParser(Lexer lexer, const Module& module)
      : lexer_(lexer), module_(module), symbols_(lexer_, module, body_) {}

  Body parse(const Signature& signature) && {
    for (const Variable& result : signature.results) declareFormal(result);
    for (const Variable& parameter : signature.parameters) declareFormal(parameter);
    lexer_.expectSymbol("{");
    symbols_.enterScope();
    for (size_t depth = 1;;) {
      if (lexer_.peek().isSymbol("}")) {
        if (--depth == 0) break;
        lexer_.take();
        symbols_.leaveScope();
      } else if (lexer_.takeSymbol("{")) {
        if (++depth > kMaxScopeDepth)
          lexer_.fail(lexer_.peek().position, "scopes are nested too deeply");
        symbols_.enterScope();
      } else if (!lexer_.takeSymbol(";")) {
        parseStatement();
      }
    }
    resolveLabels();
    return std::move(body_);
  }

 private:
  void declareFormal(const Variable& formal) {
    symbols_.declare({formal, std::nullopt});
    body_.formals.push_back(symbols_.find(formal.name).value_or(Operand{}));
  }

  void parseStatement() {
    const Token& first = lexer_.peek();
    if (first.kind == Token::Kind::Suffix) {
      parseDirective();
    } else if (first.kind == Token::Kind::Identifier && lexer_.peekSecond().isSymbol(":")) {
      parseLabel();
    } else {
      body_.statements.emplace_back(parseInstruction(lexer_, symbols_, module_, body_));
    }
  }

  void parseDirective() {
    if (lexer_.takeSuffix("loc")) {
      body_.statements.emplace_back(parseLocDirective());
    } else if (lexer_.takeSuffix("loc_intermediate")) {
      parseSourceLine();  // Nothing shows a compiler's intermediate code
    } else if (lexer_.takeSuffix("pragma")) {
      body_.statements.emplace_back(parsePragma(lexer_));
    } else {
      const Linkage linkage = parseLinkage(lexer_);
      if (!startsDeclaration(lexer_.peek()))
        lexer_.failExpecting("a declaration or an instruction");
      parseDeclaration(
          lexer_, linkage, [this](std::string_view name) { return symbols_.find(name); },
          [this](Declarator declarator) { return symbols_.declare(std::move(declarator)); });
    }
  }

  SourceLine parseSourceLine() {
    return {parseCount(lexer_), parseCount(lexer_), parseCount(lexer_)};
  }

  void expectAttribute(std::string_view name) {
    if (lexer_.peek().text != name) lexer_.failExpecting(fmt::format("`{}`", name));
    lexer_.take();
  }

  LocDirective parseLocDirective() {
    LocDirective loc;
    loc.source = parseSourceLine();
    if (!lexer_.takeSymbol(",")) return loc;
    expectAttribute("function_name");
    const Token label = lexer_.take();
    loc.inlinedFunction =
        fmt::format("{}{}", label.kind == Token::Kind::Suffix ? "." : "", label.text);
    if (lexer_.takeSymbol("+")) loc.inlinedFunction += fmt::format("+{}", parseCount(lexer_));
    lexer_.expectSymbol(",");
    expectAttribute("inlined_at");
    loc.inlinedAt = parseSourceLine();
    return loc;
  }

  void parseLabel() {
    const uint32_t id = symbols_.defineLabel(lexer_.take());
    lexer_.take();
    body_.statements.emplace_back(LabelDefinition{id});
    Label& label = body_.labels[id];
    if (lexer_.takeSuffix("branchtargets")) {
      label.kind = Label::Kind::BranchTargets;
      do {
        parseBranchTargets(label.targets);
      } while (lexer_.takeSymbol(","));
    } else if (lexer_.takeSuffix("calltargets")) {
      label.kind = Label::Kind::CallTargets;
      do {
        label.targets.push_back(parseCallTarget());
      } while (lexer_.takeSymbol(","));
    } else if (lexer_.takeSuffix("callprototype")) {
      label.kind = Label::Kind::CallPrototype;
      std::string placeholder;
      label.prototype = parseSignature(lexer_, placeholder);
    }
  }

  void parseBranchTargets(std::vector<Operand>& targets) {
    Variable label;
    label.position = lexer_.peek().position;
    label.name = lexer_.expect(Token::Kind::Identifier, "a label");
    std::vector<Variable> named{label};
    if (lexer_.takeSymbol("<")) {
      named = expandRange(lexer_, label, parseCount(lexer_));
      lexer_.expectSymbol(">");
    }
    for (const Variable& target : named)
      targets.push_back(symbols_.referToLabel(target.name, target.position));
  }

  Operand parseCallTarget() {
    const auto function = module_.find(lexer_.peek().text);
    if (!function || function->kind != Operand::Kind::Function)
      lexer_.failExpecting("a declared function");
    lexer_.take();
    return *function;
  }

  void resolveLabels() {
    for (Statement& statement : body_.statements)
      if (auto* instruction = std::get_if<Instruction>(&statement))
        for (Operand& operand : instruction->operands) symbols_.resolveLabels(operand);
    for (Label& label : body_.labels)
      for (Operand& target : label.targets) symbols_.resolveLabels(target);
  }

  Lexer lexer_;
  const Module& module_;
  Body body_;
  SymbolTable symbols_;
};

}  // namespace

Body parseBody(Lexer lexer, const Module& module, const Signature& signature) {
  return BodyParser(lexer, module).parse(signature);
}

}  // namespace ocelot::ptx
