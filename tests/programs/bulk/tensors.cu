// Tensor copies in every mode, against a model that moves one byte at a time.
// nvcc: -arch=compute_90a -code=compute_90a -lcuda
// nvcc: -arch=compute_100a -code=compute_100a -lcuda -DBLACKWELL
#include <cmath>
#include <cstring>

#include "api/driver_calls.h"
#include "tensor_kernels.h"

using Bytes = std::vector<unsigned char>;
using Point = std::vector<int>;

Bytes scrambled(size_t size, unsigned seed) {
  Bytes bytes(size);
  for (unsigned i = 0; i < size; ++i) bytes[i] = mix(i + (seed << 20));
  return bytes;
}

// Where a swizzle puts a byte, by the tables of the PTX manual.
unsigned swizzled(CUtensorMapSwizzle swizzle, unsigned offset) {
  const unsigned line = offset / 128;
  switch (swizzle) {
  case CU_TENSOR_MAP_SWIZZLE_32B: return offset ^ line % 2 * 16;
  case CU_TENSOR_MAP_SWIZZLE_64B: return offset ^ line % 4 * 16;
  case CU_TENSOR_MAP_SWIZZLE_128B: return offset ^ line % 8 * 16;
  case CU_TENSOR_MAP_SWIZZLE_128B_ATOM_32B: return offset ^ line % 4 * 32;
  case CU_TENSOR_MAP_SWIZZLE_128B_ATOM_32B_FLIP_8B: return offset ^ line % 4 * 32 ^ line % 2 * 8;
  case CU_TENSOR_MAP_SWIZZLE_128B_ATOM_64B: return offset ^ line % 2 * 64;
  default: return offset;
  }
}

// A tensor with padded rows in device memory, its map, and the host's copy of it.
struct Tensor {
  CUtensorMapDataType type;
  unsigned unit;  // The bytes from one coordinate on axis 0 to the next
  std::vector<cuuint64_t> sizes;
  CUtensorMapSwizzle swizzle = CU_TENSOR_MAP_SWIZZLE_NONE;
  std::vector<cuuint32_t> steps = {1, 1, 1, 1, 1};
  CUtensorMapInterleave interleave = CU_TENSOR_MAP_INTERLEAVE_NONE;
  CUtensorMapFloatOOBfill fill = CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE;

  std::vector<cuuint64_t> strides = [this] {
    std::vector<cuuint64_t> all{(sizes[0] * unit + 47) / 32 * 32};
    for (size_t axis = 1; axis < sizes.size(); ++axis) all.push_back(all.back() * sizes[axis]);
    return all;
  }();
  Bytes host = scrambled(strides.back(), 1);
  Buffer<unsigned char> device{host};
  CUtensorMap map{};
  const CUtensorMap* stored = nullptr;

  CUresult encode(std::vector<cuuint32_t> box) {
    return cuTensorMapEncodeTiled(&map, type, sizes.size(), device, sizes.data(), strides.data(),
                                  box.data(), steps.data(), interleave, swizzle, {}, fill);
  }
  CUresult encode(const Point& lower, const Point& upper, unsigned channels, unsigned pixels) {
    return cuTensorMapEncodeIm2col(&map, type, sizes.size(), device, sizes.data(), strides.data(),
                                   lower.data(), upper.data(), channels, pixels, steps.data(),
                                   interleave, swizzle, {}, fill);
  }

  // The first byte of an element, or null if it is out of bounds.
  unsigned char* at(const Point& point) {
    size_t offset = 0;
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
      if (cuuint64_t(point[axis]) >= sizes[axis]) return nullptr;
      offset += point[axis] * (axis == 0 ? unit : strides[axis - 1]);
    }
    return &host[offset];
  }

  Bytes run(const Request& request, const Bytes& shared) const {
    const Buffer<unsigned char> image(shared);
    copy_tensor<<<1, 256>>>(map, stored, request, image);
    return image.read();
  }

  // Checks a copy of the elements at `points`, which follow each other in shared memory. A gap of
  // `padding` bytes follows each `row` of them.
  void check(Request request, const std::vector<Point>& points, unsigned row = 1,
             unsigned padding = 0) {
    const bool stores = (request.form >= Form::Store1d && request.form <= Form::Store5d) ||
                        request.form == Form::Scatter || request.form == Form::StoreIm2col4d;
    request.bytes = stores ? 0 : points.size() * unit;
    Bytes want = scrambled(kSharedBytes, 2);
    const Bytes got = run(request, want);
    for (unsigned index = 0; index < points.size(); ++index) {
      unsigned char* element = at(points[index]);
      for (unsigned byte = 0; byte < unit; ++byte) {
        unsigned char& place =
            want[swizzled(swizzle, request.start + index * unit + index / row * padding + byte)];
        if (!stores) place = element != nullptr ? element[byte] : 0;
        if (stores && element != nullptr) element[byte] = place;
      }
    }
    CHECK_EQ(got, want);
    CHECK_EQ(device.read(), host);
  }
};

