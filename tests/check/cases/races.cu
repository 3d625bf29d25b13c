#include <cuda/atomic>
#include <cuda/barrier>

#include "cases.h"

enum Sync { kNone, kBlock, kWarp, kHalfWarps, kPairsOfWarps };

__device__ void synchronize(Sync how) {
  if (how == kBlock) __syncthreads();
  if (how == kWarp) __syncwarp();
  if (how == kHalfWarps) __syncwarp(threadIdx.x % 32 < 16 ? 0xFFFF : 0xFFFF0000);
  if (how == kPairsOfWarps) asm volatile("bar.sync %0, 64;" ::"r"(1 + threadIdx.x / 64) : "memory");
}

__global__ void exchange(int* out, unsigned distance, Sync between, Sync after) {
  __shared__ int tile[128];
  tile[threadIdx.x] = 0;
  __syncthreads();
  // finds noBarrierBetweenWarps: race: is not ordered with a read by another warp
  // finds onlyWarpsSynchronized: race: by another warp
  tile[threadIdx.x] = out[threadIdx.x] + 1;
  synchronize(between);
  // finds noSyncBetweenLanes: race: is not ordered with a write by another lane
  // finds wrongNamedBarrier: race: by another warp
  // finds wrongHalfOfWarp: race: by another lane
  out[threadIdx.x] = tile[threadIdx.x ^ distance];
  synchronize(after);
  // finds noBarrierBeforeReuse: race: is not ordered with a read by another warp
  if (threadIdx.x >= distance) tile[threadIdx.x] = 7;
}
CASE(barriersBetweenWarps) { exchange<<<1, 128>>>(Array(128), 64, kBlock, kBlock); }
CASE(noBarrierBetweenWarps) { exchange<<<1, 128>>>(Array(128), 64, kNone, kBlock); }
CASE(noBarrierBeforeReuse) { exchange<<<1, 128>>>(Array(128), 64, kBlock, kNone); }
CASE(onlyWarpsSynchronized) { exchange<<<1, 128>>>(Array(128), 64, kWarp, kBlock); }
CASE(syncBetweenLanes) { exchange<<<1, 128>>>(Array(128), 16, kWarp, kWarp); }
CASE(noSyncBetweenLanes) { exchange<<<1, 128>>>(Array(128), 16, kNone, kWarp); }
CASE(ownHalfOfWarp) { exchange<<<1, 128>>>(Array(128), 8, kHalfWarps, kHalfWarps); }
CASE(wrongHalfOfWarp) { exchange<<<1, 128>>>(Array(128), 16, kHalfWarps, kWarp); }
CASE(ownNamedBarrier) { exchange<<<1, 128>>>(Array(128), 32, kPairsOfWarps, kPairsOfWarps); }
CASE(wrongNamedBarrier) { exchange<<<1, 128>>>(Array(128), 64, kPairsOfWarps, kBlock); }

__global__ void increment(int* counter) {
  // finds plainCounter: race: at offset 0 of a device allocation of 4 bytes
  *counter += 1;
}
CASE(plainCounter) { increment<<<2, 1>>>(Array(1)); }
CASE(counterInTwoLaunches) {
  const Array counter(1);
  for (int launch = 0; launch < 2; ++launch) increment<<<1, 1>>>(counter);
}

__global__ void incrementAtomically(int* counter, bool isForBlock) {
  // finds atomicsOfNarrowScope: race: by another block
  if (isForBlock) atomicAdd_block(counter, 1);
  if (!isForBlock) atomicAdd(counter, 1);
}
CASE(atomicCounter) { incrementAtomically<<<4, 64>>>(Array(1), false); }
CASE(atomicsWithinTheirScope) { incrementAtomically<<<1, 64>>>(Array(1), true); }
CASE(atomicsOfNarrowScope) { incrementAtomically<<<2, 64>>>(Array(1), true); }

__global__ void addByComparing(int* total) {
  int seen = *total;
  for (int assumed = ~seen; assumed != seen;) {
    assumed = seen;
    seen = atomicCAS(total, assumed, assumed + 3);
  }
}
CASE(compareAndSwapLoop) { addByComparing<<<2, 64>>>(Array(1)); }

__global__ void raiseFlag(int* flag, int step) {
  // finds writesOfDifferentValues: race: is not ordered with a write by another lane
  *flag = 1 + step * int(globalIndex());
}
CASE(writesOfOneValue) { raiseFlag<<<2, 64>>>(Array(1), 0); }
CASE(writesOfDifferentValues) { raiseFlag<<<1, 32>>>(Array(1), 1); }

__global__ void writeBytes(char* bytes, int* out, bool readsWord) {
  // finds wordOverlapsBytes: race: write of 1 byte at offset 32
  bytes[threadIdx.x] = char(threadIdx.x);
  if (readsWord && threadIdx.x == 0) *out = *reinterpret_cast<int*>(bytes + 32);
}
CASE(neighbouringBytes) { writeBytes<<<1, 64>>>(Array<char>(64), Array(1), false); }
CASE(wordOverlapsBytes) { writeBytes<<<1, 64>>>(Array<char>(64), Array(1), true); }

