#pragma once

// Finds the registers whose values a launch can look up before the kernel runs: those whose only
// writer loads them from a fixed place among the kernel's parameters or the program's variables.
//
//     %rd0 = <special>.u64 DataBase
//     %rd1 = add.u64 %rd0, 32
//     %rd2 = ld.u64 global [%rd1+8]         8 bytes at DataBase + 40

#include "ocelot/kernel/kernel.h"

namespace ocelot::analysis {

struct FixedPlace {
  kernel::Input base;  ///< ParameterBase or DataBase
  uint32_t offset;
  uint32_t size;

  auto operator<=>(const FixedPlace&) const = default;
};

/// The kernel must not change while it is in use.
class FixedLoads {
 public:
  explicit FixedLoads(const kernel::Kernel& kernel);

  std::optional<FixedPlace> placeOf(const kernel::Value& value) const;
  std::span<const kernel::Operation* const> writersOf(kernel::Register reg) const {
    return writers_[reg];
  }
  /// Null for a constant, and for a register with several writers.
  const kernel::Operation* onlyWriterOf(const kernel::Value& value) const;

 private:
  uint32_t parameterSize_;
  std::vector<std::vector<const kernel::Operation*>> writers_;
};

}  // namespace ocelot::analysis
