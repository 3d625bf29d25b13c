// Coalescing in global memory, bank conflicts in shared memory, contention of atomics, and the use
// of local and constant memory. `cp.async` counts as a global load and a shared store.

#include <ocelot/tool.h>

using namespace ocelot::tool;

OCELOT_SITE_TABLE(global_load_requests);
OCELOT_SITE_TABLE(global_load_sectors);
OCELOT_COUNTER(global_load_bytes);
OCELOT_SITE_TABLE(global_store_requests);
OCELOT_SITE_TABLE(global_store_sectors);
OCELOT_COUNTER(global_store_bytes);
OCELOT_SITE_TABLE(global_atomic_requests);
OCELOT_SITE_TABLE(global_atomic_sectors);
OCELOT_SITE_TABLE(atomic_conflicts);
OCELOT_COUNTER(bytes);
OCELOT_COUNTER(global_sectors);
OCELOT_SITE_TABLE(global_ideal_sectors);
OCELOT_RATIO(sector_efficiency, global_ideal_sectors, global_sectors);
OCELOT_COUNTER(global_half_warps);
OCELOT_COUNTER(global_transactions);
OCELOT_RATIO(memory_efficiency, global_half_warps, global_transactions);
OCELOT_SITE_TABLE(shared_requests);
OCELOT_SITE_TABLE(shared_bank_conflicts);
OCELOT_SITE_TABLE(local_bytes);
OCELOT_SITE_TABLE(constant_requests);
OCELOT_SITE_TABLE(constant_replays);
OCELOT_SITE_TABLE(texture_requests);
OCELOT_SITE_TABLE(texture_sectors);
OCELOT_COUNTER(unmeasured_requests);

namespace {

__device__ __forceinline__ void countSectors(const warp::Footprint& touched) {
  global_sectors.addOnce(touched.sectors);
  global_ideal_sectors.addOnce((touched.bytes + 31) / 32);
}

__device__ __forceinline__ void countGlobalRequest(Site site, u64 address) {
  const warp::Footprint touched = warp::footprint(address, site.bytes());
  if (site.isWrite()) {
    global_store_requests.addOnce();
    global_store_sectors.addOnce(touched.sectors);
    global_store_bytes.add(site.bytes());
  } else {
    global_load_requests.addOnce();
    global_load_sectors.addOnce(touched.sectors);
    global_load_bytes.add(site.bytes());
  }
  bytes.add(site.bytes());
  countSectors(touched);
  global_half_warps.addOnce(touched.halfWarps);
  global_transactions.addOnce(touched.segments);
}

__device__ __forceinline__ void countSharedRequest(u64 address, u32 size, bool mayBroadcast) {
  shared_requests.addOnce();
  shared_bank_conflicts.addOnce(warp::bankConflicts(address, size, mayBroadcast));
}

/// One thread's copy is one request. Of the active lanes, all add their `size` and `sectors`.
__device__ __forceinline__ void countBulkCopy(bool isWrite, u64 size, u64 sectors) {
  if (isWrite) {
    global_store_requests.add();
    global_store_sectors.add(sectors);
    global_store_bytes.add(size);
  } else {
    global_load_requests.add();
    global_load_sectors.add(sectors);
    global_load_bytes.add(size);
  }
  bytes.add(size);
  global_sectors.add(sectors);
  global_ideal_sectors.add((size + 31) / 32);
}

/// The lanes beyond the first at each address.
__device__ __forceinline__ void countContention(Site site) {
  atomic_conflicts.addOnce(warp::activeCount() -
                           warp::footprint(site.address(), site.bytes()).bytes / site.bytes());
}

}  // namespace

OCELOT_PROBE(global, before(Class::Load | Class::Store).in(Space::Global)) {
  countGlobalRequest(site, site.address());
}

OCELOT_PROBE(shared, before(Class::Load | Class::Store).in(Space::Shared)) {
  if (const u32 size = site.mergedBytes(); size != 0)
    countSharedRequest(size == site.bytes() ? site.address() : site.address() & -u64{size}, size,
                       !site.isWrite());
}

OCELOT_PROBE(global_atomic, before(Class::Atomic).in(Space::Global)) {
  const warp::Footprint touched = warp::footprint(site.address(), site.bytes());
  global_atomic_requests.addOnce();
  global_atomic_sectors.addOnce(touched.sectors);
  countSectors(touched);
  countContention(site);
}

OCELOT_PROBE(shared_atomic, before(Class::Atomic).in(Space::Shared)) {
  countSharedRequest(site.address(), site.bytes(), false);
  countContention(site);
}

OCELOT_PROBE(global_matrix, before(Class::Matrix).in(Space::Global)) {
#pragma unroll 1
  for (u32 index = 0; index < site.requestCount(); ++index)
    if (const LaneAccess access = site.request(index); access.isMade)
      countGlobalRequest(site, access.address);
}

OCELOT_PROBE(shared_matrix, before(Class::Matrix).in(Space::Shared)) {
#pragma unroll 1
  for (u32 index = 0; index < site.requestCount(); ++index)
    if (const LaneAccess access = site.request(index); access.isMade)
      countSharedRequest(access.address, site.bytes(), false);
}

OCELOT_PROBE(local, before(Class::Access).in(Space::Local)) { local_bytes.add(site.bytes()); }

// The constant cache serves one address at a time.
OCELOT_PROBE(constant, before(Class::Load).in(Space::Constant)) {
  constant_requests.addOnce();
  constant_replays.addOnce(warp::footprint(site.address(), site.bytes()).bytes / site.bytes() - 1);
}

OCELOT_PROBE(bulk, before(Class::Copy).in(Space::Global)) {
  if (site.bytes() != 0 || site.usesDescriptor()) return;
  const u64 size = site.operand(0).bits;
  countBulkCopy(site.isWrite(), size, (site.address() % 32 + size + 31) / 32);
}

OCELOT_PROBE(watch, before(Class::Texture | Class::Copy)) {
  if (site.usesDescriptor() && detail::askHost<HostRequest::WatchDescriptor>() == 0)
    unmeasured_requests.addOnce();
}

OCELOT_PROBE(described, after(Class::Texture | Class::Copy)) {
  if (!site.usesDescriptor()) return;
  const u64 sectors = detail::askHost<HostRequest::DescribedSectors>();
  if (sectors == 0) return;
  if (site.is(Class::Texture)) {
    texture_requests.addOnce();
    texture_sectors.addOnce(sectors);
  } else {
    const u64 share = warp::isLeader() ? 1 : 0;
    countBulkCopy(site.isWrite(), share * detail::askHost<HostRequest::DescribedBytes>(),
                  share * sectors);
  }
}

OCELOT_PROBE(unmeasured, before(Class::Matrix).in(Space::Shared)) {
  if (site.bytes() == 0) unmeasured_requests.addOnce();
}
