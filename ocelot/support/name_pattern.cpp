#include "ocelot/support/name_pattern.h"

#include <fmt/core.h>

#include <regex>

#include "ocelot/support/demangle.h"
#include "ocelot/support/error.h"

namespace ocelot {

struct NamePattern::Compiled : std::regex {
  using std::regex::regex;
};

NamePattern::NamePattern(std::string text, std::string_view source) : text_(std::move(text)) {
  try {
    if (!text_.empty()) compiled_ = std::make_shared<Compiled>(text_);
  } catch (const std::regex_error& error) {
    throw InputError(
        fmt::format("{} `{}` is not a valid regular expression: {}", source, text_, error.what()));
  }
}

bool NamePattern::isFoundIn(const std::string& name) const {
  return !compiled_ || std::regex_search(name, *compiled_);
}

bool NamePattern::matchesSymbol(const std::string& symbol) const {
  return isFoundIn(symbol) || isFoundIn(demangle(symbol)) || isFoundIn(shortName(symbol));
}

}  // namespace ocelot
