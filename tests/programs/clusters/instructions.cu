// What the blocks of a cluster can do together: special registers, each other's shared memory,
// their barrier, remote mbarriers, multicasts and launch control.
// nvcc: -arch=compute_90a -code=compute_90a -lcuda
// nvcc: -arch=compute_100a -code=compute_100a -lcuda -DBLACKWELL
#include "api/driver_calls.h"
#include "bulk/mbarrier.h"

__global__ void __cluster_dims__(2, 3, 1) special_registers() {
  EXPECT_EQ(SREG("clusterid.x"), blockIdx.x / 2);
  EXPECT_EQ(SREG("clusterid.y"), blockIdx.y / 3);
  EXPECT_EQ(SREG("clusterid.z"), blockIdx.z);
  EXPECT_EQ(SREG("nclusterid.x") + 10 * SREG("nclusterid.y") + 100 * SREG("nclusterid.z"), 213);
  EXPECT_EQ(SREG("cluster_ctaid.x") + 10 * SREG("cluster_ctaid.y"),
            blockIdx.x % 2 + blockIdx.y % 3 * 10);
  EXPECT_EQ(SREG("cluster_nctaid.x") + 10 * SREG("cluster_nctaid.y"), 32);
  EXPECT_EQ(SREG("cluster_ctarank"), blockIdx.x % 2 + blockIdx.y % 3 * 2);
  EXPECT_EQ(SREG("cluster_nctarank"), 6);
  EXPECT_EQ(PTX_TEST("mov.pred p, %%is_explicit_cluster;", "n"(0)), true);
}

// Values go round the cluster, by cluster addresses and by generic pointers in turn.
__global__ void __cluster_dims__(4, 1, 1) ring() {
  __shared__ unsigned values[2][70];
  __shared__ float tiny;
  const unsigned t = threadIdx.x, rank = SREG("cluster_ctarank"), next = (rank + 1) % 4;
  values[0][t] = mix(blockIdx.x * 70 + t);
  if (t == 0) tiny = 0;
  sync_cluster();
  for (unsigned round = 0; round < 3; ++round) {
    PTX_DO("st.shared::cluster.u32 [%0], %1;", "r"(in_block(next, &values[1][t])),
           "r"(values[0][t] + 1));
    sync_cluster();
    values[0][t] =
        *static_cast<unsigned*>(__cluster_map_shared_rank(&values[1][t], (rank + 2) % 4));
    sync_cluster();
  }
  EXPECT_EQ(values[0][t], mix((blockIdx.x - rank + (rank + 3) % 4) * 70 + t) + 3);

  auto* remote = static_cast<float*>(__cluster_map_shared_rank(&tiny, next));
  EXPECT_EQ(__cluster_query_shared_rank(remote), next);
  EXPECT_EQ(PTX("getctarank.shared::cluster.u32 %0, %1;", "r"(shared_address(&tiny))), rank);
  EXPECT_EQ(PTX_TEST("isspacep.shared::cluster p, %1;", "l"(remote)), true);
  EXPECT_EQ(PTX_TEST("isspacep.shared p, %1;", "l"(remote)), false);
  EXPECT_EQ(PTX_TEST("isspacep.global p, %1;", "l"(remote)), false);
  // Shared memory keeps subnormals, another block's too.
  PTX_DO("red.shared::cluster.add.f32 [%0], 0f00000001;", "r"(in_block(next, &tiny)));
  sync_cluster();
  EXPECT_EQ(__float_as_uint(tiny), 70);
}

// The barrier does not wait for threads that have exited, and work may lie between its two halves.
__global__ void __cluster_dims__(3, 1, 1) split_barrier(unsigned* counts) {
  if (blockIdx.x % 3 == 0 || threadIdx.x >= 48) return;
  unsigned* count = &counts[blockIdx.x / 3];
  for (unsigned round = 1; round <= 4; ++round) {
    atomicAdd(count, 1);
    asm volatile("barrier.cluster.arrive.release;" ::: "memory");
    const unsigned want = 2 * 48 * round;
    asm volatile("barrier.cluster.wait.acquire;" ::: "memory");
    EXPECT_EQ(atomicAdd(count, 0), want);
    sync_cluster();
  }
}

