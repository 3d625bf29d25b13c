#pragma once

#include <functional>

#include "ocelot/ptx/lexer.h"

namespace ocelot::ptx {

/// Finds the variable or function that a name in an initialiser stands for.
using SymbolLookup = std::function<std::optional<Operand>(std::string_view)>;

/// One name of a declaration. `%r<8>` declares `rangeSize` = 8 names that start with `%r`.
struct Declarator {
  Variable variable;
  std::optional<uint32_t> rangeSize;
};

/// Fails if a module or function that has `count` variables may not have this one too.
void requireRoomFor(const Lexer& lexer, const Variable& variable, size_t count);

/// The `size` numbered copies of a variable that `name<size>` declares.
std::vector<Variable> expandRange(const Lexer& lexer, const Variable& variable, uint32_t size);

/// Takes a linking directive, if there is one.
Linkage parseLinkage(Lexer& lexer);

bool startsDeclaration(const Token& token);

/// Reads from the state space to the semicolon. `declare` sees each name before its initialiser is
/// read, since that may refer to it, and returns where the initial value goes.
void parseDeclaration(Lexer& lexer, Linkage linkage, const SymbolLookup& lookUp,
                      const std::function<Variable*(Declarator)>& declare);

/// Reads `(results) name (parameters) directives`, of which only the name is required.
Signature parseSignature(Lexer& lexer, std::string& name);

/// Takes `.attribute(...)`, if it is there, and returns its contents.
std::string parseAttributes(Lexer& lexer);

/// Reads what follows `.pragma`.
Pragma parsePragma(Lexer& lexer);

}  // namespace ocelot::ptx
