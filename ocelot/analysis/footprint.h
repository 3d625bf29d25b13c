#pragma once

// Bounds the global memory that some thread blocks of a launch can touch.
//
// A kernel's summary is the part of it that computes addresses and branch conditions. At a launch,
// the summary is executed on intervals (interval_program.h), with the launch's real parameters.
// Whatever comes from memory may be any value. For `if (i < n) y[i] = x[i]` on floats, with
// n = 1000 and thread blocks 2 and 3 of 256 threads:
//
//     i = blockIdx.x * blockDim.x + threadIdx.x        512 to 1023
//     i < n                                            may hold; i is then 512 to 999
//     x[i]                                             reads from x + 2048 up to x + 4000
//     y[i]                                             writes from y + 2048 up to y + 4000
//
// Needs: a kernel that has been through all passes.
// Guarantees: every access of those thread blocks to global memory lies in one of the ranges.

#include "ocelot/analysis/interval_program.h"

namespace ocelot::analysis {

struct AccessedRange {
  uint64_t start = 0;
  uint64_t end = 0;
  bool isWritten = false;
};

/// Sorts the ranges, and joins those that touch.
void mergeRanges(std::vector<AccessedRange>& ranges);
/// The size of the written ranges, leaving out those that overlap one that is read.
uint64_t bytesOnlyWritten(std::span<const AccessedRange> ranges);

struct LaunchFacts {
  Dim3 grid;
  Dim3 block;
  const std::byte* parameters = nullptr;
  const std::byte* data = nullptr;
  const std::byte* managedData = nullptr;
};

class FootprintSummary {
 public:
  /// The kernel must outlive the summary.
  FootprintSummary(const kernel::Kernel& kernel, const Loops& loops);

  /// A range for each access that the thread blocks with linear indices from `first` up to `end`
  /// may make. Empty if that takes too long to find, as for a loop with an unknown number of
  /// iterations. It is also empty if the kernel has effects that ranges do not describe: it prints,
  /// allocates, reads textures or the clock, or could signal to a thread outside its grid.
  std::optional<std::vector<AccessedRange>> rangesOf(const LaunchFacts& launch, uint64_t first,
                                                     uint64_t end) const;

 private:
  const kernel::Kernel& kernel_;
  std::optional<IntervalProgram> program_;  ///< Empty if the kernel has no summary
};

}  // namespace ocelot::analysis