// Each block sends to the next in four ways, which all count on one mbarrier there.
__global__ void __cluster_dims__(3, 1, 1) messages() {
  __shared__ alignas(16) unsigned outbox[8], copied[8], reduced[8], stored[32][4], greatest;
  __shared__ Mbarrier full;
  const unsigned t = threadIdx.x, rank = SREG("cluster_ctarank"), next = (rank + 1) % 3,
                 before = (rank + 2) % 3;
  if (t < 8) outbox[t] = 100 * rank + t, reduced[t] = 1000;
  if (t == 0) greatest = 0, full.init(32);
  sync_for_bulk_copies();
  sync_cluster();
  const unsigned signal = in_block(next, &full);
  PTX_DO("mbarrier.arrive.expect_tx.release.cluster.shared::cluster.b64 _, [%0], %1;", "r"(signal),
         "r"(t == 0 ? 20 + 64 : 20));
  PTX_DO("st.async.weak.shared::cluster." COMPLETE_TX ".v4.u32 [%0], {%1, 1, 2, %2}, [%3];",
         "r"(in_block(next, stored[t])), "r"(rank), "r"(t), "r"(signal));
  PTX_DO("red.async.relaxed.cluster.shared::cluster." COMPLETE_TX ".max.u32 [%0], %1, [%2];",
         "r"(in_block(next, &greatest)), "r"(rank + t * 7 % 32), "r"(signal));
  if (t == 0)
    PTX_DO("cp.async.bulk.shared::cluster.shared::cta." COMPLETE_TX
           " [%0], [%2], 32, [%3];"
           "cp.reduce.async.bulk.shared::cluster.shared::cta." COMPLETE_TX
           ".add.u32 [%1], [%2], 32, [%3];",
           "r"(in_block(next, copied)), "r"(in_block(next, reduced)), "r"(shared_address(outbox)),
           "r"(signal));
  full.wait(0);
  EXPECT_EQ(stored[t][0] + 10 * stored[t][1] + 100 * stored[t][2] + 1000 * stored[t][3],
            before + 210 + 1000 * t);
  EXPECT_EQ(greatest, before + 31);
  EXPECT_EQ(copied[t % 8], 100 * before + t % 8);
  EXPECT_EQ(reduced[t % 8], 1000 + 100 * before + t % 8);
  sync_cluster();
}

// Rank 2 multicasts to ranks 0 and 3. Then rank 1 multicasts to ranks 1 and 3, and signals the even
// block of each pair by clearing a bit of its own mbarrier's address, as CUTLASS does.
__global__ void __cluster_dims__(4, 1, 1)
    multicasts(const __grid_constant__ CUtensorMap map, const unsigned* in) {
  [[maybe_unused]] __shared__ alignas(128) unsigned plain[32], paired[32];
  __shared__ Mbarrier full[2];
  const unsigned t = threadIdx.x, rank = SREG("cluster_ctarank");
  plain[t] = paired[t] = 0;
  if (t < 2) full[t].init(1), full[t].arrive_expecting(rank % (3 - t) == 0 ? 128 : 0);
  sync_for_bulk_copies();
  sync_cluster();
  if (rank == 2 && t == 0)
    PTX_DO("cp.async.bulk.shared::cluster.global." COMPLETE_TX
           ".multicast::cluster [%0], [%1], 128, [%2], 9;",
           "r"(shared_address(plain)), "l"(in), "r"(full[0].address()));
#ifdef BLACKWELL
  if (rank == 1 && t == 0)
    PTX_DO("cp.async.bulk.tensor.1d.shared::cluster.global." COMPLETE_TX
           ".multicast::cluster.cta_group::2 [%0], [%1, {32}], [%2], 10;",
           "r"(shared_address(paired)), "l"(&map), "r"(full[1].address() & 0xFEFFFFFF));
  full[1].wait(0);
  sync_cluster();
  EXPECT_EQ(paired[t], rank % 2 == 1 ? in[32 + t] : 0);
#endif
  full[0].wait(0);
  sync_cluster();
  EXPECT_EQ(plain[t], rank % 3 == 0 ? in[t] : 0);
}

