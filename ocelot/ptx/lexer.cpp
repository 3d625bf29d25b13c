#include "ocelot/ptx/lexer.h"

#include <fmt/core.h>

#include "ocelot/support/error.h"
#include "ocelot/support/text.h"

namespace ocelot::ptx {
namespace {

constexpr std::string_view kSingleSymbols = "{}[](),;:@!|+-*/%<>=&^~?";
constexpr std::array<std::string_view, 9> kDoubleSymbols{
    "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "@@"};

// The <cctype> tests depend on the locale, which the user's program may have changed.
bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool isWordCharacter(char c) {
  return isDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
}
bool isBlank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

}  // namespace

std::string locatedMessage(std::string_view sourceName, Position where, std::string_view message) {
  return fmt::format("{}:{}:{}: {}", sourceName, where.line, where.column, message);
}

Lexer::Lexer(std::string_view sourceName, std::string_view text)
    : sourceName_(sourceName), text_(text) {
  if (text.starts_with(kByteOrderMark)) cursor_ = lineStart_ = kByteOrderMark.size();
  scan();
}

Token Lexer::peekSecond() const {
  Lexer ahead = *this;
  ahead.scan();
  return ahead.next_;
}

Token Lexer::take() {
  const Token taken = next_;
  scan();
  return taken;
}

bool Lexer::takeSymbol(std::string_view symbol) {
  if (!next_.isSymbol(symbol)) return false;
  scan();
  return true;
}

bool Lexer::takeSuffix(std::string_view word) {
  if (!next_.isSuffix(word)) return false;
  scan();
  return true;
}

void Lexer::expectSymbol(std::string_view symbol) {
  if (!takeSymbol(symbol)) failExpecting(fmt::format("`{}`", symbol));
}

std::string_view Lexer::expect(Token::Kind kind, std::string_view what) {
  if (next_.kind != kind) failExpecting(what);
  return take().text;
}

std::string_view Lexer::skipBracketed(char open, char close) {
  if (!next_.isSymbol({&open, 1})) failExpecting(fmt::format("`{}`", open));
  const size_t start = cursor_;
  for (size_t depth = 1; depth != 0;) {
    if (cursor_ >= text_.size())
      fail(next_.position, fmt::format("this `{}` is never closed", open));
    const char c = at();
    if (c == '"') {
      skipString();
    } else if (c != '/' || !skipComment()) {
      if (c == open) ++depth;
      if (c == close) --depth;
      advance();
    }
  }
  const std::string_view inside = text_.substr(start, cursor_ - 1 - start);
  scan();
  return inside;
}

void Lexer::skipPast(std::string_view end) {
  const size_t found = text_.find(end, cursor_);
  if (found == std::string_view::npos) fail(next_.position, fmt::format("no `{}` follows", end));
  while (cursor_ < found + end.size()) advance();
  scan();
}

std::string_view Lexer::takeLine() {
  const size_t start = next_.offset;
  skipToLineEnd();
  const std::string_view line = text_.substr(start, cursor_ - start);
  scan();
  return line;
}

void Lexer::fail(Position where, std::string_view message) const {
  throw InputError(locatedMessage(sourceName_, where, message));
}

void Lexer::failExpecting(std::string_view what) const {
  const std::string found =
      next_.kind == Token::Kind::End
          ? "the end of the file"
          : fmt::format("`{}{}`", next_.kind == Token::Kind::Suffix ? "." : "", next_.text);
  fail(next_.position, fmt::format("expected {}, found {}", what, found));
}

void Lexer::advance() {
  if (text_[cursor_++] != '\n') return;
  ++line_;
  lineStart_ = cursor_;
}

void Lexer::skipToLineEnd() { cursor_ = std::min(text_.find('\n', cursor_), text_.size()); }

bool Lexer::skipComment() {
  if (at() != '/') return false;
  if (at(1) == '/') {
    skipToLineEnd();
    return true;
  }
  if (at(1) != '*') return false;
  const size_t end = text_.find("*/", cursor_ + 2);
  if (end == std::string_view::npos) fail(here(), "this comment is never closed");
  while (cursor_ < end + 2) advance();
  return true;
}

void Lexer::skipBlanks() {
  while (cursor_ < text_.size()) {
    const std::string_view rest = text_.substr(cursor_);
    if (isBlank(at()) || at() == '\0') {
      advance();
    } else if (at() == '#' && (rest.starts_with("#line") || isDigit(at(2)))) {
      skipToLineEnd();  // A line marker left by the C preprocessor
    } else if (!skipComment()) {
      return;
    }
  }
}

void Lexer::skipWord() {
  while (isWordCharacter(at())) ++cursor_;
}

void Lexer::skipNumber() {
  const bool hasRadix =
      at() == '0' && std::string_view("xXfFdDbB").find(at(1)) != std::string::npos;
  skipWord();
  if (hasRadix) return;
  if (at() == '.') {
    ++cursor_;
    skipWord();
  }
  const char last = text_[cursor_ - 1];
  if ((last == 'e' || last == 'E') && (at() == '+' || at() == '-')) {
    ++cursor_;
    skipWord();
  }
}

void Lexer::skipString() {
  const Position start = here();
  for (++cursor_; at() != '"'; ++cursor_) {
    if (cursor_ >= text_.size() || at() == '\n') fail(start, "this string is never closed");
    if (at() == '\\' && (at(1) == '"' || at(1) == '\\')) ++cursor_;
  }
  ++cursor_;
}

void Lexer::skipSymbol() {
  if (std::ranges::find(kDoubleSymbols, text_.substr(cursor_, 2)) != kDoubleSymbols.end()) {
    cursor_ += 2;
  } else if (kSingleSymbols.find(at()) != std::string_view::npos) {
    ++cursor_;
  } else if (at() == '#') {
    fail(here(), "preprocessor directives must be expanded first; run the file through cpp");
  } else {
    fail(here(), fmt::format("unexpected character 0x{:02x}", static_cast<unsigned char>(at())));
  }
}

void Lexer::scan() {
  using Kind = Token::Kind;
  skipBlanks();
  next_.offset = cursor_;
  next_.position = here();
  size_t start = cursor_;
  if (cursor_ >= text_.size()) {
    next_.kind = Kind::End;
  } else if (isDigit(at())) {
    next_.kind = Kind::Number;
    skipNumber();
  } else if (isWordCharacter(at()) || (at() == '%' && isWordCharacter(at(1)))) {
    next_.kind = Kind::Identifier;
    ++cursor_;
    skipWord();
  } else if (at() == '.' && isWordCharacter(at(1))) {
    next_.kind = Kind::Suffix;
    start = ++cursor_;
    for (skipWord(); at() == ':' && at(1) == ':'; skipWord()) cursor_ += 2;
  } else if (at() == '"') {
    next_.kind = Kind::String;
    skipString();
  } else {
    next_.kind = Kind::Symbol;
    skipSymbol();
  }
  next_.text = text_.substr(start, cursor_ - start);
}

}  // namespace ocelot::ptx
