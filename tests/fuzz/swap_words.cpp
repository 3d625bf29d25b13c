// Most changes to a byte of text end in the lexer. Putting one word in another's place goes deeper.

#include <cstdint>
#include <random>
#include <string>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" [[gnu::weak]] size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t room);

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t room, unsigned seed) {
  constexpr std::string_view kGaps = " \t\n,;:\"{}[]().+";
  std::string text(reinterpret_cast<char*>(data), size);
  std::vector<std::pair<size_t, size_t>> words;
  for (size_t start = 0; (start = text.find_first_not_of(kGaps, start)) != std::string::npos;) {
    const size_t end = std::min(text.find_first_of(kGaps, start), size);
    words.emplace_back(start, end - start);
    start = end;
  }
  std::minstd_rand random(seed);
  if (words.empty() || random() % 3 == 0) return LLVMFuzzerMutate(data, size, room);
  const std::vector<std::string> extremes{
      "0", "-1", "4294967295", "9223372036854775807", "18446744073709551615", "1e308"};
  const auto [from, fromLength] = words[random() % words.size()];
  const auto [to, toLength] = words[random() % words.size()];
  text.replace(
      to, toLength,
      random() % 4 == 0 ? extremes[random() % extremes.size()] : text.substr(from, fromLength));
  return text.copy(reinterpret_cast<char*>(data), room);
}
// NOLINTEND(readability-identifier-naming)
