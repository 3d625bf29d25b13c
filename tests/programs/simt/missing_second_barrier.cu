// Rounds of "write shared memory, barrier, read it" with no barrier before the next round. Each is
// a race that shipped code has and GPUs forgive, so `ocelot run` must give the race-free result.
#include "check.h"

constexpr int kThreads = 128;
constexpr int kRounds = 11;

// nvcc unrolls this loop, so most rounds do not end at its back edge.
__global__ void broadcast(const int* in, int rounds, int* out) {
  __shared__ int value;
  int sum = 0;
  for (int round = 0; round < rounds; ++round) {
    if (threadIdx.x == 0) value = in[round];
    __syncthreads();
    sum += value * (round + 1);
  }
  out[threadIdx.x] = sum;
}

// Every thread writes a part of the tile, and reads all of it in an inner loop.
__global__ void tiles(const int* in, int rounds, int* out) {
  __shared__ int tile[kThreads];
  int sum = 0;
  for (int round = 0; round < rounds; ++round) {
    tile[threadIdx.x] = in[round * kThreads + threadIdx.x];
    __syncthreads();
    for (int i = threadIdx.x % 3; i < blockDim.x; ++i) sum += tile[i] * (round + 1);
  }
  out[threadIdx.x] = sum;
}

__device__ int sumOverBlock(int value) {
  __shared__ int ofWarps[kThreads / 32];
  for (int distance = 16; distance > 0; distance /= 2)
    value += __shfl_xor_sync(~0U, value, distance);
  if (threadIdx.x % 32 == 0) ofWarps[threadIdx.x / 32] = value;
  __syncthreads();
  return ofWarps[0] + ofWarps[1] + ofWarps[2] + ofWarps[3];
}

// The second reduction reuses the first one's array, with only shuffles in between.
__global__ void twoReductions(const int* in, int* out) {
  const int own = in[threadIdx.x];
  out[threadIdx.x] = sumOverBlock(own ^ sumOverBlock(own));
}

// The barrier between clearing and counting is missing. The last warp clears the bins.
__global__ void histogram(const int* in, int count, int* out) {
  __shared__ int bins[kThreads];
  bins[kThreads - 1 - threadIdx.x] = 0;
  for (int i = threadIdx.x; i < count; i += kThreads) atomicAdd(&bins[in[i] % 32], 1);
  __syncthreads();
  out[threadIdx.x] = bins[threadIdx.x];
}

struct Text {
  const int* start;
  int length;
};

// Thread 0 redirects the pointer while other warps may have yet to read it.
__global__ void moveIntoPool(Text* texts, int* pool) {
  Text& text = texts[blockIdx.x];
  const int* from = text.start;
  int* to = pool + blockIdx.x * kThreads;
  for (int i = threadIdx.x; i < text.length; i += blockDim.x) to[i] = from[i];
  if (threadIdx.x == 0) text.start = to;
}

void checkMoveIntoPool(const int* in) {
  const Buffer<Text> texts(std::vector<Text>{{in, kThreads}, {in + kThreads, kThreads}});
  const Buffer<int> pool(std::vector(2 * kThreads, -1));
  moveIntoPool<<<2, kThreads>>>(texts, pool);
  CHECK_EQ(pool.read(), std::vector(in, in + 2 * kThreads));
}

__device__ int pending;

__global__ void takePending(int* out) {
  const int count = pending;
  out[threadIdx.x] = count;
  if (threadIdx.x == 0 && count > 0) pending = 0;
}

__global__ void takeAtomically(int* count, int* out) {
  out[threadIdx.x] = *count;
  if (threadIdx.x == 0) atomicExch(count, 0);
}

void checkTakingCounts() {
  const std::vector sevens(kThreads, 7);
  const Buffer<int> count(sevens), first(kThreads), second(kThreads);
  CU(cudaMemcpyToSymbol(pending, sevens.data(), sizeof(int)));
  takePending<<<1, kThreads>>>(first);
  takeAtomically<<<1, kThreads>>>(count, second);
  CHECK_EQ(first.read(), sevens);
  CHECK_EQ(second.read(), sevens);
}

int main() {
  int* in = nullptr;
  int* out = nullptr;
  cudaMallocManaged(&in, kRounds * kThreads * sizeof(int));
  cudaMallocManaged(&out, 4 * kThreads * sizeof(int));
  for (int i = 0; i < kRounds * kThreads; ++i) in[i] = i * i % 101;
  broadcast<<<1, kThreads>>>(in, kRounds, out);
  tiles<<<1, kThreads>>>(in, kRounds, out + kThreads);
  twoReductions<<<1, kThreads>>>(in, out + 2 * kThreads);
  histogram<<<1, kThreads>>>(in, kRounds * kThreads, out + 3 * kThreads);
  CU(cudaDeviceSynchronize());

  int first = 0, second = 0;
  for (int i = 0; i < kThreads; ++i) first += in[i];
  for (int i = 0; i < kThreads; ++i) second += in[i] ^ first;
  for (int thread = 0; thread < kThreads; ++thread) {
    int ofValues = 0, ofTiles = 0;
    for (int round = 0; round < kRounds; ++round) {
      ofValues += in[round] * (round + 1);
      for (int i = thread % 3; i < kThreads; ++i) ofTiles += in[round * kThreads + i] * (round + 1);
    }
    CHECK_EQ(out[thread], ofValues);
    CHECK_EQ(out[kThreads + thread], ofTiles);
    CHECK_EQ(out[2 * kThreads + thread], second);
    int inBin = 0;
    for (int i = 0; i < kRounds * kThreads; ++i) inBin += in[i] % 32 == thread;
    CHECK_EQ(out[3 * kThreads + thread], inBin);
  }
  checkMoveIntoPool(in);
  checkTakingCounts();
  return pass();
}
