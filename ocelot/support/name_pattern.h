#pragma once

#include <memory>
#include <string>

namespace ocelot {

/// An ECMAScript regular expression from the user. An empty one matches everything.
class NamePattern {
 public:
  NamePattern() = default;
  /// Throws InputError, which names `source`.
  NamePattern(std::string text, std::string_view source);

  const std::string& text() const { return text_; }
  bool isEmpty() const { return text_.empty(); }
  bool isFoundIn(const std::string& name) const;
  /// Tries the symbol as it is and demangled.
  bool matchesSymbol(const std::string& symbol) const;

 private:
  struct Compiled;

  std::string text_;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace ocelot
