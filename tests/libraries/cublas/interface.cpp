// Handles, streams, graphs, copies and errors, through the functions that the program is linked to.

#include <cublasXt.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <atomic>
#include <cstring>
#include <thread>

#include "lt.h"

namespace cublas_test {
namespace {

void works(cudaError_t error) { expect(error == cudaSuccess, cudaGetErrorName(error)); }

void checkSettings() {
  expect(dlsym(dlopen("libcublas.so.13", RTLD_NOW), "cublasLtMatmul") != nullptr,
         "cuBLASLt behind cuBLAS, where Triton looks for it");
  int version = 0;
  int minor = -1;
  succeeds(cublasGetVersion(theHandle(), &version), "the version");
  succeeds(cublasGetProperty(MINOR_VERSION, &minor), "a property");
  expect(version / 10000 == CUBLAS_VER_MAJOR && version / 100 % 100 == minor &&
             cublasLtGetVersion() == size_t(version),
         "the versions");
  expect(cublasGetCudartVersion() / 1000 == CUDART_VERSION / 1000, "the runtime's version");
  expect(std::strcmp(cublasGetStatusName(CUBLAS_STATUS_NOT_SUPPORTED),
                     "CUBLAS_STATUS_NOT_SUPPORTED") == 0,
         "a status's name");

  const auto wanted =
      cublasMath_t(CUBLAS_TF32_TENSOR_OP_MATH | CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
  cublasMath_t mode = CUBLAS_DEFAULT_MATH;
  succeeds(cublasSetMathMode(theHandle(), wanted), "setting the mode");
  expect(cublasSetMathMode(theHandle(), cublasMath_t(7)) == CUBLAS_STATUS_INVALID_VALUE,
         "an invalid mode");
  expect(cublasGetMathMode(theHandle(), &mode) == CUBLAS_STATUS_SUCCESS && mode == wanted,
         "the mode");
  expect(cublasGetMathMode(nullptr, &mode) == CUBLAS_STATUS_NOT_INITIALIZED, "a null handle");
  const Operand workspace(CUDA_R_32F, Dense::filled(64, 1, 0));
  succeeds(cublasSetWorkspace(theHandle(), workspace.data(), 256), "a workspace");
  expect(cublasSetWorkspace(theHandle(), workspace.data<char>() + 16, 240) ==
             CUBLAS_STATUS_INVALID_VALUE,
         "a misaligned workspace");
}

/// The call must return while its stream is held up, and keep the value that alpha had.
void checkAsynchrony(cudaStream_t stream) {
  const Operand x(CUDA_R_32F, Dense::filled(5, 1, 2));
  std::atomic<bool> released = false;
  works(cudaLaunchHostFunc(
      stream, [](void* flag) { static_cast<std::atomic<bool>*>(flag)->wait(false); }, &released));
  works(cudaMemsetAsync(x.data(), 0, sizeof(float), stream));
  float alpha = 3;
  succeeds(cublasSaxpy(theHandle(), 1, &alpha, x.data<float>() + 1, 1, x.data<float>(), 1), "axpy");
  std::memset(&alpha, 0, sizeof alpha);
  released = true;
  released.notify_all();
  float sum = 0;
  succeeds(cublasSasum(theHandle(), 5, x.data<float>(), 1, &sum), "asum");
  expect(sum == 14, "the order of a stream");
}

/// A graph keeps a scalar from the host, and reads one on the device at each launch.
void checkGraph(cudaStream_t stream) {
  const Operand x(CUDA_R_32F, Dense::filled(3, 1, 1));
  const Operand factor(CUDA_R_32F, Dense::filled(1, 1, 1));
  const float two = 2;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  works(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  succeeds(cublasSscal(theHandle(), 1, &two, factor.data<float>(), 1), "scal");
  succeeds(cublasSetPointerMode(theHandle(), CUBLAS_POINTER_MODE_DEVICE), "the pointer mode");
  succeeds(cublasSscal(theHandle(), 3, factor.data<float>(), x.data<float>(), 1), "scal");
  succeeds(cublasSetPointerMode(theHandle(), CUBLAS_POINTER_MODE_HOST), "the pointer mode");
  works(cudaStreamEndCapture(stream, &graph));
  x.expectToBe(Dense::filled(3, 1, 1));
  works(cudaGraphInstantiate(&executable, graph));
  for (int i = 0; i < 3; ++i) works(cudaGraphLaunch(executable, stream));
  x.expectToBe(Dense::filled(3, 1, 2 * 4 * 8));

  float result = -1;
  works(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  expect(cublasSasum(theHandle(), 3, x.data<float>(), 1, &result) != CUBLAS_STATUS_SUCCESS &&
             result == -1,
         "a result on the host in a graph");
  expect(cudaStreamEndCapture(stream, &graph) == cudaErrorStreamCaptureInvalidated,
         "the end of that capture");
}

void checkTransfers(cudaStream_t stream) {
  const std::vector<float> host{1, 2, -1, 3, 4, -1, 5, 6};
  const Operand matrix(CUDA_R_32F, Dense::filled(2, 3, 0), Storage::general(2, 3, 4));
  succeeds(cublasSetMatrix(2, 3, 4, host.data(), 3, matrix.data(), 4), "cublasSetMatrix");
  matrix.expectToBe({2, 3, [](Size i, Size j) { return double(1 + i + 2 * j); }});
  succeeds(cublasSetVectorAsync_64(2, 4, &host[2], 3, matrix.data(), 1, stream),
           "cublasSetVectorAsync");
  std::vector<float> back(6);
  succeeds(cublasGetMatrixAsync(2, 3, 4, matrix.data(), 4, back.data(), 2, stream),
           "cublasGetMatrixAsync");
  works(cudaStreamSynchronize(stream));
  expect(back == std::vector<float>{-1, -1, 3, 4, 5, 6}, "a matrix read back");
  succeeds(cublasGetVector(3, 4, matrix.data<float>() + 1, 4, back.data(), 2), "cublasGetVector");
  expect(back == std::vector<float>{-1, -1, 4, 4, 6, 6}, "a row read back");
  expect(cublasSetVector(3, 4, host.data(), 0, matrix.data(), 1) == CUBLAS_STATUS_INVALID_VALUE,
         "an increment of zero");
}

/// Each argument of a valid call is spoilt in turn.
void checkInvalidArguments(Trial& trial) {
  struct Case {
    const char* name;
    Words valid;
    std::vector<std::pair<int, int>> spoilt;  ///< Positions and values
  };
  const Dense values = Dense::filled(4, 4, 1);
  const Operand a(CUDA_R_32F, values);
  const Operand c(CUDA_R_32F, values);
  void* one = trial.scalar(1);
  const std::vector<Case> cases{
      {"Sgemm_v2",
       {0, 1, 4, 3, 2, one, a, 4, a, 3, one, c, 4},
       {{0, 3}, {1, -1}, {2, -1}, {3, -1}, {4, -1}, {5, 0}, {7, 3}, {9, 2}, {10, 0}, {12, 3}}},
      {"SgemmStridedBatched", {0, 0, 2, 2, 2, one, a, 2, 4, a, 2, 4, one, c, 2, 4, 2}, {{16, -1}}},
      {"Sgemv_v2",
       {0, 4, 3, one, a, 4, a, 1, one, c, 1},
       {{0, 3}, {1, -1}, {2, -1}, {5, 3}, {7, 0}, {10, 0}}},
      {"Sgbmv_v2", {0, 4, 4, 1, 1, one, a, 3, a, 1, one, c, 1}, {{3, -1}, {4, -1}, {7, 2}}},
      {"Ssbmv_v2", {0, 4, 1, one, a, 2, a, 1, one, c, 1}, {{0, 2}, {1, -1}, {2, -1}, {5, 1}}},
      {"Strsv_v2", {0, 0, 0, 4, a, 4, c, 1}, {{0, 2}, {1, 3}, {2, 2}, {3, -1}, {5, 3}, {7, 0}}},
      {"Ssyr2_v2", {0, 4, one, a, 1, a, 1, c, 4}, {{1, -1}, {2, 0}, {4, 0}, {6, 0}, {8, 3}}},
      {"Strsm_v2", {1, 0, 0, 0, 2, 4, one, a, 4, c, 2}, {{0, 2}, {4, -1}, {8, 3}, {10, 1}}},
      {"Ssyrk_v2", {0, 1, 2, 4, one, a, 4, one, c, 2}, {{0, 2}, {1, 3}, {3, -1}, {6, 3}, {9, 1}}},
      {"Sgeam", {0, 0, 3, 3, one, c, 3, one, a, 3, c, 3}, {{0, 1}, {6, 4}}},
      {"Sdot_v2", {4, a, 1, a, 1, one}, {{5, 0}}},
  };
  for (const Case& each : cases) {
    for (const auto& [position, value] : each.spoilt) {
      Words arguments = each.valid;
      arguments[position] = value;
      expect(trial.tryCall(each.name, arguments) == CUBLAS_STATUS_INVALID_VALUE,
             "the status of an invalid argument");
    }
  }
  c.expectToBe(values);
  for (const Case& each : cases) trial.call(each.name, each.valid);

  int info = 0;
  expect(cublasSgetrsBatched(theHandle(), CUBLAS_OP_N, 4, 1, nullptr, 4, nullptr, nullptr, 3, &info,
                             0) == CUBLAS_STATUS_INVALID_VALUE &&
             info == -8,
         "the position of ldb");
}

/// The test's pattern has the line that each of these prints once.
void checkRefusals() {
  const LtOperand a(CUDA_R_32F, Dense::filled(1, 1, 1));
  auto* x = a.data<float>();
  const float one = 1;
  const int64_t huge = int64_t{1} << 31;
  LtMatmul matmul(CUBLAS_COMPUTE_32F, CUDA_R_32F);
  matmul.set(CUBLASLT_MATMUL_DESC_TRANSC, int(CUBLAS_OP_T));
  LtMatrix matrix = a.matrix;
  cublasLtMatmulHeuristicResult_t result{};
  for (int i = 0; i < 2; ++i) {
    for (const cublasStatus_t status :
         {cublasGemmEx(theHandle(), CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &one, x, CUDA_R_32F, 1, x,
                       CUDA_R_16F, 1, &one, x, CUDA_R_32F, 1, CUBLAS_COMPUTE_32F,
                       CUBLAS_GEMM_DEFAULT),
          cublasSgemm_64(theHandle(), CUBLAS_OP_N, CUBLAS_OP_N, huge, 1, 1, &one, x, huge, x, 1,
                         &one, x, huge),
          cublasLoggerConfigure(1, 1, 0, nullptr),
          matmul.search(matrix, matrix, matrix, matrix, result)})
      expect(status == CUBLAS_STATUS_NOT_SUPPORTED, "a refusal");
  }
}

void checkLtAttributes() {
  cublasLtHandle_t handle = nullptr;
  succeeds(cublasLtCreate(&handle), "cublasLtCreate");
  LtMatmul matmul(CUBLAS_COMPUTE_32F, CUDA_R_32F);
  matmul.set(CUBLASLT_MATMUL_DESC_B_SCALE_MODE, 3);
  int32_t value = -1;
  size_t size = 0;
  succeeds(cublasLtMatmulDescGetAttribute(matmul.descriptor(), CUBLASLT_MATMUL_DESC_B_SCALE_MODE,
                                          &value, sizeof value, &size),
           "getting");
  expect(value == 3 && size == sizeof value, "an attribute read back");
  succeeds(cublasLtMatmulDescGetAttribute(matmul.descriptor(), CUBLASLT_MATMUL_DESC_BIAS_POINTER,
                                          nullptr, 0, &size),
           "asking for a size");
  expect(size == sizeof(void*), "an attribute's size");
  expect(cublasLtMatmulDescSetAttribute(matmul.descriptor(), CUBLASLT_MATMUL_DESC_BIAS_POINTER,
                                        &value, sizeof value) == CUBLAS_STATUS_INVALID_VALUE,
         "an attribute of the wrong size");

  int count = 0;
  cublasLtMatmulAlgo_t algorithm{};
  cublasLtMatmulHeuristicResult_t result{};
  const Type f32 = CUDA_R_32F;
  succeeds(cublasLtMatmulAlgoGetIds(handle, CUBLAS_COMPUTE_32F, f32, f32, f32, f32, f32, 1, &value,
                                    &count),
           "listing algorithms");
  succeeds(cublasLtMatmulAlgoInit(handle, CUBLAS_COMPUTE_32F, f32, f32, f32, f32, f32, value,
                                  &algorithm),
           "making an algorithm");
  succeeds(cublasLtMatmulAlgoConfigGetAttribute(&algorithm, CUBLASLT_ALGO_CONFIG_SPLITK_NUM, &value,
                                                sizeof value, nullptr),
           "its splits");
  succeeds(
      cublasLtMatmulAlgoCapGetAttribute(&algorithm, CUBLASLT_ALGO_CAP_TILE_IDS, nullptr, 0, &size),
      "its tiles");
  expect(count == 1 && value == 1 && size == 0, "the algorithm");
  LtLayout square(f32, 4, 4, 4);
  LtLayout wide(f32, 4, 5, 4);
  const auto checkWith = [&](LtLayout& a) {
    return cublasLtMatmulAlgoCheck(handle, matmul.descriptor(), &a.opaque, &square.opaque,
                                   &square.opaque, &square.opaque, &algorithm, &result);
  };
  expect(
      checkWith(square) == CUBLAS_STATUS_SUCCESS && checkWith(wide) == CUBLAS_STATUS_INVALID_VALUE,
      "shapes that do and do not fit");
  succeeds(cublasLtDestroy(handle), "cublasLtDestroy");
}

void checkXt() {
  cublasXtHandle_t handle = nullptr;
  int device = 0;
  succeeds(cublasXtCreate(&handle), "cublasXtCreate");
  succeeds(cublasXtDeviceSelect(handle, 1, &device), "cublasXtDeviceSelect");
  const std::vector<double> a{1, 2, 3, 4};
  const Operand b(CUDA_R_64F, 2 * Dense::identity(2));
  std::vector<double> c(4, 1);
  const double one = 1;
  succeeds(cublasXtDgemm(handle, CUBLAS_OP_T, CUBLAS_OP_N, 2, 2, 2, &one, a.data(), 2,
                         b.data<double>(), 2, &one, c.data(), 2),
           "cublasXtDgemm");
  expect(c == std::vector<double>{3, 7, 5, 9}, "a product in host memory");
  succeeds(cublasXtDestroy(handle), "cublasXtDestroy");
}

/// Each thread has its own handle and stream, so the BLAS is entered from several at once.
void checkThreads() {
  const Dense a = Dense::random(CUDA_R_32F, 130, 130);
  const Operand input(CUDA_R_32F, a);
  const Operand sums(CUDA_R_32F, Dense::filled(130, 4 * 130, 0));
  std::vector<std::thread> threads;
  threads.reserve(4);
  for (Size t = 0; t < 4; ++t) {
    threads.emplace_back([&, t] {
      cublasHandle_t handle = nullptr;
      const float one = 1;
      succeeds(cublasCreate(&handle), "cublasCreate");
      succeeds(cublasSetStream(handle, cudaStreamPerThread), "cublasSetStream");
      for (int i = 0; i < 20; ++i) {
        succeeds(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 130, 130, 130, &one,
                             input.data<float>(), 130, input.data<float>(), 130, &one,
                             sums.data<float>() + t * 130 * 130, 130),
                 "cublasSgemm");
      }
      succeeds(cublasDestroy(handle), "cublasDestroy");
    });
  }
  for (std::thread& thread : threads) thread.join();
  const Dense square = 20 * (a * a);
  sums.expectToBe({130, 4 * 130, [&](Size i, Size j) { return square(i, j % 130); }});
}

}  // namespace

void testInterface() {
  checkSettings();
  cudaStream_t stream = nullptr;
  works(cudaStreamCreate(&stream));
  succeeds(cublasSetStream(theHandle(), stream), "cublasSetStream");
  checkAsynchrony(stream);
  checkGraph(stream);
  checkTransfers(stream);
  checkRefusals();
  runTrials({CUDA_R_32F}, 4, checkInvalidArguments);
  checkLtAttributes();
  checkXt();
  checkThreads();
}

void makeMistake(const std::string& name) {
  const bool isShort = name != "unwritten";
  const Operand whole(CUDA_R_32F, Dense::filled(8, 8, 1));
  const Operand result(CUDA_R_32F, Dense::filled(8, 8, 1));
  void* faulty = nullptr;
  works(cudaMalloc(&faulty, (isShort ? 63 : 64) * sizeof(float)));
  works(cudaMemset(faulty, 0, 63 * sizeof(float)));
  const std::vector<void*> pointers{whole.data(), faulty, result.data()};
  const Operand array(static_cast<const void*>(pointers.data()), 3 * sizeof(void*));
  const float one = 1;
  if (name == "short_in_batch") {
    cublasSgemmBatched(theHandle(), CUBLAS_OP_N, CUBLAS_OP_N, 8, 8, 8, &one, array.data<float*>(),
                       8, array.data<float*>() + 1, 8, &one, array.data<float*>() + 2, 8, 1);
  } else {
    cublasSgemm(theHandle(), CUBLAS_OP_N, CUBLAS_OP_N, 8, 8, 8, &one, whole.data<float>(), 8,
                static_cast<float*>(faulty), 8, &one, result.data<float>(), 8);
  }
  cudaFree(faulty);
}

}  // namespace cublas_test
