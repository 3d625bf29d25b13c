#include "ocelot/ptx/declaration_parser.h"

#include <fmt/core.h>

#include <bit>
#include <cstring>

#include "ocelot/ptx/constant_parser.h"

namespace ocelot::ptx {
namespace {

constexpr uint64_t kMaxVariableSize = uint64_t{1} << 40;
constexpr uint64_t kMaxInitializedSize = uint64_t{1} << 31;
constexpr uint64_t kMaxImpliedZeros = 16 << 20;
constexpr size_t kMaxVariables = 1 << 18;
constexpr size_t kMaxDimensions = 32;
constexpr uint32_t kMaxRangeSize = 65536;

constexpr auto kFunctionDirectives = std::to_array<std::string_view>(
    {"maxnreg", "maxntid", "reqntid", "minnctapersm", "maxnctapersm", "noreturn", "abi_preserve",
     "abi_preserve_control", "reqnctapercluster", "explicitcluster", "maxclusterrank",
     "blocksareclusters", "minperctamemory"});

/// The names or numbers of the languages that a function was written in.
void skipLanguages(Lexer& lexer) {
  do {
    if (lexer.peek().kind == Token::Kind::Number) {
      lexer.take();
    } else {
      lexer.expect(Token::Kind::String, "a language");
    }
  } while (lexer.takeSymbol(","));
}

unsigned parseAlignment(Lexer& lexer) {
  const Position start = lexer.peek().position;
  const uint32_t alignment = parseCount(lexer);
  if (!std::has_single_bit(alignment)) lexer.fail(start, "an alignment must be a power of two");
  return alignment;
}

std::string parsePointerAttributes(Lexer& lexer) {
  std::string text = ".ptr";
  if (startsDeclaration(lexer.peek())) text += fmt::format(" .{}", lexer.take().text);
  if (lexer.takeSuffix("align")) text += fmt::format(" .align {}", parseAlignment(lexer));
  return text;
}

/// Parses the state space, attributes, alignment and type that all names of a declaration share.
Variable parseSpecifiers(Lexer& lexer) {
  Variable common;
  const auto space =
      lexer.peek().kind == Token::Kind::Suffix ? spaceNamed(lexer.peek().text) : std::nullopt;
  if (!space) lexer.failExpecting("a state space");
  common.space = *space;
  lexer.take();
  while (lexer.peek().kind == Token::Kind::Suffix) {
    if (lexer.peek().isSuffix("attribute")) {
      common.attributes = parseAttributes(lexer);
    } else if (lexer.takeSuffix("align")) {
      common.declaredAlignment = parseAlignment(lexer);
    } else if (lexer.takeSuffix("ptr")) {
      common.pointerAttributes = parsePointerAttributes(lexer);
    } else if (lexer.takeSuffix("v2")) {
      common.vectorWidth = 2;
    } else if (lexer.takeSuffix("v4")) {
      common.vectorWidth = 4;
    } else if (const auto type = typeNamed(lexer.peek().text); type && common.type == Type::None) {
      common.type = *type;
      lexer.take();
    } else {
      lexer.failExpecting(common.type == Type::None ? "a type" : "a name");
    }
  }
  if (common.type == Type::None) lexer.failExpecting("a type");
  return common;
}

/// Parses a name and its array dimensions into `variable`. Returns the dimensions, with 0 for `[]`.
std::vector<uint64_t> parseName(Lexer& lexer, Variable& variable) {
  variable.position = lexer.peek().position;
  variable.name = lexer.expect(Token::Kind::Identifier, "a name");
  std::vector<uint64_t> dimensions;
  for (uint64_t size = variable.elementSize(); lexer.takeSymbol("["); lexer.expectSymbol("]")) {
    const auto length = lexer.peek().isSymbol("]") ? 0 : static_cast<uint64_t>(parseInteger(lexer));
    if (length > kMaxVariableSize / size || dimensions.size() == kMaxDimensions)
      lexer.fail(variable.position, fmt::format("`{}` is too large", variable.name));
    size *= std::max<uint64_t>(length, 1);
    dimensions.push_back(length);
    variable.isArray = true;
    variable.length *= length;
  }
  return dimensions;
}

/// Parses what follows the `=` of a declaration into the variable's bytes and relocations.
class InitializerParser {
 public:
  InitializerParser(Lexer& lexer, const SymbolLookup& lookUp, Variable& variable)
      : lexer_(lexer), lookUp_(lookUp), variable_(variable) {}

