#pragma once

#include <set>
#include <string>

#include "ocelot/binary/bytes.h"

namespace ocelot::cli {

/// The CUDA functions that one program or library names.
struct ApiUse {
  std::set<std::string> functions;
  std::string staticRuntime;  ///< Its version, such as `13.0`, if it has one linked in
};

/// Throws InputError if the file is damaged, and UnsupportedError if Ocelot cannot replace its
/// runtime.
ApiUse apiUseOf(binary::Bytes file);

/// The functions of one of Ocelot's CUDA libraries, such as `libcuda.so.1`.
struct ApiLibrary {
  explicit ApiLibrary(const std::string& name);

  std::set<std::string> implemented;
  std::set<std::string> refused;
};

}  // namespace ocelot::cli
