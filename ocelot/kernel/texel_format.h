#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>

namespace ocelot::kernel {

struct TexelFormat {
  enum class Kind : uint8_t { Signed, Unsigned, Float };

  Kind kind = Kind::Unsigned;
  uint8_t channels = 1;      ///< 1, 2 or 4
  uint8_t channelBytes = 1;  ///< 1, 2 or 4

  size_t bytes() const { return size_t{channels} * channelBytes; }

  auto operator<=>(const TexelFormat&) const = default;
};

}  // namespace ocelot::kernel