  void parse(std::vector<uint64_t> dimensions) {
    if (kindOf(variable_.type) == TypeKind::Opaque) {
      variable_.opaqueInitializer = lexer_.skipBracketed('{', '}');
      return;
    }
    if (!dimensions.empty() &&
        std::find(dimensions.begin() + 1, dimensions.end(), 0) != dimensions.end())
      lexer_.fail(variable_.position, "an initialiser can decide only the first size of an array");
    if (variable_.vectorWidth > 1) dimensions.push_back(variable_.vectorWidth);
    const uint64_t extent = parseAggregate(dimensions, 0);
    if (variable_.length == 0) variable_.length = extent / variable_.elementSize();
  }

 private:
  /// Parses one level of braces, or a scalar if no dimensions remain, into the bytes from `offset`.
  /// Returns the number of bytes that the listed items span.
  uint64_t parseAggregate(std::span<const uint64_t> dimensions, uint64_t offset) {
    uint64_t itemSize = bytesOf(variable_.type);
    if (dimensions.empty()) {
      parseScalar(offset);
      return itemSize;
    }
    for (const uint64_t inner : dimensions.subspan(1)) itemSize *= inner;
    lexer_.expectSymbol("{");
    uint64_t count = 0;
    if (!lexer_.peek().isSymbol("}")) {
      do {
        if (count == dimensions.front() && count != 0)
          lexer_.fail(lexer_.peek().position, "the initialiser has too many values");
        parseAggregate(dimensions.subspan(1), offset + count++ * itemSize);
      } while (lexer_.takeSymbol(","));
    }
    lexer_.expectSymbol("}");
    return count * itemSize;
  }

  void parseScalar(uint64_t offset) {
    const unsigned size = bytesOf(variable_.type);
    if (offset > kMaxInitializedSize)
      lexer_.fail(variable_.position, "the initialiser exceeds the limit of 2 GiB");
    impliedZeros_ += offset - std::min<uint64_t>(offset, variable_.initialBytes.size());
    if (impliedZeros_ > kMaxImpliedZeros)
      lexer_.fail(variable_.position,
                  "the gaps between the initialiser's values exceed the limit of 16 MiB");
    variable_.initialBytes.resize(offset + size);
    uint64_t bits = 0;
    if (!startsConstant(lexer_.peek())) {
      parseAddress(offset, 0);
    } else {
      bits = lexer_.peek().kind == Token::Kind::Number && lexer_.peekSecond().isSymbol("(")
                 ? parseMaskedByte(offset)
                 : constantBits(parseConstant(lexer_), variable_.type);
    }
    std::memcpy(&variable_.initialBytes[offset], &bits, std::min<size_t>(size, sizeof bits));
  }

  /// Parses a mask such as `0xFF00(value)`, which selects one byte of an address or a number.
  uint64_t parseMaskedByte(uint64_t offset) {
    const Position start = lexer_.peek().position;
    const auto mask = static_cast<uint64_t>(parseInteger(lexer_));
    const int shift = std::countr_zero(mask);
    if (mask == 0 || shift % 8 != 0 || mask >> shift != 0xFF)
      lexer_.fail(start, "a mask in an initialiser must select one byte");
    lexer_.expectSymbol("(");
    uint64_t byte = 0;
    if (startsConstant(lexer_.peek())) {
      byte = (static_cast<uint64_t>(parseInteger(lexer_)) & mask) >> shift;
    } else {
      parseAddress(offset, mask);
    }
    lexer_.expectSymbol(")");
    return byte;
  }

  void parseAddress(uint64_t offset, uint64_t byteMask) {
    const bool isGeneric = lexer_.peek().text == "generic" && lexer_.peekSecond().isSymbol("(");
    if (isGeneric) {
      lexer_.take();
      lexer_.take();
    }
    const Position start = lexer_.peek().position;
    const std::string_view name = lexer_.expect(Token::Kind::Identifier, "a value");
    auto target = lookUp_(name);
    if (!target) lexer_.fail(start, fmt::format("`{}` is not declared", name));
    if (isGeneric) lexer_.expectSymbol(")");
    if (lexer_.peek().isSymbol("+") || lexer_.peek().isSymbol("-"))
      target->value = parseInteger(lexer_);
    variable_.relocations.push_back({offset, *target, isGeneric, byteMask});
  }