// The points of a box with `counts` along its axes, axis 0 fastest.
std::vector<Point> box_at(const Point& origin, const Point& counts,
                          const std::vector<cuuint32_t>& steps) {
  std::vector<Point> points{origin};
  for (size_t axis = 0; axis < counts.size(); ++axis) {
    const size_t layer = points.size();
    for (size_t index = 0; index < layer * (counts[axis] - 1); ++index) {
      points.push_back(points[index]);
      points.back()[axis] += steps[axis];
    }
  }
  return points;
}

Request request_at(Form form, const Point& origin, unsigned start = 0) {
  Request request{form, {}, {}, start};
  std::copy(origin.begin(), origin.end(), request.at);
  return request;
}

void test_ranks_and_edges() {
  for (int rank = 1; rank <= 5; ++rank) {
    const auto first = [rank](auto all) { return all.resize(rank), all; };
    Tensor tensor{CU_TENSOR_MAP_DATA_TYPE_UINT32,
                  4,
                  first(std::vector<cuuint64_t>{13, 6, 5, 3, 4}),
                  {},
                  {1, 2, 1, 3, 1}};
    DRIVER(tensor.encode({8, 5, 2, 4, 3}));
    for (const Point& corner :
         {Point{0, 0, 0, 0, 0}, {8, 3, 4, 1, 2}, {-4, -1, -1, -2, -1}, {16, 0, 0, 0, 0}}) {
      const auto points = box_at(first(corner), first(Point{8, 3, 2, 2, 3}), tensor.steps);
      tensor.check(request_at(Form(rank - 1), first(corner), 128), points);
      if (corner[0] >= 0)
        tensor.check(request_at(Form(int(Form::Store1d) + rank - 1), first(corner)), points);
    }
  }
}

// The box starts within the swizzle's pattern, and its rows are as long as the span or half of it.
void test_swizzles(CUtensorMapSwizzle first, CUtensorMapSwizzle last) {
  for (int swizzle = first; swizzle <= last; ++swizzle) {
    Tensor tensor{CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, {100, 30}, CUtensorMapSwizzle(swizzle)};
    const int span = 16 << std::min(swizzle, 3);
    for (const int width : {span / 2, span / 4}) {
      DRIVER(tensor.encode({unsigned(width), 21}));
      for (const Form form : {Form::Load2d, Form::Store2d})
        if (swizzle != (form == Form::Load2d ? CU_TENSOR_MAP_SWIZZLE_128B_ATOM_64B
                                             : CU_TENSOR_MAP_SWIZZLE_128B_ATOM_32B_FLIP_8B))
          tensor.check(request_at(form, {88, 11}, 384), box_at({88, 11}, {width, 21}, tensor.steps),
                       width, span - 2 * width);
    }
  }
}

// The axes are W, H, slices of channels, and N.
void test_interleaves() {
  for (const unsigned slice : {16, 32}) {
    Tensor tensor{CU_TENSOR_MAP_DATA_TYPE_FLOAT16, slice,        {10, 6, 3, 2},
                  CUtensorMapSwizzle(slice / 32),  {2, 1, 1, 1}, CUtensorMapInterleave(slice / 16)};
    DRIVER(tensor.encode({8, 4, 1, 2}));
    for (const Form form : {Form::Load4d, Form::Store4d})
      tensor.check(request_at(form, {5, 3, 2, 0}),
                   box_at({5, 3, 2, 0}, {4, 4, 1, 2}, tensor.steps));
  }
}

