// The program of docs/checking.md. version-1.jsonl names its lines, so they must not move.
__global__ void blur(const float* in, float* out, int count) {
  __shared__ float tile[256];
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index > count) return;
  tile[threadIdx.x] = __ldg(in + index);
  if (index < count) out[index] = (tile[threadIdx.x] + tile[threadIdx.x / 2]) / 2;
}

int main() {
  float *in, *out;
  cudaMalloc(&in, 1000 * sizeof(float));
  cudaMalloc(&out, 1000 * sizeof(float));
  cudaMemset(in, 0, 1000 * sizeof(float));
  blur<<<4, 256>>>(in, out, 1000);
  cudaFree(in);
}
