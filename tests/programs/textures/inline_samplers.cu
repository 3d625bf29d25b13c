// Compiled code has a sampler for each kind of object whose handle is at a fixed place. Each fetch
// here is made through such a handle, and again through one that each thread loads, which takes the
// general routines. Their bits must agree. Most warps lie inside the image, and some straddle it.
// nvcc:
// nvcc: --use_fast_math
#include <cstring>

#include "model.h"

constexpr int kProbes = 40 * 32;

struct Pair {
  uint4 fixed, loaded;
};

template <class Result>
__device__ uint4 bitsOf(Result result) {
  uint4 bits{};
  memcpy(&bits, &result, sizeof result);
  return bits;
}

template <auto Fetch>
__global__ void fetchTwice(cudaTextureObject_t texture, const Probe* probes, Pair* results) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i % 97 == 5) return;
  Probe probe = probes[i];
  results[i].loaded = bitsOf(Fetch(probe));
  probe.texture = texture;
  results[i].fixed = bitsOf(Fetch(probe));
}

FETCH(element, "tex.1d.v4.f32.s32", "[%4, {%9}]")
FETCH(indexedVolume, "tex.3d.v4.f32.s32", "[%4, {%9, %10, %11, %11}]")
FETCH(line, "tex.1d.v4.f32.f32", "[%4, {%6}]")
FETCH(plane, "tex.2d.v4.f32.f32", "[%4, {%6, %7}]")
FETCH(planeAtLevel, "tex.level.2d.v4.f32.f32", "[%4, {%6, %7}], %12")
FETCH(shiftedPlane, "tex.2d.v4.f32.f32", "[%4, {%6, %7}], {1, -1}")
FETCH(volume, "tex.3d.v4.f32.f32", "[%4, {%6, %7, %8, %8}]")
FETCH(lines, "tex.a1d.v4.f32.f32", "[%4, {%5, %6}]")
FETCH(planes, "tex.a2d.v4.f32.f32", "[%4, {%5, %6, %7, %7}]")
FETCH(gatherGreen, "tld4.g.2d.v4.f32.f32", "[%4, {%6, %7}]")

// In the last warps some lanes lie anywhere, or at an edge of the interior, to within a weight's
// step.
float coordinateOf(int probe, size_t size) {
  static unsigned seed = 0;
  const float fraction = float(mix(++seed) % 100003) / 100003;
  if (probe < 32) return float(mix(seed) % size) + 0.5f;
  if (probe < kProbes / 2 || probe % 4 != 3) return 0.5f + fraction * float(size - 1) * 0.99f;
  const float end = float(size);
  const std::array edges{0.0f,  0.5f,       end - 0.5f, end,       -end, 3 * end,
                         -0.5f, end + 0.5f, 3e9f,       -INFINITY, NAN};
  return edges[mix(++seed) % edges.size()] + (fraction - 0.5f) / 128;
}

std::vector<Probe> probesOf(cudaTextureObject_t texture, cudaExtent extent, bool isNormalized) {
  const std::array sizes{extent.width, atLeastOne(extent.height), atLeastOne(extent.depth)};
  std::vector<Probe> probes;
  for (int i = 0; i < kProbes; ++i) {
    std::array<float, 3> at;
    std::array<int, 3> index;
    for (int axis = 0; axis < 3; ++axis) {
      at[axis] = coordinateOf(i, sizes[axis]);
      index[axis] = std::isnan(at[axis]) ? -1 : int(std::floor(at[axis]));
      if (isNormalized) at[axis] /= float(sizes[axis]);
    }
    probes.push_back({texture, at[0], at[1], at[2], i % 5, {index[0], index[1], index[2]}, 1.5f});
  }
  return probes;
}

bool isNan(unsigned bits) { return (bits & 0x7FFFFFFF) > 0x7F800000; }

