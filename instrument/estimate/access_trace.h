#pragma once

// The accesses to global memory of a sample of a launch's warps, for the cache model.
//
// The sample is the thread blocks of the first few waves, where a wave is as many as the GPU holds
// at once. Its warps share a fixed budget equally, so of a long kernel only the start is traced.
// Each warp has a list of its own, so the trace does not depend on how the CPU schedules them.

#include <span>
#include <vector>

#include "emulator/descriptor_use.h"
#include "instrument/include/ocelot/tool/descriptors.h"
#include "ocelot/kernel/geometry.h"

namespace ocelot::instrument {

class AccessTrace {
 public:
  /// One warp's request.
  struct Request {
    uint32_t site;
    tool::Class kind;
    LaneMask lanes;
    const uint64_t* addresses;  ///< For each lane
  };

  /// The part of a request that lies in one cache line.
  struct LineAccess {
    uint64_t line;
    uint32_t site;
    uint8_t sectors;  ///< A bit for each
    uint8_t kind;     ///< A `tool::Class`
    uint8_t passes;   ///< The most lanes that have one address
    bool endsRequest;
  };

  /// Only every `blockStride`th thread block has probes. `blocksPerWave` must not be 0.
  AccessTrace(uint64_t blocks, uint32_t blockStride, unsigned warpsPerBlock,
              uint64_t blocksPerWave);

  bool wants(uint64_t block, unsigned warp) const;
  /// Workers may add to different warps at once.
  void add(uint64_t block, unsigned warp, const Request& request);
  /// Adds one request for sorted ranges that do not overlap.
  void add(uint64_t block, unsigned warp, uint32_t site, tool::Class kind,
           std::span<const emulator::DescriptorUse::Range> ranges);

  uint64_t sampledBlocks() const { return warps_.size() / warpsPerBlock_; }
  unsigned warpsPerBlock() const { return warpsPerBlock_; }
  /// The lists of the sampled thread blocks' warps, in order.
  const std::vector<std::vector<LineAccess>>& warps() const { return warps_; }
  /// Whether some warp has used up its budget.
  bool isCutShort() const;

 private:
  uint64_t indexOf(uint64_t block, unsigned warp) const {
    return block / blockStride_ * warpsPerBlock_ + warp;
  }

  uint32_t blockStride_;
  unsigned warpsPerBlock_;
  std::vector<std::vector<LineAccess>> warps_;
  size_t budgetPerWarp_;
};

}  // namespace ocelot::instrument
