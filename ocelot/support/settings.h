#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ocelot/support/name_pattern.h"

namespace ocelot {

enum class Backend : uint8_t { Cpu, Jit, Emulator, Gpu };
enum class CpuFeatures : uint8_t { Native, Avx512, Avx2, Baseline };

std::string_view nameOf(Backend backend);
std::optional<Backend> backendNamed(std::string_view name);

inline constexpr unsigned kDefaultComputeCapability = 80;
inline constexpr unsigned kMaxDevices = 16;

/// The launches to profile, check, debug or compare. Those of matching kernels count from 0.
struct LaunchFilter {
  NamePattern kernel{};
  uint64_t first = 0;
  uint64_t count = ~uint64_t{0};
};

struct LineRange {
  std::string file{};  ///< The last parts of a path, or empty for any
  uint32_t first = 0;
  uint32_t last = 0;

  /// Reads `[FILE:]FIRST[-LAST]`.
  static std::optional<LineRange> parse(std::string_view text);
  bool contains(std::string_view path, uint32_t line) const;
};

/// Where in a selected launch tools run.
struct SiteFilter {
  std::optional<LineRange> lines{};
  NamePattern instructions{};
  uint32_t blockStride = 1;
};

struct ProfileSettings {
  std::string output{};  ///< Empty unless the program is being profiled
  std::string run{};     ///< The same in all processes of one run
  std::vector<std::string> tools{};
  SiteFilter sites{};
  uint64_t streamSize = 0;  ///< In bytes
  uint64_t blockRows = 1;
  bool tracesHost = true;
};

struct CheckSettings {
  std::string channel{};  ///< The file that takes the findings; empty unless checking
  bool reportsSameValueRaces = false;
  bool isDebugging = false;
  std::string debugScript{};
};

struct SwitchRule {
  NamePattern kernel;
  Backend backend;
};

/// A zero stands for the default.
struct Settings {
  Backend backend = Backend::Cpu;
  unsigned threads = 0;
  unsigned devices = 1;
  unsigned computeCapability = 0;  ///< 86 for 8.6
  CpuFeatures cpuFeatures = CpuFeatures::Native;
  unsigned lanes = 0;
  std::string cacheFolder{};  ///< Absolute, or empty for no cache
  uint64_t cacheSize = 0;     ///< In bytes
  bool writesPerfMap = false;
  std::optional<uint64_t> scheduleSeed{};

  std::string cudaDriver{};
  bool allowsSwitching = false;
  std::vector<SwitchRule> switchRules{};
  std::optional<Backend> comparedWith{};
  double tolerance = 0;

  LaunchFilter launches{};
  ProfileSettings profile{};
  CheckSettings check{};

  /// What an MPI launcher says: this process's rank, and how many ranks share the host.
  std::optional<unsigned> rank{};
  unsigned ranksOnHost = 1;

  bool isExamining() const { return !check.channel.empty() || check.isDebugging; }

  /// The one place where these are read. Throws InputError.
  static Settings fromEnvironment();
};

}  // namespace ocelot