template <auto Fetch>
std::vector<Pair> expectAgreement(const std::vector<Probe>& probes, bool isFiltered) {
  const Buffer<Probe> in(probes);
  const Buffer<Pair> out(std::vector<Pair>(probes.size()));
  fetchTwice<Fetch><<<kProbes / 64, 64>>>(probes[0].texture, in.ptr, out.ptr);
  const std::vector<Pair> pairs = out.read();
  for (const auto& [a, b] : pairs)
    for (const auto [fixed, loaded] : {std::pair(a.x, b.x), {a.y, b.y}, {a.z, b.z}, {a.w, b.w}})
      if (!isFiltered || !isNan(fixed) || !isNan(loaded)) CHECK_EQ(fixed, loaded);
  return pairs;
}

// The texels are random bits, so floats include NaNs, infinities and subnormals.
template <auto Fetch, class Texel>
void checkFormat(cudaExtent extent, cudaChannelFormatDesc format = cudaCreateChannelDesc<Texel>(),
                 unsigned flags = 0) {
  std::vector<Texel> texels(volumeOf(extent));
  auto* bytes = reinterpret_cast<unsigned char*>(texels.data());
  for (size_t i = 0; i < texels.size() * sizeof(Texel); ++i)
    bytes[i] = std::array{mix(i), mix(i), 0x00U, 0x80U, 0x7FU, 0xFFU}[mix(~i) % 6];
  const cudaResourceDesc resource = resourceOf(makeArray(extent, texels, flags, format));
  const bool isFloat = format.f == cudaChannelFormatKindFloat;
  for (int choice = 0; choice < 3; ++choice) {
    cudaTextureDesc how = sampler(cudaTextureAddressMode(choice), {}, choice == 0);
    if (!isFloat && choice < 2 && format.x < 32) how.readMode = cudaReadModeNormalizedFloat;
    const bool isFiltered = choice == 0 && (isFloat || format.x < 32);
    if (isFiltered) how.filterMode = cudaFilterModeLinear;
    expectAgreement<Fetch>(probesOf(makeTexture(resource, how), extent, choice == 0), isFiltered);
  }
  if (!isFloat && format.x == 32) return;
  // A filter has formulas for the edges too, unless the border has a colour.
  for (int choice = 0; choice < 3; ++choice) {
    cudaTextureDesc how = sampler(cudaAddressModeBorder, cudaFilterModeLinear, choice == 1);
    how.addressMode[choice] = choice < 2 ? cudaAddressModeClamp : cudaAddressModeBorder;
    std::fill_n(how.borderColor, 4, choice == 2 && format.x == 8 ? 1.0f : 0.0f);
    if (!isFloat) how.readMode = cudaReadModeNormalizedFloat;
    expectAgreement<Fetch>(probesOf(makeTexture(resource, how), extent, choice == 1), true);
  }
}

template <auto Fetch>
void checkAgainstTheManual(cudaExtent extent, int dimensions, unsigned flags = 0) {
  const Picture picture(extent);
  for (const auto filter : {cudaFilterModePoint, cudaFilterModeLinear}) {
    Model model{picture, sampler(cudaAddressModeClamp, filter), dimensions};
    const auto probes = probesOf(makeTexture(picture.upload(flags), model.how), extent, false);
    const std::vector<Pair> pairs = expectAgreement<Fetch>(probes, true);
    for (int i = 0; i < kProbes / 2; ++i) {
      float4 got;
      std::memcpy(&got, &pairs[i].fixed, sizeof got);
      model.slice = flags == cudaArrayLayered ? std::min(probes[i].layer, picture.size[2] - 1) : 0;
      if (i % 97 != 5) CHECK_COLOR(got, model.sample({0, probes[i].x, probes[i].y, probes[i].z}));
    }
  }
}

__constant__ cudaTextureObject_t constantHandle;
__device__ cudaTextureObject_t globalHandle;

__global__ void replaceAndFetch(cudaTextureObject_t replacement, int* out) {
  if (threadIdx.x == 0) globalHandle = replacement;
  __syncthreads();
  out[threadIdx.x] =
      tex1Dfetch<int>(constantHandle, threadIdx.x) + tex1Dfetch<int>(globalHandle, threadIdx.x);
}

