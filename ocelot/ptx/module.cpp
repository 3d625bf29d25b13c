#include "ocelot/ptx/module.h"

#include <fmt/core.h>

#include <cctype>
#include <charconv>
#include <unordered_set>

#include "ocelot/ptx/body_parser.h"
#include "ocelot/ptx/constant_parser.h"
#include "ocelot/ptx/declaration_parser.h"
#include "ocelot/ptx/string_literal.h"
#include "ocelot/ptx/transient_body.h"

namespace ocelot::ptx {
namespace {

unsigned leadingNumber(std::string_view text) {
  unsigned number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

/// Whether `.global` or `.const` starts a word, as it does in a declaration but not in `ld.global`.
bool mayDeclareData(std::string_view body) {
  for (const std::string_view space : {".global", ".const"})
    for (size_t at = 0; (at = body.find(space, at)) != std::string_view::npos; ++at)
      if (at == 0 || std::string_view(" \t\r\n;{}").find(body[at - 1]) != std::string_view::npos)
        return true;
  return false;
}

/// Whether the text has one of the names, other than as `name, (`, which is how a call goes on.
bool mentionsOutsideCalls(std::string_view text,
                          const std::unordered_set<std::string_view>& names) {
  const auto isInName = [](unsigned char next) {
    return std::isalnum(next) != 0 || next == '_' || next == '$' || next == '%';
  };
  for (const auto* end = text.begin(); end != text.end();) {
    const auto* start = std::find_if(end, text.end(), isInName);
    end = std::find_if_not(start, text.end(), isInName);
    if (!names.contains({start, end})) continue;
    const std::string_view rest(end, text.end());
    const size_t next = rest.find_first_not_of(", \t\r\n");
    if (next == std::string_view::npos || rest[next] != '(') return true;
  }
  return false;
}

}  // namespace

/// Parses everything outside function bodies.
class ModuleParser {
 public:
  explicit ModuleParser(Module& module) : module_(module), lexer_(module.name_, module.text_) {}

  void parse() {
    parseVersion();
    if (!lexer_.peek().isSuffix("target")) lexer_.failExpecting("`.target`");
    while (lexer_.peek().kind != Token::Kind::End) parseStatement();
  }

  /// A lexer whose next token opens the function's body.
  static Lexer startOfBody(const Module& module, uint32_t function) {
    const std::scoped_lock lock(module.bodiesMutex_);
    return module.bodies_.at(function).start;
  }

  static bool isParsed(const Module& module, uint32_t function) {
    const std::scoped_lock lock(module.bodiesMutex_);
    return module.bodies_.at(function).parsed != nullptr;
  }

 private:
  void parseVersion() {
    if (!lexer_.takeSuffix("version")) lexer_.failExpecting("`.version`, with which PTX starts");
    const std::string_view version = lexer_.expect(Token::Kind::Number, "a version such as 9.0");
    module_.majorVersion = leadingNumber(version);
    module_.minorVersion = leadingNumber(version.substr(version.find('.') + 1));
  }

  void parseStatement() {
    if (lexer_.takeSuffix("target")) {
      parseTargets();
    } else if (lexer_.takeSuffix("address_size")) {
      module_.addressBits = parseCount(lexer_);
    } else if (lexer_.takeSuffix("file")) {
      parseFile();
    } else if (lexer_.peek().isSuffix("section")) {
      parseSection();
    } else if (lexer_.takeSuffix("nv_intermediate_source_section")) {
      skipIntermediateSources();
    } else if (lexer_.peek().isSymbol("@@")) {
      module_.debugData.push_back(lexer_.takeLine());
    } else if (lexer_.takeSuffix("pragma")) {
      module_.pragmas.push_back(parsePragma(lexer_));
    } else if (lexer_.takeSuffix("alias")) {
      parseAlias();
    } else if (!lexer_.takeSymbol(";")) {
      parseSymbol();
    }
  }

  void parseTargets() {
    const Position start = lexer_.peek().position;
    module_.targets.clear();
    do {
      module_.targets.emplace_back(lexer_.expect(Token::Kind::Identifier, "a target"));
    } while (lexer_.takeSymbol(","));
    const Target target = module_.target();
    if (const Target lowest{.version = firstVersionWith(target)}; !target.meets(lowest))
      lexer_.fail(start,
                  fmt::format("{} {}", target.name(), explainShortfall(target, {&lowest, 1})));
  }

  void parseFile() {
    const uint32_t index = parseCount(lexer_);
    const std::string_view quoted = lexer_.expect(Token::Kind::String, "a file name");
    module_.sourceFiles[index] = decodeString(quoted);
    while (lexer_.takeSymbol(",")) parseInteger(lexer_);  // Time stamp and size
  }

  void parseSection() {
    const char* start = &module_.text_[lexer_.take().offset];
    if (lexer_.peek().kind != Token::Kind::Identifier && lexer_.peek().kind != Token::Kind::Suffix)
      lexer_.failExpecting("a section name");
    lexer_.take();
    module_.debugData.emplace_back(start, lexer_.skipBracketed('{', '}').end() + 1);
  }

  /// Each `.code_block` ends with raw text, whose braces and quotes need not match.
  void skipIntermediateSources() {
    lexer_.expectSymbol("{");
    while (lexer_.peek().isSuffix("code_block")) {
      lexer_.skipPast(".source_end");
      lexer_.expectSymbol("}");
    }
    lexer_.expectSymbol("}");
  }