void test_four_rows() {
  Tensor tensor{CU_TENSOR_MAP_DATA_TYPE_UINT64, 8, {20, 12}, CU_TENSOR_MAP_SWIZZLE_64B};
  DRIVER(tensor.encode({8, 1}));
  std::vector<Point> points;
  for (const int row : {9, 0, 12, 5})
    for (int column = 14; column < 22; ++column) points.push_back({column, row});
  for (const Form form : {Form::Gather, Form::Scatter})
    tensor.check(request_at(form, {14, 9, 0, 12, 5}), points);
}

// An im2col copy takes one tap of a filter for consecutive pixels of a convolution's output. Here
// the filter has three taps on each axis, a padding of 1 and a stride of 2 along W.
void test_im2col() {
  for (int axes = 1; axes <= 3; ++axes) {
    std::vector<cuuint64_t> sizes{24, 7, 3, 2};
    Point outputs{1, 4, 3, 2};
    sizes.resize(axes + 1), sizes.push_back(3);
    outputs.resize(axes + 1), outputs.push_back(40);
    Tensor tensor{
        CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, 2, sizes, CU_TENSOR_MAP_SWIZZLE_32B, {1, 2, 1, 1, 1}};
    DRIVER(tensor.encode(Point(axes, -1), Point(axes, -1), 16, 37));
    Point corner(axes + 2, -1);
    corner.front() = 16, corner.back() = 0;
    const std::vector<Point> bases = box_at(corner, outputs, tensor.steps);
    Request request = request_at(Form(int(Form::Im2col3d) + axes - 1), bases[6]);
    const Point tap{2, 0, 1};
    std::copy(tap.begin(), tap.end(), request.offsets);
    std::vector<Point> points;
    for (int pixel = 6; pixel < 6 + 37; ++pixel) {
      Point base = bases[pixel];
      for (int axis = 0; axis < axes; ++axis) base[axis + 1] += tap[axis];
      for (const Point& point : box_at(base, {16}, tensor.steps)) points.push_back(point);
    }
    tensor.check(request, points);
  }
  Tensor output{CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 4, {8, 5, 3, 2}};
  DRIVER(output.encode({0, 0}, {0, 0}, 8, 16));
  const std::vector<Point> all = box_at({0, 0, 0, 0}, {8, 5, 3, 3}, output.steps);
  output.check(request_at(Form::StoreIm2col4d, all[8 * 18]), {&all[8 * 18], &all[8 * 34]});
}

// A wide copy stays in one row of each image. Its halos follow its own pixels.
void test_wide_im2col() {
  for (const bool has128 : {false, true}) {
    Tensor tensor{CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, {32, 9, 4, 20}, CU_TENSOR_MAP_SWIZZLE_64B};
    DRIVER(cuTensorMapEncodeIm2colWide(&tensor.map, tensor.type, 4, tensor.device,
                                       tensor.sizes.data(), tensor.strides.data(), -1, 0, 32, 25,
                                       tensor.steps.data(), {}, CUtensorMapIm2ColWideMode(has128),
                                       tensor.swizzle, {}, {}));
    Request request = request_at(has128 ? Form::Wide128 : Form::Wide4d, {0, 2, 3, 1});
    request.offsets[0] = 2, request.offsets[1] = 1;
    Point pixels(has128 ? 128 : 25);
    for (size_t index = 0; index < pixels.size(); ++index) pixels[index] = index;
    for (const int halo : has128 ? Point{32, 64, 96, 128, 33, 65, 97, 129} : Point{25, 26})
      pixels.push_back(halo);
    std::vector<Point> points;
    for (const int pixel : pixels)
      for (int channel = 0; channel < 32; ++channel)
        points.push_back({channel, (3 + pixel) % 10, 3, 1 + (3 + pixel) / 10});
    tensor.check(request, points);
  }
}

template <class T>
T element_of(const Bytes& bytes, size_t index) {
  T value;
  std::memcpy(&value, &bytes[index * sizeof value], sizeof value);
  return value;
}

