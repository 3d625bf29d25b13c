#pragma once

#include "cli/report/totals.h"

namespace ocelot::cli {

/// Something worth fixing, in plain words.
struct Finding {
  std::string topic;
  std::string text;
  std::string advice;
  /// Roughly the part of the run that it wastes. The checker's errors are above 1.
  double weight = 0;
  const KernelTotals* kernel = nullptr;
  std::string place{};
};

/// The few that matter most, worst first.
std::vector<Finding> rankedFindings(const RunTotals& run);

/// The busiest process's load over the mean.
struct Imbalance {
  const ProcessTotals* busiest = nullptr;
  double factor = 1;
  std::string_view measure;  ///< Instructions, which are exact, if they were counted

  std::string describe() const;
};

/// Empty unless several processes of one run launched kernels, or were ranks.
std::optional<Imbalance> imbalanceOf(const RunTotals& run);

}  // namespace ocelot::cli
