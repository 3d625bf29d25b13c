#pragma once

#include "emulator/debug/threads.h"
#include "ocelot/support/settings.h"

namespace ocelot::emulator::debug {

/// Reads `X[,Y[,Z]]`, with or without parentheses. Throws InputError.
Dim3 parsePoint(std::string_view text);

struct Breakpoint {
  /// Reads the arguments of `break`. Throws InputError.
  static Breakpoint parse(const std::string& text);

  /// The lanes of the current block that it applies to.
  LaneMask lanesOf(const Issue& issue) const;

  std::string text{};
  // It has one of these three.
  std::string kernel{};
  std::optional<LineRange> line{};
  uint32_t ptxLine = 0;

  std::optional<Dim3> block{};
  std::optional<Dim3> thread{};
  uint64_t hits = 0;
};

struct Watchpoint {
  std::string text;
  uint64_t address = 0;
  uint64_t size = 0;
  /// For shared and local memory, the numbers of the launch and the block that it belongs to.
  std::optional<std::pair<uint64_t, uint64_t>> owner;
  uint64_t hits = 0;
};

/// Both kinds share one sequence of numbers, and last from launch to launch.
struct StopPoints {
  std::map<unsigned, Breakpoint> breakpoints;
  std::map<unsigned, Watchpoint> watchpoints;
  unsigned lastNumber = 0;
};

/// Finds where in one launch each breakpoint applies.
class BreakpointSites {
 public:
  struct Hit {
    unsigned number = 0;
    unsigned lane = 0;
  };

  explicit BreakpointSites(Threads& threads) : threads_(threads) {}

  /// Comes before `threads` hears of the instruction that is about to start.
  std::optional<Hit> check(std::map<unsigned, Breakpoint>& breakpoints, const Issue& issue);
  /// Whether the kernel has code there.
  bool hasSiteFor(unsigned number, const Breakpoint& breakpoint);

 private:
  enum class Match : uint8_t { None, Start, Rest };

  std::vector<Match>& matchesOf(unsigned number, const Breakpoint& breakpoint);
  bool covers(const Breakpoint& breakpoint, uint32_t origin) const;

  Threads& threads_;
  std::map<unsigned, std::vector<Match>> matches_;  ///< By origin
};

}  // namespace ocelot::emulator::debug
