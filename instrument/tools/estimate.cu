// Gathers what the estimate of a GPU's time needs beyond the `instructions` and `memory` tools.
// instrument/estimate/ fills in the results that no probe here updates.

#include <ocelot/tool.h>

using namespace ocelot::tool;

OCELOT_SITE_TABLE(estimated_time_ns);
OCELOT_COUNTER(estimated_dram_ns);
OCELOT_COUNTER(estimated_l2_ns);
OCELOT_COUNTER(estimated_shared_ns);
OCELOT_COUNTER(estimated_arithmetic_ns);
OCELOT_COUNTER(estimated_tensor_ns);
OCELOT_COUNTER(estimated_latency_ns);
OCELOT_COUNTER(estimated_launch_ns);
OCELOT_COUNTER(l1_sectors);
OCELOT_COUNTER(l1_hits);
OCELOT_RATIO(l1_hit_rate, l1_hits, l1_sectors);
OCELOT_COUNTER(l2_sectors);
OCELOT_COUNTER(l2_hits);
OCELOT_RATIO(l2_hit_rate, l2_hits, l2_sectors);
OCELOT_COUNTER(dram_read_bytes);
OCELOT_COUNTER(dram_write_bytes);
OCELOT_COUNTER(wide_shared_wavefronts);
OCELOT_BLOCK_TABLE(block_instructions);
OCELOT_THREAD_STATE(is_traced);

OCELOT_PROBE(start, kernelEntry()) {
  is_traced.set(detail::askHost(u32(HostRequest::TraceBudget), 0));
}

OCELOT_PROBE(work, basicBlockEntry()) {
  block_instructions.addOnce(site.instructionsInBasicBlock());
}

OCELOT_PROBE(trace, before(Class::Access | Class::Matrix).in(Space::Global)) {
  const Class plain = site.isWrite() ? Class::Store : Class::Load;
  const u64 request = u32(HostRequest::Trace) |
                      u32(site.is(Class::Atomic) ? Class::Atomic : plain) << 8 |
                      site.bytes() << 16 | u64{site.id()} << 32;
#pragma unroll 1
  for (u32 index = 0; index < site.requestCount(); ++index)
    if (const LaneAccess access = site.request(index); access.isMade && is_traced.get() != 0)
      is_traced.set(detail::askHost(request, access.address));
}

// The `memory` tool has asked to watch these. Tensor loads go past L1.
OCELOT_PROBE(trace_described, after(Class::Texture | Class::Copy)) {
  if (!site.usesDescriptor() || is_traced.get() == 0) return;
  const Class load = site.is(Class::Copy) ? Class::Copy : Class::Load;
  is_traced.set(detail::askHost(u32(HostRequest::TraceDescribed) |
                                    u32(site.isWrite() ? Class::Store : load) << 8 |
                                    u64{site.id()} << 32,
                                0));
}

// A wide access needs a wavefront for each 128 distinct bytes, and for each 8 that a lane receives.
OCELOT_PROBE(wide, before(Class::Load | Class::Store).in(Space::Shared)) {
  const u32 size = site.mergedBytes();
  if (size <= 4) return;
  const u32 distinct = warp::footprint(site.address() & -u64{size}, size).bytes;
  wide_shared_wavefronts.addOnce(max((distinct + 127) / 128, size / 8) - 1);
}
