// Launches that are large enough to be specialised for their thread blocks: reshaped, split into
// rows, with a version for the interior, or with their barrier loops unrolled. Each thread must
// still run exactly once.

#include "../check.h"

namespace {

__device__ int3 position() {
  return make_int3(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                   blockIdx.z * blockDim.z + threadIdx.z);
}

// It has no test of the edges, so a thread too many would add to another's cell.
template <bool IsColumnMajor>
__global__ void visit(unsigned* cells) {
  const int3 at = position();
  const int width = gridDim.x * blockDim.x, height = gridDim.y * blockDim.y;
  const int inPlane = IsColumnMajor ? at.x * height + at.y : at.y * width + at.x;
  cells[at.z * width * height + inPlane] += 1 + at.x + 1000 * at.y + 1000000 * at.z;
}

template <bool IsColumnMajor>
void checkVisits(dim3 grid, dim3 block) {
  const unsigned width = grid.x * block.x, height = grid.y * block.y, depth = grid.z * block.z;
  std::vector<unsigned> expected(width * height * depth + 4096);
  for (unsigned z = 0; z < depth; ++z)
    for (unsigned y = 0; y < height; ++y)
      for (unsigned x = 0; x < width; ++x)
        expected[z * width * height + (IsColumnMajor ? x * height + y : y * width + x)] =
            1 + x + 1000 * y + 1000000 * z;
  Buffer<unsigned> cells(expected.size());
  visit<IsColumnMajor><<<grid, block>>>(cells);
  CHECK_EQ(cells.read(), expected);
}

__global__ void cropRows(int count, int width, int pitch, const unsigned* in, unsigned* out) {
  for (int i = position().x; i < count; i += gridDim.x * blockDim.x)
    out[i] = in[i / width * pitch + i % width] + in[i % 56];
}

void checkRows(int width) {
  constexpr int kCount = 40001;
  const int pitch = width + 3;
  std::vector<unsigned> in((kCount / width + 1) * pitch), expected(kCount);
  for (size_t i = 0; i < in.size(); ++i) in[i] = mix(i);
  for (int i = 0; i < kCount; ++i) expected[i] = in[i / width * pitch + i % width] + in[i % 56];
  Buffer<unsigned> source(in), out(kCount);
  cropRows<<<130, 128>>>(kCount, width, pitch, source, out);
  CHECK_EQ(out.read(), expected);
}

__host__ __device__ int clampedTo(int size, int index) {
  const int notBelow = index < 0 ? 0 : index;
  return notBelow < size - 1 ? notBelow : size - 1;
}

__host__ __device__ unsigned sumOfNeighbours(const unsigned* image, int x, int y, int width,
                                             int height) {
  unsigned sum = image[y * width + (x == 0 ? width - 1 : x - 1)];
  for (int row = y - 1; row <= y + 1; ++row)
    for (int column = x - 2; column <= x + 2; ++column)
      sum = 3 * sum + image[clampedTo(height, row) * width + clampedTo(width, column)];
  return sum;
}

// The grid has a plane of thread blocks for each image.
__global__ void blur(const unsigned* in, unsigned* out, int width, int height) {
  const int3 at = position();
  const size_t image = size_t{blockIdx.z} * width * height;
  if (at.x < width && at.y < height)
    out[image + at.y * width + at.x] = sumOfNeighbours(in + image, at.x, at.y, width, height);
}

void checkBlur(int width, int height) {
  constexpr int kImages = 3;
  const int size = width * height;
  std::vector<unsigned> in(kImages * size), expected(in.size());
  for (int i = 0; i < kImages * size; ++i) in[i] = mix(i);
  for (int i = 0; i < kImages * size; ++i)
    expected[i] = sumOfNeighbours(&in[i - i % size], i % width, i % size / width, width, height);
  Buffer<unsigned> source(in), out(in.size());
  blur<<<dim3(width / 16 + 1, height / 16 + 1, kImages), dim3(16, 16)>>>(source, out, width,
                                                                         height);
  CHECK_EQ(out.read(), expected);
}

__global__ void sumInTree(unsigned* sums) {
  extern __shared__ unsigned partial[];
  partial[threadIdx.x] = mix(position().x);
  __syncthreads();
  for (unsigned stride = blockDim.x / 2; stride > 0; stride /= 2) {
    if (threadIdx.x < stride) partial[threadIdx.x] += partial[threadIdx.x + stride];
    __syncthreads();
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}

void checkTree(unsigned threads) {
  constexpr unsigned kCount = 1 << 15;
  std::vector<unsigned> expected(kCount / threads);
  for (unsigned i = 0; i < kCount; ++i) expected[i / threads] += mix(i);
  Buffer<unsigned> sums(expected.size());
  sumInTree<<<kCount / threads, threads, threads * sizeof(unsigned)>>>(sums);
  CHECK_EQ(sums.read(), expected);
}

}  // namespace

int main() {
  checkVisits<false>({13, 7}, {16, 16});
  checkVisits<false>({1, 90}, {16, 16});
  checkVisits<false>({7, 5, 3}, {8, 7, 4});
  checkVisits<false>({1700}, {10});
  checkVisits<false>({190, 90}, {1});
  checkVisits<true>({13, 7}, {16, 16});
  checkVisits<true>({3, 19}, {32, 11});
  for (const int width : {1, 15, 16, 33, 777, 50000}) checkRows(width);
  for (const int width : {3, 64, 123}) checkBlur(width, 400);
  for (const unsigned threads : {16U, 256U, 1024U}) checkTree(threads);
  return pass();
}