  Lexer& lexer_;
  const SymbolLookup& lookUp_;
  Variable& variable_;
  uint64_t impliedZeros_ = 0;
};

std::vector<Variable> parseParameters(Lexer& lexer) {
  std::vector<Variable> parameters;
  if (!lexer.takeSymbol("(") || lexer.takeSymbol(")")) return parameters;
  do {
    parseName(lexer, parameters.emplace_back(parseSpecifiers(lexer)));
  } while (lexer.takeSymbol(","));
  lexer.expectSymbol(")");
  return parameters;
}

}  // namespace

void requireRoomFor(const Lexer& lexer, const Variable& variable, size_t count) {
  if (count >= kMaxVariables)
    lexer.fail(variable.position,
               fmt::format("`{}` exceeds the limit of {} variables", variable.name, kMaxVariables));
}

std::vector<Variable> expandRange(const Lexer& lexer, const Variable& variable, uint32_t size) {
  if (size > kMaxRangeSize)
    lexer.fail(variable.position,
               fmt::format("the range exceeds the limit of {} names", kMaxRangeSize));
  std::vector<Variable> members(size, variable);
  for (uint32_t index = 0; index < size; ++index) members[index].name += std::to_string(index);
  return members;
}

Linkage parseLinkage(Lexer& lexer) {
  if (lexer.takeSuffix("visible")) return Linkage::Visible;
  if (lexer.takeSuffix("extern")) return Linkage::Extern;
  if (lexer.takeSuffix("weak")) return Linkage::Weak;
  return lexer.takeSuffix("common") ? Linkage::Common : Linkage::Internal;
}

bool startsDeclaration(const Token& token) {
  return token.kind == Token::Kind::Suffix && spaceNamed(token.text).has_value();
}

void parseDeclaration(Lexer& lexer, Linkage linkage, const SymbolLookup& lookUp,
                      const std::function<Variable*(Declarator)>& declare) {
  Variable common = parseSpecifiers(lexer);
  common.linkage = linkage;
  do {
    Declarator declarator{common, std::nullopt};
    auto dimensions = parseName(lexer, declarator.variable);
    if (lexer.takeSymbol("<")) {
      declarator.rangeSize = parseCount(lexer);
      lexer.expectSymbol(">");
    }
    Variable* declared = declare(std::move(declarator));
    if (const Position equals = lexer.peek().position; lexer.takeSymbol("=")) {
      if (declared == nullptr || (common.space != Space::Global && common.space != Space::Const))
        lexer.fail(equals, "only a .global or .const variable can have an initial value");
      InitializerParser(lexer, lookUp, *declared).parse(std::move(dimensions));
    }
  } while (lexer.takeSymbol(","));
  lexer.expectSymbol(";");
}

Signature parseSignature(Lexer& lexer, std::string& name) {
  Signature signature;
  signature.results = parseParameters(lexer);
  name = lexer.expect(Token::Kind::Identifier, "a function name");
  signature.parameters = parseParameters(lexer);
  while (lexer.peek().kind == Token::Kind::Suffix) {
    if (lexer.takeSuffix("pragma")) {
      parsePragma(lexer);  // A function's pragmas are only hints to ptxas
      continue;
    }
    if (lexer.takeSuffix("language")) {
      skipLanguages(lexer);
      continue;
    }
    if (std::ranges::find(kFunctionDirectives, lexer.peek().text) == kFunctionDirectives.end())
      break;
    Directive& directive = signature.directives.emplace_back();
    directive.name = lexer.take().text;
    if (lexer.peek().kind != Token::Kind::Number) continue;
    do {
      directive.arguments.push_back(parseCount(lexer));
    } while (lexer.takeSymbol(","));
  }
  return signature;
}

std::string parseAttributes(Lexer& lexer) {
  return lexer.takeSuffix("attribute") ? std::string(lexer.skipBracketed('(', ')')) : "";
}

Pragma parsePragma(Lexer& lexer) {
  Pragma pragma{std::string(lexer.expect(Token::Kind::String, "a string"))};
  while (lexer.takeSymbol(","))
    pragma.text.append(", ").append(lexer.expect(Token::Kind::String, "a string"));
  lexer.expectSymbol(";");
  return pragma;
}

}  // namespace ocelot::ptx
