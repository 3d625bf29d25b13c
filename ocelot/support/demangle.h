#pragma once

#include <string>

namespace ocelot {

/// The C++ spelling of a mangled name. Any other name is returned as it is.
std::string demangle(const std::string& name);

/// The demangled name without its return type and parameters, such as `blas::scale<float>`.
std::string shortName(const std::string& symbol);

}  // namespace ocelot