__global__ void rewriteBytes(char* bytes, unsigned shift) {
  // finds bytesOfAnotherWarp: race: at offset 32 of a device allocation of 128 bytes
  bytes[(threadIdx.x + shift) % 128] = char(bytes[threadIdx.x] + 1);
}
CASE(ownBytes) { rewriteBytes<<<1, 128>>>(Array<char>(128), 0); }
CASE(bytesOfAnotherWarp) { rewriteBytes<<<1, 64>>>(Array<char>(128), 32); }

__global__ void shiftLeft(const float* in, float* out) {
  // finds stencilInPlace: race: by another block
  out[globalIndex()] = in[globalIndex() + 32] + 1;
}
CASE(stencil) { shiftLeft<<<4, 32>>>(Array<float>(160), Array<float>(160)); }
CASE(stencilInPlace) {
  const Array<float> both(160);
  shiftLeft<<<4, 32>>>(both, both);
}

enum Fence { kNoFence, kBlockFence, kDeviceFence };

__global__ void lastBlockSums(int* parts, int* done, int* total, Fence fence) {
  __shared__ bool isLast;
  parts[globalIndex()] = int(threadIdx.x);
  __syncthreads();
  if (threadIdx.x == 0) {
    if (fence == kBlockFence) __threadfence_block();
    if (fence == kDeviceFence) __threadfence();
    isLast = atomicAdd(done, 1) == gridDim.x - 1;
  }
  __syncthreads();
  for (unsigned at = 0; isLast && at < gridDim.x; ++at) {
    // finds flagWithoutFence: race: is not ordered with a write by another block
    // finds flagWithNarrowFence: race: by another block
    atomicAdd(total, parts[at * 64 + threadIdx.x]);
  }
}
static void sumInLastBlock(Fence fence) {
  lastBlockSums<<<8, 64>>>(Array(512), Array(1), Array(1), fence);
}
CASE(flagWithFence) { sumInLastBlock(kDeviceFence); }
CASE(flagWithoutFence) { sumInLastBlock(kNoFence); }
CASE(flagWithNarrowFence) { sumInLastBlock(kBlockFence); }

__global__ void updateUnderLock(int* locks, int* total, unsigned lockCount) {
  int* lock = locks + blockIdx.x % lockCount;
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  __threadfence();
  // finds twoLocks: race: by another block
  *total += 1;
  __threadfence();
  atomicExch(lock, 0);
}
CASE(oneLock) { updateUnderLock<<<4, 40>>>(Array(2), Array(1), 1); }
CASE(twoLocks) { updateUnderLock<<<4, 40>>>(Array(2), Array(1), 2); }

template <cuda::memory_order Order>
__global__ void passMessage(int* flag, int* message, int* out) {
  const cuda::atomic_ref<int, cuda::thread_scope_device> ready(*flag);
  if (blockIdx.x == 1) {
    *message = 42;
    ready.store(1, Order);
    return;
  }
  while (ready.load(cuda::memory_order_acquire) == 0) {
  }
  // finds relaxedStore: race: is not ordered with a write by another block
  *out = *message;
}
CASE(releaseAndAcquire) {
  passMessage<cuda::memory_order_release><<<2, 1>>>(Array(1), Array(1), Array(1));
}
CASE(relaxedStore) {
  passMessage<cuda::memory_order_relaxed><<<2, 1>>>(Array(1), Array(1), Array(1));
}

__global__ void moveDown(int* values, volatile int* hasRead, bool readsAgain) {
  const int value = values[32 + globalIndex()];
  __syncthreads();
  if (threadIdx.x == 0) hasRead[blockIdx.x + 1] = 1;
  while (blockIdx.x > 0 && hasRead[blockIdx.x] == 0) {
  }
  int again = 1;
  if (readsAgain)
    asm volatile("ld.ca.u32 %0, [%1];" : "=r"(again) : "l"(values + 32 + globalIndex()));
  // finds inPlaceWithALateRead: race: is not ordered with a read by another block
  values[globalIndex()] = value + again;
}
CASE(inPlaceAfterAFlag) { moveDown<<<4, 32>>>(Array(160), Array(5), false); }
CASE(inPlaceWithALateRead) { moveDown<<<4, 32>>>(Array(160), Array(5), true); }

__global__ void exchangeAtBarrierObject(int* out, bool waits) {
  using Barrier = cuda::barrier<cuda::thread_scope_block>;
  __shared__ int tile[64];
  __shared__ __align__(8) char storage[sizeof(Barrier)];
  auto* barrier = reinterpret_cast<Barrier*>(storage);
  if (threadIdx.x == 0) init(barrier, 64);
  tile[threadIdx.x] = 0;
  __syncthreads();
  // finds arriveWithoutWaiting: race: by another warp
  tile[threadIdx.x] = int(threadIdx.x) + 1;
  auto token = barrier->arrive();
  if (waits)
    barrier->wait(std::move(token));  // NOLINT(performance-move-const-arg): it takes an rvalue
  out[threadIdx.x] = tile[63 - threadIdx.x];
}
CASE(arriveAndWait) { exchangeAtBarrierObject<<<1, 64>>>(Array(64), true); }
CASE(arriveWithoutWaiting) { exchangeAtBarrierObject<<<1, 64>>>(Array(64), false); }
