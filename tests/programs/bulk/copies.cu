// Bulk copies and reductions between global and shared memory, and a pipeline of specialised warps.
// nvcc: -arch=compute_90a -code=compute_90a
// nvcc: -arch=compute_100a -code=compute_100a -DBLACKWELL
#include <algorithm>
#include <cstring>

#include "mbarrier.h"

constexpr unsigned kTile = 256;
constexpr unsigned kStages = 3;
constexpr unsigned kConsumers = 96;

// One lane of warp 0 loads tiles through a ring of buffers, and three warps add them up.
__global__ void pipeline(const unsigned* in, unsigned tiles, unsigned* sums) {
  __shared__ alignas(16) unsigned ring[kStages][kTile];
  __shared__ Mbarrier full[kStages], empty[kStages];
  if (threadIdx.x < kStages) full[threadIdx.x].init(1), empty[threadIdx.x].init(kConsumers);
  __syncthreads();
  if (threadIdx.x == 0) {
    for (unsigned tile = 0; tile < tiles; ++tile) {
      const unsigned stage = tile % kStages;
      const unsigned* source = in + (blockIdx.x * tiles + tile) * kTile;
      if (tile >= kStages) empty[stage].wait((tile / kStages - 1) % 2);
      full[stage].arrive_expecting(sizeof ring[0]);
      PTX_DO(
          "cp.async.bulk.prefetch.L2.global [%1], %2;"
          "cp.async.bulk.shared::cta.global." COMPLETE_TX " [%0], [%1], %2, [%3];",
          "r"(shared_address(ring[stage])), "l"(source), "r"(4 * kTile),
          "r"(full[stage].address()));
    }
  } else if (threadIdx.x >= 32) {
    unsigned sum = 0;
    for (unsigned tile = 0; tile < tiles; ++tile) {
      full[tile % kStages].wait(tile / kStages % 2);
      for (unsigned i = threadIdx.x - 32; i < kTile; i += kConsumers)
        sum += (tile + 1) * ring[tile % kStages][i];
      empty[tile % kStages].arrive();
    }
    atomicAdd(&sums[blockIdx.x], sum);
  }
}

void test_pipeline() {
  constexpr unsigned kBlocks = 5;
  constexpr unsigned kTiles = 1500;  // More rounds than a cluster runs before it is suspended
  std::vector<unsigned> in(kBlocks * kTiles * kTile), want(kBlocks);
  for (unsigned i = 0; i < in.size(); ++i)
    want[i / kTile / kTiles] += (i / kTile % kTiles + 1) * (in[i] = mix(i));
  const Buffer<unsigned> input(in), sums(kBlocks);
  pipeline<<<kBlocks, 32 + kConsumers>>>(input, kTiles, sums);
  CHECK_EQ(sums.read(), want);
}

// Each lane loads 16 bytes of its own. The phase must wait for the last of them.
__global__ void one_copy_for_each_lane(const unsigned* in) {
  __shared__ alignas(16) unsigned rows[32][4];
  __shared__ Mbarrier full;
  const unsigned lane = threadIdx.x;
  if (lane == 0) full.init(1), full.arrive_expecting(sizeof rows);
  __syncwarp();
  for (const bool is_last : {false, true}) {
    EXPECT_EQ(full.has_completed(0), false);
    __syncwarp();
    if ((lane == 31) == is_last)
      PTX_DO(
          ".reg .b64 policy; createpolicy.fractional.L2::evict_first.b64 policy;"
          "cp.async.bulk.shared::cluster.global." COMPLETE_TX
          ".L2::cache_hint [%0], [%1], 16, [%2], policy;",
          "r"(shared_address(rows[lane])), "l"(in + 4 * (31 - lane)), "r"(full.address()));
    __syncwarp();
  }
  full.wait(0);
  for (unsigned i = 0; i < 4; ++i) EXPECT_EQ(rows[lane][i], mix(4 * (31 - lane) + i));
}

#ifdef BLACKWELL
__global__ void masked_and_zeroed_stores(unsigned char* out) {
  __shared__ alignas(16) unsigned char bytes[64];
  bytes[threadIdx.x] = threadIdx.x + 1;
  __syncthreads();
  if (threadIdx.x == 0)
    PTX_DO("st.bulk.weak.shared::cta [%0], 24, 0;", "r"(shared_address(bytes + 8)));
  sync_for_bulk_copies();
  if (threadIdx.x != 0) return;
  PTX_DO(
      "cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 48;"
      "cp.async.bulk.global.shared::cta.bulk_group.cp_mask [%0+64], [%1+32], 32, 0x8003;",
      "l"(out), "r"(shared_address(bytes)));
  finish_bulk_stores();
}

