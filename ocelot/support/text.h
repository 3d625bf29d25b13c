#pragma once

#include <charconv>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace ocelot {

/// In UTF-8.
inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// Empty unless the whole text is one number.
template <class Number>
std::optional<Number> parseNumber(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

/// The same for an integer in another base, without a prefix.
template <class Integer>
std::optional<Integer> parseDigits(std::string_view text, int radix) {
  Integer number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, radix);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

std::string_view trimmed(std::string_view text);

/// Leaves out empty pieces.
std::vector<std::string> split(std::string_view text, std::string_view separators);

/// Text as editors save it, in UTF-8 or UTF-16 and with any line ends, as UTF-8 with `\n` and no
/// byte-order mark.
std::string plainText(std::string_view bytes);
/// The lines of such a text, empty ones included.
std::vector<std::string> linesOf(std::string_view bytes);

/// Such as `1 launch` or `2 launches`.
std::string counted(uint64_t count, std::string_view noun);

/// Ascending numbers as runs, such as `0-15` and `32`.
std::vector<std::string> runsOf(std::span<const unsigned> numbers);

}  // namespace ocelot
