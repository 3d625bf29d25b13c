// Kernels that make one tensor copy between a tensor and a given image of shared memory.
#pragma once
#include <cuda.h>

#include "mbarrier.h"

constexpr unsigned kSharedBytes = 24 << 10;

enum class Form {
  Load1d,
  Load2d,
  Load3d,
  Load4d,
  Load5d,
  Store1d,
  Store2d,
  Store3d,
  Store4d,
  Store5d,
  Gather,
  Scatter,
  Add2d,
  Im2col3d,
  Im2col4d,
  Im2col5d,
  Wide4d,
  Wide128,
  StoreIm2col4d
};

struct Request {
  Form form;
  int at[5];
  unsigned short offsets[3];
  unsigned start;  // In the image of shared memory
  unsigned bytes;  // That the mbarrier expects; 0 for a store
};

#define C1 "[%1, {%3}]"
#define C2 "[%1, {%3, %4}]"
#define C3 "[%1, {%3, %4, %5}]"
#define C4 "[%1, {%3, %4, %5, %6}]"
#define C5 "[%1, {%3, %4, %5, %6, %7}]"
#define COPY(name, text)                                                                         \
  case Form::name:                                                                               \
    PTX_DO(text, "r"(tile), "l"(map), "r"(mbarrier), "r"(r.at[0]), "r"(r.at[1]), "r"(r.at[2]),   \
           "r"(r.at[3]), "r"(r.at[4]), "h"(r.offsets[0]), "h"(r.offsets[1]), "h"(r.offsets[2])); \
    break;
#define LOAD(name, mode, tensor, offsets)                                                         \
  COPY(name, "cp.async.bulk.tensor." mode ".shared::cluster.global." COMPLETE_TX " [%0], " tensor \
             ", [%2]" offsets ";")
#define STORE(name, mode, tensor) \
  COPY(name, "cp.async.bulk.tensor." mode ".global.shared::cta.bulk_group " tensor ", [%0];")

__device__ inline void issue(const Request& r, const CUtensorMap* map, unsigned tile,
                             unsigned mbarrier) {
  // NOLINTBEGIN(bugprone-branch-clone): the assembly differs
  switch (r.form) {
    LOAD(Load1d, "1d", C1, "");
    LOAD(Load2d, "2d.tile", C2, "");
    LOAD(Load3d, "3d", C3, "");
    LOAD(Load4d, "4d", C4, "");
    LOAD(Load5d, "5d", C5, "");
    LOAD(Im2col3d, "3d.im2col", C3, ", {%8}");
    LOAD(Im2col4d, "4d.im2col", C4, ", {%8, %9}");
    LOAD(Im2col5d, "5d.im2col", C5, ", {%8, %9, %10}");
    STORE(Store1d, "1d", C1);
    STORE(Store2d, "2d", C2);
    STORE(Store3d, "3d", C3);
    STORE(Store4d, "4d", C4);
    STORE(Store5d, "5d.tile", C5);
    STORE(StoreIm2col4d, "4d.im2col_no_offs", C4);
    COPY(Add2d, "cp.reduce.async.bulk.tensor.2d.global.shared::cta.add.bulk_group " C2 ", [%0];");
#ifdef BLACKWELL
    LOAD(Gather, "2d.tile::gather4", C5, "");
    LOAD(Wide4d, "4d.im2col::w", C4, ", {%8, %9}");
    LOAD(Wide128, "4d.im2col::w::128", C4, ", {%8, %9}");
    STORE(Scatter, "2d.tile::scatter4", C5);
#endif
  }
  // NOLINTEND(bugprone-branch-clone)
}

// `image` is what shared memory holds before the copy, and receives what it holds afterwards. The
// map is the parameter, unless `stored` points to one.
__global__ void copy_tensor(const __grid_constant__ CUtensorMap parameter,
                            const CUtensorMap* stored, Request request, unsigned char* image) {
  __shared__ alignas(1024) uint4 shared[kSharedBytes / 16];
  __shared__ Mbarrier full;
  auto* words = reinterpret_cast<uint4*>(image);
  for (unsigned i = threadIdx.x; i < kSharedBytes / 16; i += blockDim.x) shared[i] = words[i];
  if (threadIdx.x == 0) full.init(1);
  sync_for_bulk_copies();
  if (threadIdx.x == 0) {
    if (stored != nullptr)
      PTX_DO("fence.proxy.tensormap::generic.acquire.gpu [%0], 128;", "l"(stored));
    issue(request, stored != nullptr ? stored : &parameter, shared_address(shared) + request.start,
          full.address());
    finish_bulk_stores();
    full.arrive_expecting(request.bytes);
  }
  full.wait(0);
  for (unsigned i = threadIdx.x; i < kSharedBytes / 16; i += blockDim.x) words[i] = shared[i];
}

// Builds a map of 20 x 9 halves with rows of 48 bytes, in tiles of 16 x 4 with a swizzle of 32
// bytes. It starts from zeros, as Triton does.
__global__ void build_map(CUtensorMap* map, void* tensor) {
  __shared__ alignas(128) unsigned draft[32];
  draft[threadIdx.x] = 0;
  __syncwarp();
#define REPLACE(field, operands) "tensormap.replace.tile." field ".shared::cta.b1024." operands ";"
  if (threadIdx.x == 0)
    PTX_DO(REPLACE("global_address", "b64 [%0], %1") REPLACE("rank", "b32 [%0], 1") REPLACE(
               "global_dim", "b32 [%0], 0, 20") REPLACE("global_dim", "b32 [%0], 1, 9")
               REPLACE("global_stride", "b64 [%0], 0, 48") REPLACE("box_dim", "b32 [%0], 0, 16")
                   REPLACE("box_dim", "b32 [%0], 1, 4") REPLACE("element_stride", "b32 [%0], 0, 1")
                       REPLACE("element_stride", "b32 [%0], 1, 1") REPLACE(
                           "elemtype", "b32 [%0], 6") REPLACE("interleave_layout", "b32 [%0], 0")
                           REPLACE("swizzle_mode", "b32 [%0], 1")
                               REPLACE("fill_mode", "b32 [%0], 0"),
           "r"(shared_address(draft)), "l"(tensor));
#ifdef BLACKWELL
  if (threadIdx.x == 0)
    PTX_DO(REPLACE("swizzle_atomicity", "b32 [%0], 0"), "r"(shared_address(draft)));
#endif
  __syncwarp();
  PTX_DO(
      "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned "
      "[%0], [%1], 128;",
      "l"(map), "r"(shared_address(draft)));
}