void test_fill_and_rounding() {
  Tensor tensor{CU_TENSOR_MAP_DATA_TYPE_TFLOAT32, 4, {4}};
  tensor.fill = CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA;
  const unsigned given[]{0x3F800FFF, 0x3F801001, 0x3F803000, 0xFF800000};
  const unsigned rounded[]{0x3F800000, 0x3F802000, 0x3F804000, 0xFF800000};
  CU(cudaMemcpy(tensor.device, given, sizeof given, cudaMemcpyHostToDevice));
  DRIVER(tensor.encode({8}));
  const Bytes got = tensor.run({Form::Load1d, {}, {}, 0, 32}, Bytes(kSharedBytes));
  for (unsigned i = 0; i < 4; ++i) {
    CHECK_EQ(element_of<unsigned>(got, i), rounded[i]);
    CHECK(std::isnan(element_of<float>(got, 4 + i)));
  }
}

unsigned bits_at(const unsigned char* bytes, unsigned index, unsigned bits) {
  return (bytes[index * bits / 8] | bytes[index * bits / 8 + 1] << 8) >> index * bits % 8 &
         ((1 << bits) - 1);
}

void test_small_elements() {
  for (const auto type :
       {CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN8B, CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN16B,
        CU_TENSOR_MAP_DATA_TYPE_16U6_ALIGN16B}) {
    const unsigned bits = type == CU_TENSOR_MAP_DATA_TYPE_16U6_ALIGN16B ? 6 : 4;
    const unsigned group = type == CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN8B ? 8 : 16;
    Tensor tensor{type, 1, {256, 3}};
    DRIVER(tensor.encode({128, 2}));
    const Bytes shared = scrambled(kSharedBytes, 3);
    const Bytes got = tensor.run({Form::Load2d, {128, 1}, {}, 0, 32 * bits}, shared);
    for (unsigned i = 0; i < 256; ++i)
      CHECK_EQ(bits_at(&got[i / 16 * group], i % 16, bits),
               bits_at(tensor.at({0, int(1 + i / 128)}), 128 + i % 128, bits));
    if (bits != 6) continue;
    tensor.run({Form::Store2d, {128, 0}}, shared);
    tensor.host = tensor.device.read();
    for (unsigned i = 0; i < 256; ++i)
      CHECK_EQ(bits_at(tensor.at({0, int(i / 128)}), 128 + i % 128, 6), shared[i] % 64U);
  }
}

void test_reduction() {
  Tensor tensor{CU_TENSOR_MAP_DATA_TYPE_UINT32, 4, {6, 5}};
  DRIVER(tensor.encode({4, 3}));
  const Bytes shared = scrambled(kSharedBytes, 4);
  tensor.run({Form::Add2d, {4, 3}}, shared);
  for (int i = 0; i < 12; ++i)
    if (unsigned char* element = tensor.at({4 + i % 4, 3 + i / 4}))
      *reinterpret_cast<unsigned*>(element) += element_of<unsigned>(shared, i);
  CHECK_EQ(tensor.device.read(), tensor.host);
}

void test_changed_maps() {
  Tensor tensor{CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, {20, 9}, CU_TENSOR_MAP_SWIZZLE_32B};
  Tensor other{tensor.type, 2, tensor.sizes, tensor.swizzle};
  const std::vector<Point> points = box_at({8, 6}, {16, 4}, tensor.steps);
  DRIVER(other.encode({16, 4}));
  tensor.map = other.map;
  DRIVER(cuTensorMapReplaceAddress(&tensor.map, tensor.device));
  tensor.check(request_at(Form::Store2d, {8, 6}), points);

  const Buffer<CUtensorMap> built(1);
  build_map<<<1, 32>>>(built, other.device);
  other.stored = built;
  other.strides[0] = 48;
  other.check(request_at(Form::Load2d, {8, 6}), points);
}

int main() {
  test_ranks_and_edges();
  test_swizzles(CU_TENSOR_MAP_SWIZZLE_32B, CU_TENSOR_MAP_SWIZZLE_128B);
  test_fill_and_rounding();
  test_reduction();
  test_changed_maps();
  test_im2col();
  test_interleaves();
#ifdef BLACKWELL
  test_swizzles(CU_TENSOR_MAP_SWIZZLE_128B_ATOM_32B, CU_TENSOR_MAP_SWIZZLE_128B_ATOM_64B);
  test_four_rows();
  test_wide_im2col();
  test_small_elements();
#endif
  return pass();
}
