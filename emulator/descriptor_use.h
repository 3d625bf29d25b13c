#pragma once

// What an instruction does through a descriptor: a texture or surface object, a tensor map, or the
// instruction descriptor of `tcgen05.mma`. A probe cannot tell that from the operands, so the
// instruction's handler records it for the probes that follow on the same worker:
//
//     probe before     DescriptorUse::ofThisWorker().start()
//     tex              if (auto* use = DescriptorUse::wantedBy(issue)) use->add(texel, bytes)
//     probe after      DescriptorUse::ofThisWorker().finish().ranges

#include <vector>

#include "emulator/issue.h"

namespace ocelot::emulator {

class DescriptorUse {
 public:
  struct Range {
    uint64_t start;
    uint64_t bytes;

    auto operator<=>(const Range&) const = default;
  };

  static DescriptorUse& ofThisWorker();
  /// Null unless a probe has asked for a record of this instruction.
  static DescriptorUse* wantedBy(const Issue& issue) {
    return issue.launch->toolHost != nullptr && ofThisWorker().isRecording_ ? &ofThisWorker()
                                                                            : nullptr;
  }

  void start();
  void add(const void* address, uint64_t bytes) {
    const auto start = reinterpret_cast<uintptr_t>(address);
    // Neighbouring lanes often continue a range, which leaves fewer to sort.
    if (!ranges.empty() && start - ranges.back().start <= ranges.back().bytes) {
      ranges.back().bytes = std::max(ranges.back().bytes, start + bytes - ranges.back().start);
    } else if (bytes != 0) {
      ranges.push_back({start, bytes});
    }
  }
  /// Sorts the ranges, and merges those that touch. Further calls change nothing.
  const DescriptorUse& finish();

  std::vector<Range> ranges;  ///< Of global memory
  uint64_t tensorCoreOperations = 0;

 private:
  bool isRecording_ = false;
};

}  // namespace ocelot::emulator
