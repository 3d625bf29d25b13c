// Errors, empty problems, streams and graphs. The program's argument names the test.

#include <string_view>

#include "harness.h"

namespace {

/// `info` gives the position of the first bad argument, and nothing else is written.
void testBadArguments() {
  const Matrix host = randomMatrix(3, 3);
  const DeviceMatrix a(host);
  const DeviceMatrix w(3, 1);
  Scratch scratch;
  int* info = scratch.info;
  const auto expectBad = [&](cusolverStatus_t status, int position,
                             std::source_location where = std::source_location::current()) {
    check_eq(status, CUSOLVER_STATUS_INVALID_VALUE, "the status", int(where.line()));
    scratch.expectInfo(-position, where);
  };
  const cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
  expectBad(cusolverDnDpotrf(handle, CUBLAS_FILL_MODE_FULL, -1, a, 3, w, 1, info), 1);
  expectBad(cusolverDnDpotrf(handle, lower, -1, a, 0, w, 1, info), 2);
  expectBad(cusolverDnDpotrf(handle, lower, 3, nullptr, 3, w, 1, info), 3);
  expectBad(cusolverDnDpotrf(handle, lower, 3, a, 2, w, 1, info), 4);
  expectBad(cusolverDnDpotrfBatched(handle, lower, 3, a, 3, info, 0), 6);
  expectBad(cusolverDnXpotrf(handle, nullptr, lower, 3, type, a, 2, type, w, 8, nullptr, 0, info),
            6);
  expectBad(cusolverDnXpotrf(handle, nullptr, lower, 3, CUDA_R_16F, a, 3, CUDA_R_16F, w, 8, nullptr,
                             0, info),
            4);
  expectBad(cusolverDnDgetrs(handle, CUBLAS_OP_N, 3, 1, a, 3, nullptr, w, 2, info), 8);
  expectBad(cusolverDnDorgqr(handle, 2, 3, 1, a, 3, w, w, 1, info), 2);
  expectBad(
      cusolverDnZunmqr(handle, CUBLAS_SIDE_LEFT, CUBLAS_OP_T, 1, 1, 1, a, 1, w, a, 1, w, 1, info),
      2);
  expectBad(cusolverDnDgesvd(handle, 'O', 'O', 3, 3, a, 3, w, a, 3, a, 3, w, 1, nullptr, info), 2);
  expectBad(cusolverDnDgesvd(handle, 'N', 'A', 3, 3, a, 3, w, a, 3, a, 2, w, 1, nullptr, info), 11);
  CHECK_EQ(cusolverDnDgeqrf_bufferSize(handle, -1, 3, a, 3, &scratch.lwork),
           CUSOLVER_STATUS_INVALID_VALUE);
  OK(cusolverDnDgeqrf_bufferSize(handle, 3, 2, a, 2, &scratch.lwork));  // As CuPy calls it
  CHECK_EQ(cusolverDnDpotrf(nullptr, lower, 3, a, 3, w, 1, info), CUSOLVER_STATUS_NOT_INITIALIZED);
  CHECK_EQ(cusolverDnDsytrf(handle, lower, 3, a, 3, nullptr, w, 1, info),
           CUSOLVER_STATUS_NOT_SUPPORTED);
  CHECK(a.read().values == host.values);
}

void testEmptyProblems() {
  Scratch scratch;
  OK(cusolverDnDgetrf(handle, 0, 5, nullptr, 1, nullptr, nullptr, scratch.info));
  scratch.expectInfo();
  OK(cusolverDnDsyevd(handle, CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER, 0, nullptr, 1,
                      nullptr, nullptr, 0, scratch.info));
  scratch.expectInfo();
  // The product of no reflectors is the identity.
  const DeviceMatrix q(3, 3);
  OK(cusolverDnDorgqr(handle, 3, 3, 0, q, q.ld, nullptr, nullptr, 0, scratch.info));
  CHECK(q.read().values == identity(3).values);
}

/// Enough matrices for several tasks. The eigenvalues of [k 1; 1 k] are k - 1 and k + 1.
void testLargeBatch() {
  const int count = 500;
  const DeviceMatrix a(generate(2, 2 * count, [](int i, int j) { return i == j % 2 ? j / 2 : 1; }));
  const DeviceMatrix w(2 * count, 1);
  Scratch scratch(count);
  OK(cusolverDnDsyevjBatched(handle, CUSOLVER_EIG_MODE_NOVECTOR, CUBLAS_FILL_MODE_LOWER, 2, a, a.ld,
                             w, nullptr, 0, scratch.info, nullptr, count));
  scratch.expectInfo();
  expectEqual({w.read()},
              {generate(2 * count, 1, [](int i, int) { return i / 2 + i % 2 * 2 - 1; })});
}

void testExpertSolver() {
  cusolverDnIRSParams_t params = nullptr;
  cusolverDnIRSInfos_t infos = nullptr;
  OK(cusolverDnIRSParamsCreate(&params));
  OK(cusolverDnIRSInfosCreate(&infos));
  Scratch scratch;
  CHECK_EQ(cusolverDnIRSXgesv_bufferSize(handle, params, 2, 1, &scratch.bytes),
           CUSOLVER_STATUS_IRS_PARAMS_INVALID_PREC);
  OK(cusolverDnIRSParamsSetSolverPrecisions(params, CUSOLVER_R_64F, CUSOLVER_R_16F));
  OK(cusolverDnIRSParamsSetRefinementSolver(params, CUSOLVER_IRS_REFINE_CLASSICAL));
  OK(cusolverDnIRSXgesv_bufferSize(handle, params, 2, 1, &scratch.bytes));
  const DeviceMatrix regular(Matrix{2, 2, {0, 2, 4, 0}});
  const DeviceMatrix singular(Matrix{2, 2, {1, 2, 2, 4}});
  const DeviceMatrix b(Matrix{2, 1, {8, 2}});
  const DeviceMatrix x(2, 1);
  int iterations = -1;
  const auto solve = [&](const DeviceMatrix& a) {
    return cusolverDnIRSXgesv(handle, params, infos, 2, 1, a, a.ld, b, 2, x, 2, scratch,
                              scratch.bytes, &iterations, scratch.info);
  };
  OK(solve(regular));
  CHECK(iterations >= 0 && x.read().values == (std::vector<Complex>{1, 2}));
  CHECK(solve(singular) != CUSOLVER_STATUS_SUCCESS && iterations < 0);
  scratch.expectInfo(2);
  OK(cusolverDnIRSInfosDestroy(infos));
  OK(cusolverDnIRSParamsDestroy(params));
}

/// Each launch of the graph takes one more square root.
void testGraph() {
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  const DeviceMatrix a(Matrix{1, 1, {81}});
  Scratch scratch;
  CU(cudaStreamCreate(&stream));
  OK(cusolverDnSetStream(handle, stream));
  CU(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  OK(cusolverDnDpotrf(handle, CUBLAS_FILL_MODE_LOWER, 1, a, 1, nullptr, 0, scratch.info));
  CU(cudaStreamEndCapture(stream, &graph));
  CU(cudaGraphInstantiate(&executable, graph, 0));
  for (int launch = 0; launch < 2; ++launch) CU(cudaGraphLaunch(executable, stream));
  scratch.expectInfo();
  CHECK_EQ(a.read()(0, 0).real(), 3);
}

void testInterface() {
  testBadArguments();
  testEmptyProblems();
  testLargeBatch();
  testExpertSolver();
  testGraph();
  int version = 0;
  OK(cusolverGetVersion(&version));
  std::cout << "version " << version << '\n';
}

/// Three pivots of zero, which are 32 bits wide.
void misusePivots(bool asWide) {
  const DeviceMatrix a(identity(3));
  const Buffer<int> pivots(3);
  if (asWide) {
    OK(cusolverDnXgetrf(handle, nullptr, 3, 3, type, a, a.ld,
                        reinterpret_cast<int64_t*>(pivots.ptr), type, nullptr, 0, nullptr, 0,
                        nullptr));
    cudaDeviceSynchronize();
  } else {
    OK(cusolverDnDgetrs(handle, CUBLAS_OP_N, 3, 1, a, a.ld, pivots, a, a.ld, nullptr));
    CHECK(cudaDeviceSynchronize() != cudaSuccess);
  }
}

}  // namespace

int main(int argc, char** argv) {
  CHECK_EQ(argc, 2);
  const std::string_view test = argv[1];
  OK(cusolverDnCreate(&handle));
  if (test == "factorisations") {
    forEachType(testFactorisations);
  } else if (test == "spectra") {
    forEachType(testSpectra);
  } else if (test == "interface") {
    testInterface();
  } else {
    misusePivots(test == "short");
  }
  OK(cusolverDnDestroy(handle));
  return pass();
}
