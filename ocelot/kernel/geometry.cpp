#include "ocelot/kernel/geometry.h"

#include <fmt/core.h>

namespace ocelot {

std::string Dim3::text() const { return fmt::format("({},{},{})", x, y, z); }

}  // namespace ocelot