__global__ void fetchBeyondTheVariables(bool isWanted, int* out) {
  if (isWanted) *out = tex1Dfetch<int>((&globalHandle)[1 << 27], 0);
}

// The launch looks at a variable's handle before the kernel changes it.
void checkHandlesInVariables() {
  const Buffer<int> ones(std::vector(64, 1)), tens(std::vector(40, 10)), out(64);
  const cudaTextureObject_t first = makeTexture(resourceOf(ones, 64));
  CU(cudaMemcpyToSymbol(constantHandle, &first, sizeof first));
  CU(cudaMemcpyToSymbol(globalHandle, &first, sizeof first));
  replaceAndFetch<<<1, 64>>>(makeTexture(resourceOf(tens, 40)), out.ptr);
  fetchBeyondTheVariables<<<1, 1>>>(false, out.ptr);
  const std::vector<int> got = out.read();
  for (int i = 0; i < 64; ++i) CHECK_EQ(got[i], i < 40 ? 11 : 1);
}

__global__ void shiftSurface(cudaSurfaceObject_t from, cudaSurfaceObject_t to) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y, layer = blockIdx.z;
  const short value =
      surf2DLayeredread<short>(from, 2 * x - 2, y + 1, layer, cudaBoundaryModeClamp);
  surf2DLayeredwrite(value, to, 2 * x, y, layer, cudaBoundaryModeZero);
}

void checkSurfaces() {
  constexpr cudaExtent kExtent{100, 3, 2};
  constexpr unsigned kFlags = cudaArrayLayered | cudaArraySurfaceLoadStore;
  std::vector<short> texels(volumeOf(kExtent)), shifted(texels.size());
  for (size_t i = 0; i < texels.size(); ++i) texels[i] = short(mix(i));
  const cudaArray_t target = makeArray(kExtent, shifted, kFlags);
  shiftSurface<<<dim3(2, 4, 2), 64>>>(makeSurface(makeArray(kExtent, texels, kFlags)),
                                      makeSurface(target));
  transfer(target, kExtent, shifted.data(), cudaMemcpyDeviceToHost);
  for (int i = 0; i < 600; ++i)
    CHECK_EQ(shifted[i],
             texels[i / 300 * 300 + std::min(i / 100 % 3 + 1, 2) * 100 + std::max(i % 100 - 1, 0)]);
}

int main() {
  constexpr cudaExtent kPlane{37, 11, 0}, kVolume{9, 6, 4};
  checkAgainstTheManual<line>({37, 0, 0}, 1);
  checkAgainstTheManual<plane>(kPlane, 2);
  checkAgainstTheManual<volume>(kVolume, 3);
  checkAgainstTheManual<lines>({9, 0, 4}, 1, cudaArrayLayered);
  checkAgainstTheManual<planes>(kVolume, 2, cudaArrayLayered);
  checkFormat<plane, float>(kPlane);
  checkFormat<plane, unsigned char>(kPlane);
  checkFormat<plane, char4>(kPlane);
  checkFormat<plane, short2>(kPlane);
  checkFormat<plane, ushort4>(kPlane, cudaCreateChannelDescHalf4());
  checkFormat<plane, float>({37, 1, 0});
  checkFormat<plane, float>({1, 5, 0});
  checkFormat<volume, float>(kVolume);
  checkFormat<volume, unsigned short>(kVolume);
  checkFormat<indexedVolume, int2>(kVolume);
  checkFormat<element, uchar2>({300, 0, 0});
  checkFormat<planeAtLevel, float2>(kPlane);
  checkFormat<shiftedPlane, float>(kPlane);
  checkFormat<gatherGreen, uchar2>(kPlane, cudaCreateChannelDesc<uchar2>(), cudaArrayTextureGather);
  checkHandlesInVariables();
  checkSurfaces();
  return pass();
}
