#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "ocelot/kernel/geometry.h"
#include "ocelot/records/json.h"

namespace ocelot::records {

/// A call on the way to a launch, a copy, an allocation or a release.
struct Frame {
  uint64_t address = 0;  ///< Within `module`, once that is known
  std::string module{};
  std::string function{};
  std::string file{};
  uint32_t line = 0;
};

/// The innermost call comes first.
using CallStack = std::vector<Frame>;

/// One thread at one instruction.
struct ThreadPlace {
  std::string file{};  ///< Empty if the PTX has no line information
  uint32_t line = 0;
  uint32_t ptxLine = 0;
  Dim3 block{};
  Dim3 thread{};
};

/// An address, and the allocation or variable that it is in or near.
struct MemoryPlace {
  uint64_t address = 0;
  std::string object{};  ///< Empty if there is none
  int64_t offset = 0;
  uint64_t size = 0;
};

/// A bug that `ocelot check` has found.
struct Finding {
  enum class Kind : uint8_t {
    OutOfBounds,
    UseAfterFree,
    Misaligned,
    Uninitialized,
    Race,
    Barrier,
    Leak
  };

  Kind kind = Kind::OutOfBounds;
  std::string message{};
  bool isError = true;
  /// Findings with the same key are repeats of each other.
  std::string key{};
  uint64_t count = 1;
  std::string symbol{};  ///< Of the kernel; empty for a finding on the host
  std::optional<ThreadPlace> place{};
  /// The second party: the earlier access of a race, or the use of an uninitialized value.
  std::optional<ThreadPlace> other{};
  std::string otherRole{};
  std::optional<MemoryPlace> memory{};
  CallStack calledAt{};
  CallStack allocatedAt{};
  CallStack freedAt{};

  /// The host's call, or for a leak the allocation.
  const CallStack& blamedStack() const { return calledAt.empty() ? allocatedAt : calledAt; }
  /// The line to blame: the kernel's, or else that of the host's call. The file may be empty.
  std::pair<std::string, uint32_t> sourceLine() const;
};

struct FindingKindFacts {
  std::string_view name;
  std::string_view description;
};

/// In the order of Finding::Kind.
inline constexpr std::array<FindingKindFacts, 7> kFindingKinds{{
    {"out-of-bounds", "An access outside every allocation and variable"},
    {"use-after-free", "A use of memory that has been freed"},
    {"misaligned", "An access whose address is no multiple of its size"},
    {"uninitialized", "A use of memory that nothing wrote"},
    {"race", "Conflicting accesses that nothing orders"},
    {"barrier", "A barrier or warp collective that its threads do not reach together"},
    {"leak", "An allocation that is alive at exit"},
}};

inline std::string_view nameOf(Finding::Kind kind) { return kFindingKinds.at(size_t(kind)).name; }
std::optional<Finding::Kind> findingKindNamed(std::string_view name);

Json toJson(const Finding& finding);
/// Throws a JSON exception or InputError if the record is no finding.
Finding findingFrom(const Json& record);

/// For people to read: several lines, the last without its end.
std::string describe(const Finding& finding);
/// Such as `scan.cu:12 in scan`.
std::string briefPlaceOf(const Finding& finding);

}  // namespace ocelot::records