  uint32_t parseFunctionName() {
    const auto symbol = module_.find(lexer_.peek().text);
    if (!symbol || symbol->kind != Operand::Kind::Function)
      lexer_.failExpecting("a declared function");
    lexer_.take();
    return symbol->id;
  }

  void parseAlias() {
    const uint32_t alias = parseFunctionName();
    lexer_.expectSymbol(",");
    module_.functions[alias].aliasOf = parseFunctionName();
    lexer_.expectSymbol(";");
  }

  void parseSymbol() {
    const Linkage linkage = parseLinkage(lexer_);
    if (lexer_.peek().isSuffix("entry") || lexer_.peek().isSuffix("func")) {
      parseFunction(linkage);
    } else if (startsDeclaration(lexer_.peek())) {
      parseDeclaration(
          lexer_, linkage, [this](std::string_view name) { return module_.find(name); },
          [this](Declarator declarator) { return declareVariables(std::move(declarator)); });
    } else {
      lexer_.failExpecting("a directive, a variable or a function");
    }
  }

  void parseFunction(Linkage linkage) {
    Function function;
    function.linkage = linkage;
    function.position = lexer_.peek().position;
    function.isKernel = lexer_.take().text == "entry";
    function.attributes = parseAttributes(lexer_);
    function.signature = parseSignature(lexer_, function.name);
    function.isDefined = lexer_.peek().isSymbol("{");

    const uint32_t id = idFor(function, Operand::Kind::Function, module_.functions);
    if (function.isDefined) {
      if (!module_.bodies_.emplace(id, Module::LazyBody{lexer_, nullptr}).second)
        failRedefinition(function);
      if (mayDeclareData(lexer_.skipBracketed('{', '}')))
        module_.functionsThatMayDeclareData.push_back(id);
    }
    if (!module_.functions[id].isDefined) module_.functions[id] = std::move(function);
  }

  Variable* declareVariables(Declarator declarator) {
    if (!declarator.rangeSize) return declareVariable(std::move(declarator.variable));
    for (Variable& member : expandRange(lexer_, declarator.variable, *declarator.rangeSize))
      declareVariable(std::move(member));
    return nullptr;
  }

  Variable* declareVariable(Variable variable) {
    const size_t previousCount = module_.variables.size();
    requireRoomFor(lexer_, variable, previousCount);
    const uint32_t id = idFor(variable, Operand::Kind::ModuleVariable, module_.variables);
    Variable& stored = module_.variables[id];
    if (id < previousCount && stored.linkage != Linkage::Extern) {
      if (variable.linkage != Linkage::Extern) failRedefinition(variable);
      return nullptr;
    }
    stored = std::move(variable);
    return &stored;
  }

  /// The index in `table` of an earlier declaration of the symbol's name, or of a new, empty entry.
  template <class Symbol>
  uint32_t idFor(const Symbol& symbol, Operand::Kind kind, std::vector<Symbol>& table) {
    const auto [entry, isNew] =
        module_.symbols_.emplace(symbol.name, Operand{.kind = kind, .id = uint32_t(table.size())});
    if (isNew) table.emplace_back();
    if (entry->second.kind != kind) failRedefinition(symbol);
    return entry->second.id;
  }

  template <class Symbol>
  [[noreturn]] void failRedefinition(const Symbol& symbol) const {
    lexer_.fail(symbol.position, fmt::format("`{}` is defined twice", symbol.name));
  }

  Module& module_;
  Lexer lexer_;
};

Module::Module(std::string name, std::string text)
    : name_(std::move(name)), text_(std::move(text)) {
  ModuleParser(*this).parse();
}

Target Module::target() const {
  Target target;
  for (const std::string_view name : targets)
    if (target.architecture == 0) target = targetNamed(name).value_or(Target{});
  target.version = 10 * majorVersion + minorVersion;
  return target;
}

std::optional<Operand> Module::find(std::string_view symbol) const {
  const auto found = symbols_.find(symbol);
  return found == symbols_.end() ? std::nullopt : std::optional(found->second);
}

const Body& Module::body(uint32_t function) const {
  const std::scoped_lock lock(bodiesMutex_);
  LazyBody& body = bodies_.at(function);
  if (!body.parsed)
    body.parsed =
        std::make_unique<Body>(parseBody(body.start, *this, functions[function].signature));
  return *body.parsed;
}

Body parseTransientBody(const Module& module, uint32_t function) {
  return parseBody(ModuleParser::startOfBody(module, function), module,
                   module.functions[function].signature);
}

std::vector<uint32_t> functionsThatMayTakeAddresses(const Module& module) {
  std::unordered_set<std::string_view> names;
  for (const Function& function : module.functions) names.insert(function.name);
  std::vector<uint32_t> found;
  for (uint32_t id = 0; id < module.functions.size(); ++id)
    if (module.functions[id].isDefined &&
        (ModuleParser::isParsed(module, id) ||
         mentionsOutsideCalls(ModuleParser::startOfBody(module, id).skipBracketed('{', '}'),
                              names)))
      found.push_back(id);
  return found;
}

void Module::define(uint32_t function, Body body) {
  const std::scoped_lock lock(bodiesMutex_);
  functions[function].isDefined = true;
  bodies_.emplace(function, LazyBody{Lexer(name_, text_), std::make_unique<Body>(std::move(body))});
}

}  // namespace ocelot::ptx