void test_stores() {
  std::vector<unsigned char> want(112, 0xEE);
  const Buffer<unsigned char> out(want);
  for (unsigned i = 0; i < 48; ++i) want[i] = i >= 8 && i < 32 ? 0 : i + 1;
  for (const unsigned i : {0, 1, 15, 16, 17, 31}) want[64 + i] = 32 + i + 1;
  masked_and_zeroed_stores<<<1, 64>>>(out);
  CHECK_EQ(out.read(), want);
}
#endif

constexpr unsigned kReducedBytes = 272;
constexpr unsigned kReducingBlocks = 7;

// Every block reduces the same array into the target.
#define REDUCTION(name, suffixes)                                                             \
  __global__ void name(void* target, const void* source) {                                    \
    __shared__ alignas(16) char bytes[kReducedBytes];                                         \
    bytes[threadIdx.x] = static_cast<const char*>(source)[threadIdx.x];                       \
    sync_for_bulk_copies();                                                                   \
    if (threadIdx.x != 0) return;                                                             \
    PTX_DO("cp.reduce.async.bulk.global.shared::cta.bulk_group." suffixes " [%0], [%1], %2;", \
           "l"(target), "r"(shared_address(bytes)), "n"(kReducedBytes));                      \
    finish_bulk_stores();                                                                     \
  }
REDUCTION(add_u64, "add.u64")
REDUCTION(add_f32, "add.f32")
REDUCTION(add_f64, "add.f64")
REDUCTION(add_bf16, "add.noftz.bf16")
REDUCTION(min_s32, "min.s32")
REDUCTION(max_f16, "max.f16")
REDUCTION(inc_u32, "inc.u32")
REDUCTION(xor_b64, "xor.b64")

template <class Make, class Combine>
void test_reduction(void (*kernel)(void*, const void*), Make make, Combine combine) {
  using T = decltype(make(0));
  std::vector<T> want(kReducedBytes / sizeof(T)), operands(want.size());
  for (unsigned i = 0; i < want.size(); ++i) want[i] = make(mix(i)), operands[i] = make(mix(~i));
  const Buffer<T> target(want), source(operands);
  for (unsigned i = 0; i < kReducingBlocks * want.size(); ++i)
    want[i % want.size()] = combine(want[i % want.size()], operands[i % want.size()]);
  kernel<<<kReducingBlocks, kReducedBytes>>>(target, source);
  CHECK_EQ(target.read(), want);
}

unsigned short to_bfloat(float exact) {
  unsigned bits;
  std::memcpy(&bits, &exact, sizeof bits);
  return bits >> 16;
}

float from_bfloat(unsigned short half) {
  const unsigned bits = half << 16;
  float value;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

void test_reductions() {
  const auto wide = [](unsigned x) { return x * 0x1'0000'0003ULL; };
  const auto sum = [](auto a, auto b) { return a + b; };
  test_reduction(add_u64, wide, sum);
  test_reduction(xor_b64, wide, [](auto a, auto b) { return a ^ b; });
  test_reduction(add_f32, [](unsigned x) { return float(x) / 7; }, sum);
  test_reduction(add_f64, [](unsigned x) { return x / 7.0; }, sum);
  test_reduction(
      min_s32, [](unsigned x) { return int(x); }, [](int a, int b) { return std::min(a, b); });
  test_reduction(
      inc_u32, [](unsigned x) { return x % 9; },
      [](unsigned a, unsigned b) { return a >= b ? 0 : a + 1; });
  test_reduction(
      add_bf16, [](unsigned x) { return to_bfloat(x % 32); },
      [](auto a, auto b) { return to_bfloat(from_bfloat(a) + from_bfloat(b)); });
  // Positive halves are ordered as their bits are.
  test_reduction(
      max_f16, [](unsigned x) -> unsigned short { return x % 0x7C00; },
      [](auto a, auto b) { return std::max(a, b); });
}

// The first thread initialises the mbarrier again before the other warps have run.
__global__ void waiters_outlast_their_mbarrier() {
  __shared__ Mbarrier mbarrier;
  for (int round = 0; round < 3; ++round) {
    if (threadIdx.x == 0) mbarrier.init(blockDim.x);
    __syncthreads();
    unsigned long long state = 0;
    asm volatile("mbarrier.arrive.shared.b64 %0, [%1];" : "=l"(state) : "r"(mbarrier.address()));
    while (PTX_TEST("mbarrier.try_wait.shared.b64 p, [%1], %2;", "r"(mbarrier.address()),
                    "l"(state)) == 0)
      continue;
  }
}

int main() {
  std::vector<unsigned> words(128);
  for (unsigned i = 0; i < words.size(); ++i) words[i] = mix(i);
  const Buffer<unsigned> in(words);
  one_copy_for_each_lane<<<1, 32>>>(in);
  waiters_outlast_their_mbarrier<<<1, 128>>>();
  test_pipeline();
#ifdef BLACKWELL
  test_stores();
#endif
  test_reductions();
  return report();
}