void test_multicasts() {
  std::vector<unsigned> words(64);
  for (unsigned i = 0; i < words.size(); ++i) words[i] = mix(i);
  const Buffer<unsigned> in(words);
  CUtensorMap map;
  const cuuint64_t size = 64;
  const cuuint32_t box = 32, step = 1;
  DRIVER(cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_UINT32, 1, in, &size, &size, &box,
                                &step, {}, {}, {}, {}));
  multicasts<<<8, 32>>>(map, in);
  CU(cudaDeviceSynchronize());
}

#ifdef BLACKWELL
__global__ void released_stores(unsigned* out) {
  PTX_DO("st.async.release.gpu.global.u32 [%0], 5; red.async.release.gpu.global.add.u32 [%0+4], 2;",
         "l"(out));
}

// A cluster takes over the work of others that have not started. Each block's must be done once.
__global__ void __cluster_dims__(2, 1, 1) steal(unsigned* visits, unsigned* stolen) {
  __shared__ alignas(16) unsigned response[4];
  __shared__ Mbarrier full;
  const unsigned rank = SREG("cluster_ctarank");
  full.init(1);
  uint3 block = blockIdx;
  for (unsigned round = 0;; ++round) {
    full.arrive_expecting(sizeof response);
    asm volatile("fence.proxy.async::generic.release.sync_restrict::shared::cta.cluster;" ::
                     : "memory");
    sync_cluster();
    asm volatile("fence.proxy.async::generic.acquire.sync_restrict::shared::cluster.cluster;" ::
                     : "memory");
    if (rank == 0)
      PTX_DO("clusterlaunchcontrol.try_cancel.async.shared::cta." COMPLETE_TX
             ".multicast::cluster::all.b128 [%0], [%1];",
             "r"(shared_address(response)), "r"(full.address()));
    atomicAdd(&visits[block.x + gridDim.x * (block.y + gridDim.y * block.z)], 1);
    full.wait(round % 2);
#define QUERY(text) \
  ".reg .b128 r; ld.shared.b128 r, [%1]; clusterlaunchcontrol.query_cancel." text ", r;"
    const unsigned address = shared_address(response);
    if (PTX_TEST(QUERY("is_canceled.pred.b128 p"), "r"(address)) == 0) break;
    block = {PTX(QUERY("get_first_ctaid.v4.b32.b128 {%0, _, _, _}"), "r"(address)) + rank,
             PTX(QUERY("get_first_ctaid::y.b32.b128 %0"), "r"(address)),
             PTX(QUERY("get_first_ctaid::z.b32.b128 %0"), "r"(address))};
    atomicAdd(stolen, 1);
  }
  sync_cluster();
}

void test_launch_control() {
  const dim3 grid(60, 50, 3);  // More than any GPU holds at once
  const Buffer<unsigned> visits(grid.x * grid.y * grid.z), stolen(1);
  steal<<<grid, 1>>>(visits, stolen);
  CHECK_EQ(visits.read(), std::vector<unsigned>(visits.size, 1));
  CHECK(stolen.read()[0] > 0);
}
#endif

int main() {
  special_registers<<<dim3(6, 3, 2), 33>>>();
  ring<<<12, 70>>>();
  const Buffer<unsigned> counts(2);
  split_barrier<<<6, 100>>>(counts);
  messages<<<6, 32>>>();
  test_multicasts();
#ifdef BLACKWELL
  const Buffer<unsigned> released(2);
  released_stores<<<1, 1>>>(released);
  CHECK_EQ(released.read(), (std::vector<unsigned>{5, 2}));
  test_launch_control();
#endif
  return report();
}
