// `txq`, `suq` and `istypep`. The numbers of formats and modes are from the PTX manual.
#include "arrays.h"

using Handle = unsigned long long;
using Answers = std::vector<unsigned>;

#define ASK(text) asm("{ " text "; }" : "=r"(*out++) : "l"(handle))
#define IS(type) ASK(".reg .pred p; istypep." type " p, %1; selp.u32 %0, 1, 0, p")
#define ASK_LAYOUT(opcode)                       \
  ASK(opcode ".width.b32 %0, [%1]");             \
  ASK(opcode ".height.b32 %0, [%1]");            \
  ASK(opcode ".depth.b32 %0, [%1]");             \
  ASK(opcode ".array_size.b32 %0, [%1]");        \
  ASK(opcode ".channel_data_type.b32 %0, [%1]"); \
  ASK(opcode ".channel_order.b32 %0, [%1]")

__global__ void textureLayout(Handle handle, unsigned* out) { ASK_LAYOUT("txq"); }

__global__ void surfaceLayout(Handle handle, unsigned* out) {
  ASK_LAYOUT("suq");
  ASK("suq.memory_layout.b32 %0, [%1]");
}

__global__ void modes(Handle handle, unsigned* out) {
  ASK("txq.normalized_coords.b32 %0, [%1]");
  ASK("txq.filter_mode.b32 %0, [%1]");
  ASK("txq.addr_mode_0.b32 %0, [%1]");
  ASK("txq.addr_mode_1.b32 %0, [%1]");
  ASK("txq.addr_mode_2.b32 %0, [%1]");
}

__global__ void levels(Handle handle, unsigned* out) {
  ASK("txq.num_mipmap_levels.b32 %0, [%1]");
  ASK("txq.num_samples.b32 %0, [%1]");
  ASK("txq.level.width.b32 %0, [%1], 1");
  ASK("txq.level.height.b32 %0, [%1], 2");
  ASK("txq.level.depth.b32 %0, [%1], 1");
}

__global__ void kinds(Handle handle, unsigned* out) {
  IS("texref");
  IS("samplerref");
  IS("surfref");
}

void check(void (*ask)(Handle, unsigned*), Handle handle, const Answers& expected) {
  const Buffer<unsigned> answers(expected.size());
  ask<<<1, 1>>>(handle, answers);
  CHECK_EQ(answers.read(), expected);
}

template <class T>
cudaArray_t blank(cudaExtent extent, unsigned flags = 0) {
  return makeArray(extent, std::vector<T>(volumeOf(extent)), flags | cudaArraySurfaceLoadStore);
}

int main() {
  const cudaArray_t volume = blank<float2>({7, 5, 3});
  const cudaArray_t layers = blank<short4>({7, 5, 3}, cudaArrayLayered);
  const cudaArray_t cubes = blank<unsigned char>({4, 4, 12}, cudaArrayLayered | cudaArrayCubemap);
  const Buffer<unsigned> memory(9);
  const Handle plain = makeTexture(resourceOf(volume));
  cudaTextureDesc how = sampler(cudaAddressModeWrap, cudaFilterModeLinear, true);
  how.addressMode[1] = cudaAddressModeMirror;
  how.addressMode[2] = cudaAddressModeBorder;
  how.readMode = cudaReadModeNormalizedFloat;

  check(textureLayout, plain, {7, 5, 3, 0, 0x10DE, 0x10B2});
  check(textureLayout, makeTexture(resourceOf(layers), how), {7, 5, 1, 3, 0x10D1, 0x10B5});
  check(textureLayout, makeTexture(resourceOf(cubes), how), {4, 4, 1, 2, 0x10D2, 0x10B0});
  check(textureLayout, makeTexture(resourceOf(memory, 9)), {9, 1, 1, 0, 0x10DC, 0x10B0});
  check(surfaceLayout, makeSurface(volume), {7, 5, 3, 0, 0x10DE, 0x10B2, 0});
  check(surfaceLayout, makeSurface(layers), {7, 5, 1, 3, 0x10D8, 0x10B5, 0});

  cudaMipmappedArray_t mipmap;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<uchar4>();
  CU(cudaMallocMipmappedArray(&mipmap, &format, {20, 13, 6}, 3));
  const Handle mipmapped = makeTexture(resourceOf(mipmap), how);
  check(modes, plain, {0, 0, 3, 3, 3});
  check(modes, mipmapped, {1, 1, 0, 1, 4});
  check(levels, plain, {0, 0, 7, 5, 3});
  check(levels, mipmapped, {3, 0, 10, 3, 3});

  check(kinds, plain, {1, 0, 0});
  check(kinds, makeSurface(volume), {0, 0, 1});
  check(kinds, 0, {0, 0, 0});

  // Handles that name nothing, or do so no longer.
  for (const Handle each : {Handle{0}, Handle{0x7FFE12345678}, plain, plain})
    CU(cudaDestroyTextureObject(each));
  check(kinds, mipmapped, {1, 0, 0});
  return pass();
}
