#pragma once

// Replays a launch's trace through a model of a GPU's caches.
//
// The thread blocks of a wave are dealt out to the multiprocessors, and their warps take turns, one
// request each. Each multiprocessor has an L1, which stores pass through, and atomics and tensor
// copies go past. All share the L2, which writes back. Both have lines of four sectors, are fully
// associative, and start empty, so the outcome does not depend on where the program's allocations
// lie.
//
// If two warps of a thread block each load the same 128 bytes, that is 8 sectors in L1 with 4 hits,
// and 4 sectors in L2, all of which are read from DRAM.

#include "instrument/estimate/access_trace.h"

namespace ocelot::instrument {

/// The traffic of one site's requests. All but the first two and the last two count sectors.
struct Traffic {
  double requests = 0;
  double lines = 0;
  double l1Sectors = 0;  ///< Of loads only
  double l1Hits = 0;
  double l2Sectors = 0;
  double l2Hits = 0;
  double dramReads = 0;
  double dramWrites = 0;
  double atomicPasses = 0;  ///< Updates that L2 makes one after the other, in the busiest line
  double latency = 0;       ///< In cycles, summed over the requests

  void add(const Traffic& other, double weight);
};

struct CacheGeometry {
  unsigned multiprocessors;
  uint64_t blocksPerWave;
  uint64_t blocks;  ///< Of the whole launch
  double l1Bytes;
  double l2Bytes;
};

/// Returns each site's traffic in the trace. Waves that were not sampled count as the sampled ones
/// after the first.
std::vector<Traffic> replay(const AccessTrace& trace, const CacheGeometry& geometry, size_t sites);

}  // namespace ocelot::instrument
