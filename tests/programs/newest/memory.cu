// The copies, barriers and fences of PTX 9.1 to 9.5, and CUB's scan, which uses some of them.
// nvcc-newest: -gencode arch=compute_120,code=compute_120
// ocelot: --ptxas none
#include <cub/device/device_scan.cuh>
#include <numeric>

#include "bulk/mbarrier.h"

__device__ const unsigned kAnswer = 42;

// Copies 64 bytes, of which only those from `left` to `64 - right` need exist.
__global__ void copy_ignoring_ends(const unsigned char* source, unsigned left, unsigned right) {
  __shared__ alignas(16) unsigned char tile[64];
  __shared__ Mbarrier full;
  PTX_DO("mbarrier.init.layout::v1.shared.b64 [%0], 1;", "r"(full.address()));
  sync_for_bulk_copies();
  full.arrive_expecting(sizeof tile);
  PTX_DO("cp.async.bulk.weak.shared::cta.global." COMPLETE_TX
         ".ignore_oob [%0], [%1], 64, %2, %3, [%4];",
         "r"(shared_address(tile)), "l"(source), "r"(left), "r"(right), "r"(full.address()));
  while (!PTX_TEST("mbarrier.try_wait.parity.phase_type::primary.shared.b64 p, [%1], 0;",
                   "r"(full.address())))
    continue;
  EXPECT_EQ(PTX_TEST("mbarrier.test_wait.parity.phase_type::conditional.shared.b64 p, [%1], 1;",
                     "r"(full.address())),
            0);
  for (unsigned i = left; i < 64 - right; ++i) EXPECT_EQ(tile[i], source[i]);
}

__global__ void add_subnormals_in_bulk(unsigned* sums) {
  __shared__ alignas(16) unsigned terms[4];
  for (unsigned i = 0; i < 4; ++i) terms[i] = i, sums[i] = 1;
  sync_for_bulk_copies();
  PTX_DO(
      "cp.reduce.async.bulk.relaxed.gpu.global.shared::cta.bulk_group.add.noftz.f32 [%0], [%1], 16;"
      "cp.async.bulk.commit_group; cp.async.bulk.wait_group.sync_restrict::proxy::async 0;",
      "l"(sums), "r"(shared_address(terms)));
  finish_bulk_stores();
  for (unsigned i = 0; i < 4; ++i) EXPECT_EQ(sums[i], i + 1);
}

__global__ void __cluster_dims__(2) exchange_128_bits() {
  __shared__ alignas(16) unsigned long long received[2];
  __shared__ Mbarrier full;
  full.init(1);
  full.arrive_expecting(sizeof received);
  sync_cluster();
  const unsigned long long own = blockIdx.x, other = own ^ 1;
  PTX_DO(".reg .b128 v; mov.b128 v, {%1, %2}; st.async.shared::cluster." COMPLETE_TX
         ".b128 [%0], v, [%3];",
         "r"(in_block(other, received)), "l"(own + 5), "l"(~own), "r"(in_block(other, &full)));
  full.wait(0);
  EXPECT_EQ(received[0], other + 5);
  EXPECT_EQ(received[1], ~other);
  sync_cluster();
}

__global__ void load_after_hints() {
  EXPECT_EQ(
      PTX("prefetch.global.L1::32B.valid_addr [%1]; fence.proxy.alias.acquire.sys;"
          "fence.proxy.async::generic.release.sync_restrict::shared::cluster::read.cluster;"
          "fence.alias.sync_restrict::read.release.sys; ld.global.proxy::readonly.u32 %0, [%1];",
          "l"(__cvta_generic_to_global(&kAnswer))),
      42);
}

void test_scan_of_unaligned_range() {
  std::vector<int> terms(100003), want(terms.size());
  for (size_t i = 0; i < terms.size(); ++i) terms[i] = mix(i) % 100;
  std::partial_sum(terms.begin() + 1, terms.end(), want.begin() + 1);
  const Buffer<int> in(terms), out(terms.size());
  size_t bytes = 0;
  CU(cub::DeviceScan::InclusiveSum(nullptr, bytes, in + 1, out + 1, terms.size() - 1));
  const Buffer<char> scratch(bytes);
  CU(cub::DeviceScan::InclusiveSum(scratch + 0, bytes, in + 1, out + 1, terms.size() - 1));
  CHECK(out.read() == want);
}

// An argument makes it ignore too many bytes.
int main(int count, char**) {
  std::vector<unsigned char> bytes(64);
  std::iota(bytes.begin(), bytes.end(), 1);
  const Buffer<unsigned char> whole(bytes);
  copy_ignoring_ends<<<1, 1>>>(whole, 0, count > 1 ? 16 : 0);
  copy_ignoring_ends<<<1, 1>>>(whole, 15, 3);
  bytes.resize(51);
  const Buffer<unsigned char> shorter(bytes);
  copy_ignoring_ends<<<1, 1>>>(shorter, 0, 13);
  const Buffer<unsigned> sums(4);
  add_subnormals_in_bulk<<<1, 1>>>(sums);
  exchange_128_bits<<<2, 1>>>();
  load_after_hints<<<1, 1>>>();
  test_scan_of_unaligned_range();
  return report();
}
