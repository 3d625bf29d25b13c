#pragma once

#include <string_view>

namespace ocelot::test {

/// Each target defines this. It may throw InputError or UnsupportedError, and nothing else.
void consume(std::string_view input);

}  // namespace ocelot::test
