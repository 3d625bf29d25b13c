#pragma once

#include <string>
#include <string_view>

#include "ocelot/ptx/ir.h"

namespace ocelot::ptx {

struct Token {
  enum class Kind : uint8_t {
    End,
    Identifier,
    Suffix,  ///< A word after a dot, without the dot: a directive, modifier, type or component
    Number,
    String,  ///< With its quotes
    Symbol,
  };

  Kind kind = Kind::End;
  std::string_view text;
  size_t offset = 0;
  Position position;

  bool isSymbol(std::string_view symbol) const { return kind == Kind::Symbol && text == symbol; }
  bool isSuffix(std::string_view word) const { return kind == Kind::Suffix && text == word; }
};

/// Formats a diagnostic about PTX as `source:line:column: message`.
std::string locatedMessage(std::string_view sourceName, Position where, std::string_view message);

/// Splits PTX text into tokens, with one token of lookahead. For example, `ld.u32 %r1, [x];` is the
/// Identifier `ld`, the Suffix `u32`, the Identifier `%r1`, and so on. The lexer borrows the text,
/// and a copy of it continues independently. All errors are InputErrors that give line and column.
class Lexer {
 public:
  Lexer(std::string_view sourceName, std::string_view text);

  const Token& peek() const { return next_; }
  Token peekSecond() const;
  Token take();

  /// The `take` functions consume the next token if it matches, and return whether it did.
  bool takeSymbol(std::string_view symbol);
  bool takeSuffix(std::string_view word);
  /// The `expect` functions fail unless the next token matches. `what` describes it to the user.
  void expectSymbol(std::string_view symbol);
  std::string_view expect(Token::Kind kind, std::string_view what);

  /// Skips from the next token, which must be `open`, past the matching `close`, without making
  /// tokens. Returns the text between the two.
  std::string_view skipBracketed(char open, char close);
  /// Skips from the next token past `end`, over text that need not be PTX.
  void skipPast(std::string_view end);
  /// Consumes and returns the text from the next token to the end of its line.
  std::string_view takeLine();

  [[noreturn]] void fail(Position where, std::string_view message) const;
  [[noreturn]] void failExpecting(std::string_view what) const;

 private:
  char at(size_t ahead = 0) const {
    return cursor_ + ahead < text_.size() ? text_[cursor_ + ahead] : '\0';
  }
  Position here() const { return {line_, static_cast<uint32_t>(cursor_ - lineStart_ + 1)}; }
  void advance();
  void skipToLineEnd();
  bool skipComment();
  void skipBlanks();
  void skipWord();
  void skipNumber();
  void skipString();
  void skipSymbol();
  void scan();

  std::string_view sourceName_;
  std::string_view text_;
  size_t cursor_ = 0;
  size_t lineStart_ = 0;
  uint32_t line_ = 1;
  Token next_;
};

}  // namespace ocelot::ptx
