#pragma once

#include <map>

#include "ocelot/analysis/intervals.h"
#include "ocelot/kernel/kernel.h"

namespace ocelot::analysis {

/// The integer registers whose values are known, at some point of an execution.
class KnownConstants {
 public:
  /// Starts with the registers that never have another value. The kernel must outlive this.
  explicit KnownConstants(const kernel::Kernel& kernel);

  Interval read(const kernel::Value& value) const;
  void execute(const kernel::Operation& operation);
  /// Executes the operation, and makes it a copy of its result if that is known.
  void fold(kernel::Operation& operation);
  void forget(std::span<const kernel::Register> registers);
  /// Keeps what holds on the other path too.
  void meet(const KnownConstants& other);

 private:
  std::optional<Interval> resultOf(const kernel::Operation& operation) const;

  const kernel::Kernel* kernel_;
  std::map<kernel::Register, Interval> values_;
};

}  // namespace ocelot::analysis
