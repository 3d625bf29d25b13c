#include "ocelot/support/demangle.h"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace ocelot {

std::string demangle(const std::string& name) {
  // Without the prefix test, a kernel called `f` would be read as the type `float`.
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, decltype(&std::free)> spelled(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), &std::free);
  return spelled ? spelled.get() : name;
}

std::string shortName(const std::string& symbol) {
  std::string name = demangle(symbol);
  if (!name.ends_with(')')) return name;
  size_t end = 0;
  size_t start = name.size();
  for (int depth = 0; start != 0; --start) {
    const char before = name[start - 1];
    if (depth == 0 && before == ' ') break;
    depth += int(before == ')' || (end != 0 && before == '>')) -
             int(before == '(' || (end != 0 && before == '<'));
    if (depth == 0 && end == 0) end = start - 1;
  }
  return name.substr(start, end - start);
}

}  // namespace ocelot
