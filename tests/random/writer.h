#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <random>
#include <utility>

#include "ocelot/kernel/geometry.h"

namespace ocelot::test {

/// The text of a random kernel so far, and its random number generator.
///
/// Statements read and write a few registers of each kind: `%r` (32 bits), `%d` (64), `%h` (16),
/// `%f` and `%g` (floats) and `%p`. `%thread` and `%global` number the thread and never change.
class Writer {
 public:
  static constexpr unsigned kWords = 8;
  static constexpr unsigned kOthers = 3;

  explicit Writer(uint64_t seed) : generator_(seed) {}

  /// Zero if the limit is.
  unsigned below(size_t limit) { return unsigned(generator_() % std::max<size_t>(limit, 1)); }
  bool oneIn(unsigned chances) { return below(chances) == 0; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  /// Adds a line in which each `R`, `D`, `H`, `F`, `G` or `P` becomes a random register of that
  /// kind, each `K` a constant, each `S` a shift distance, and each `(a|b)` one of its choices.
  template <class... Arguments>
  void line(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
    text += expand(fmt::format(pattern, std::forward<Arguments>(arguments)...)) + "\n";
  }

  /// Makes the random choices of `line`, for a statement that is then used several times.
  std::string expand(std::string_view pattern);

  std::string newLabel() { return fmt::format("l{}", labels_++); }
  /// A new 32-bit register, or with `q` a predicate, that random statements leave alone.
  std::string newRegister(char kind = 'x') { return fmt::format("%{}{}", kind, reserved_++); }

  /// Reserves `bytes` of output for each thread, and returns where they start.
  size_t reserveOutput(size_t bytes) {
    return std::exchange(outputSize, outputSize + (bytes * threads() + 63) / 64 * 64);
  }
  size_t threads() const { return grid.volume() * block.volume(); }

  std::string text;
  Dim3 grid;
  Dim3 block;
  size_t outputSize = 0;

 private:
  std::mt19937_64 generator_;
  unsigned labels_ = 0;
  unsigned reserved_ = 0;
};

/// One statement that does not branch or synchronise.
void writeSimpleStatement(Writer& writer);

/// Accesses that compiled code merges or keeps in the order of memory, an atomic, or a use of a
/// texture or a surface.
void writeMemoryStatement(Writer& writer);

/// The sums of a register tile, each with several terms.
void writeRegisterTile(Writer& writer);

/// Stores a register of `bytes` bytes in a part of the output that only this statement writes.
void writeOutput(Writer& writer, std::string_view value, unsigned bytes);

}  // namespace ocelot::test
