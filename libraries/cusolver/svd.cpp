// The singular value decomposition: gesvd, and its forms that use the Jacobi method (j), the polar
// decomposition (p), an approximation (a) or random sampling (r). LAPACK's gesdd computes them all.

#include <algorithm>

#include "libraries/cusolver/blocked.h"
#include "libraries/cusolver/call.h"
#include "libraries/cusolver/typed_lapack.h"

namespace ocelot::libraries::cusolver {
namespace {

/// Where the results go. Each takes as many values or vectors as it has room for, which may be
/// none.
struct SvdResults {
  Batch values{};
  Batch u{};
  Batch vAdjoint{};
  Batch v{};
  bool sorts = true;
  bool isJacobi = false;
};

int decomposeSvd(const Matrix& original, const SvdResults& results, int member) {
  const int m = original.rows;
  const int n = original.columns;
  const int steps = std::min(m, n);
  if (!isFinite(original)) {
    for (const Batch& result : {results.values, results.u, results.vAdjoint, results.v})
      fillWithNaN(result[member]);
    return results.isJacobi ? steps + 1 : std::max(1, steps - 1);
  }
  const int wanted = std::max({results.u.columns, results.vAdjoint.rows, results.v.columns});
  char job = wanted > steps ? 'A' : 'S';
  if (wanted == 0 && results.sorts) job = 'N';
  const auto countFor = [&](int size) {
    return job == 'N' ? 0 : std::min(size, std::max(steps, wanted));
  };

  // In single precision, gesdd is less accurate than CuPy's tests expect of cuSOLVER.
  const TemporaryMatrix a(doubleTypeOf(original.type), m, n);
  copy(original, a);
  const TemporaryMatrix values(Type::D, 1, steps);
  const TemporaryMatrix u(a.type, m, countFor(m));
  const TemporaryMatrix vAdjoint(a.type, countFor(n), n);
  const int info = CALL_LAPACK(a.type, gesdd, job, m, n, a.elements(), a.ld, values.elements(),
                               u.elements(), u.ld, vAdjoint.elements(), vAdjoint.ld);
  copyAdjoint(vAdjoint, results.v[member]);
  if (!results.sorts && info == 0) {
    const std::vector<int> places = unsortedOrder(m >= n ? vAdjoint.transposed() : Matrix(u));
    permuteColumns(values, places);
    permuteColumns(u, places);
    if (results.v.columns != 0) permuteColumns(results.v[member], places);
  }
  copy(values, results.values[member]);
  copy(u, results.u[member]);
  copy(vAdjoint, results.vAdjoint[member]);
  return info != 0 && results.isJacobi ? steps + 1 : info;
}

double flopsOfSvd(const Matrix& a, bool wantsVectors) {
  const double steps = std::min(a.rows, a.columns);
  const double longer = std::max(a.rows, a.columns);
  return steps * steps * (wantsVectors ? 6 * longer + 20 * steps : 4 * longer - 4 * steps / 3);
}

cusolverStatus_t submitSvd(Call& call, const Batch& a, const SvdResults& results) {
  const bool wantsVectors = results.u.columns + results.vAdjoint.rows + results.v.columns != 0;
  return call.submit(flopsOfSvd(a, wantsVectors),
                     [=](int member) { return decomposeSvd(a[member], results, member); });
}

/// The arguments that all the functions have.
struct SvdArguments {
  int64_t m;
  int64_t n;
  const void* A;
  int64_t lda;
  const void* S;
  const void* U;
  int64_t ldu;
  const void* V;
  int64_t ldv;

  Batch matrix(Call& call, OperandUse use, std::optional<int64_t> stride = {}) const {
    return call.matrix("A", use, {A, call.size("m", m), call.size("n", n), false, stride}, "lda",
                       lda);
  }
  Batch values(Call& call, int count, std::optional<int64_t> stride = {}) const {
    return call.vector("S", OperandUse::Write, realTypeOf(call.type()), S, count, stride);
  }
  Batch left(Call& call, int count, std::optional<int64_t> stride = {}) const {
    return call.matrix("U", OperandUse::Write, {U, int(m), count, false, stride}, "ldu", ldu);
  }
  Batch right(Call& call, int count, std::optional<int64_t> stride = {}) const {
    return call.matrix("V", OperandUse::Write, {V, int(n), count, false, stride}, "ldv", ldv);
  }
};

/// A job is 'A' for all vectors, 'S' for the first min(m, n), 'O' for those in place of A, or 'N'.
cusolverStatus_t gesvd(const Entry& entry, signed char jobu, signed char jobvt,
                       const SvdArguments& arguments) {
  Call call(entry);
  const auto isJob = [](signed char job) {
    return job == 'A' || job == 'S' || job == 'O' || job == 'N';
  };
  call.require("jobu", isJob(jobu));
  call.require("jobvt", isJob(jobvt) && (jobu != 'O' || jobvt != 'O'));
  const Batch a = arguments.matrix(call, OperandUse::Update);
  const int steps = std::min(a.rows, a.columns);
  SvdResults results{arguments.values(call, steps)};
  if (jobu == 'A' || jobu == 'S') results.u = arguments.left(call, jobu == 'A' ? a.rows : steps);
  if (jobu == 'O') results.u = {a.columnRange(0, steps)};
  if (jobvt == 'A' || jobvt == 'S')
    results.vAdjoint = call.matrix("VT", OperandUse::Write,
                                   {arguments.V, jobvt == 'A' ? a.columns : steps, a.columns},
                                   "ldv", arguments.ldv);
  if (jobvt == 'O') results.vAdjoint = {a.rowRange(0, steps)};
  return submitSvd(call, a, results);
}

/// Also gesvdp, which has no Jacobi settings.
cusolverStatus_t gesvdj(const Entry& entry, cusolverEigMode_t jobz, int econ,
                        const SvdArguments& arguments, std::optional<JacobiSettings*> jacobi = {},
                        std::optional<int> batchSize = {}) {
  Call call(entry);
  if (batchSize) call.batch(*batchSize);
  const Batch a = arguments.matrix(call, OperandUse::Update);
  const int steps = std::min(a.rows, a.columns);
  SvdResults results{arguments.values(call, steps)};
  if (call.wantsVectors("jobz", jobz)) {
    results.u = arguments.left(call, econ != 0 ? steps : a.rows);
    results.v = arguments.right(call, econ != 0 ? steps : a.columns);
  }
  if (jacobi && !call.isSizeQuery()) {
    results.isJacobi = true;
    results.sorts = JacobiSettings::startCall(*jacobi, batchSize.has_value());
  }
  return submitSvd(call, a, results);
}

cusolverStatus_t gesvdp(const Entry& entry, cusolverEigMode_t jobz, int econ,
                        const SvdArguments& arguments, double* perturbation) {
  const cusolverStatus_t status = gesvdj(entry, jobz, econ, arguments);
  // NVIDIA's algorithm perturbs a matrix that is nearly singular. LAPACK's has no need to.
  if (status == CUSOLVER_STATUS_SUCCESS && perturbation != nullptr) *perturbation = 0;
  return status;
}

cusolverStatus_t gesvdr(const Entry& entry, signed char jobu, signed char jobv, int64_t k,
                        int64_t p, int64_t niters, const SvdArguments& arguments) {
  Call call(entry);
  call.require("jobu", jobu == 'S' || jobu == 'N');
  call.require("jobv", jobv == 'S' || jobv == 'N');
  const Batch a = arguments.matrix(call, OperandUse::Update);
  const int rank = call.size("k", k);
  call.require("k", rank <= std::min(a.rows, a.columns));
  call.require("p", p >= 0);
  call.require("niters", niters >= 0);
  SvdResults results{arguments.values(call, rank)};
  if (jobu == 'S') results.u = arguments.left(call, rank);
  if (jobv == 'S') results.v = arguments.right(call, rank);
  return submitSvd(call, a, results);
}

/// As the manual defines it: the norm of A - U S V^H at full rank, and otherwise by how much the
/// norm of U S V^H differs from that of S.
double residualOfSvd(const Matrix& a, const Matrix& values, const Matrix& u, const Matrix& v) {
  const TemporaryMatrix scaled(u);
  for (int column = 0; column < u.columns; ++column)
    for (int row = 0; row < u.rows; ++row)
      scaled.set(row, column, u.get(row, column) * values.get(0, column).real());
  const bool hasFullRank = values.columns == a.columns;
  const TemporaryMatrix difference(a.type, a.rows, a.columns);
  if (hasFullRank) copy(a, difference);
  addProduct(difference, -1, scaled, v, true);
  return std::abs(frobeniusNorm(difference) - (hasFullRank ? 0 : frobeniusNorm(values)));
}

struct SvdStrides {
  int64_t a;
  int64_t s;
  int64_t u;
  int64_t v;
};

cusolverStatus_t gesvda(const Entry& entry, cusolverEigMode_t jobz, int rank,
                        const SvdArguments& arguments, const SvdStrides& strides, int batchSize,
                        double* residuals = nullptr) {
  Call call(entry);
  call.batch(batchSize);
  const Batch a = arguments.matrix(call, OperandUse::Read, strides.a);
  call.require("n", a.columns <= a.rows);
  call.require("rank", rank <= a.columns);
  SvdResults results{arguments.values(call, call.size("rank", rank), strides.s)};
  results.isJacobi = true;
  if (!call.wantsVectors("jobz", jobz)) return submitSvd(call, a, results);
  results.u = arguments.left(call, rank, strides.u);
  results.v = arguments.right(call, rank, strides.v);
  if (residuals == nullptr) return submitSvd(call, a, results);
  return call.submitAndWait(flopsOfSvd(a, true), [=](int member) {
    const int info = decomposeSvd(a[member], results, member);
    residuals[member] =
        residualOfSvd(a[member], results.values[member], results.u[member], results.v[member]);
    return info;
  });
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses,readability-non-const-parameter)
// clang-format off
#define SVD_ARGUMENTS(right) SvdArguments{m, n, A, lda, S, U, ldu, right, ldv}
/// `Element` and `Real` are const in a query.
#define GESVDJ_PARAMETERS(Element, Real)                                                           \
  int m, int n, Element* A, int lda, Real* S, Element* U, int ldu, Element* V, int ldv
#define GESVDA_PARAMETERS(T, Element, Real)                                                        \
  cusolverEigMode_t jobz, int rank, int m, int n, const T* A, int lda, long long strideA, Real* S, \
  long long strideS, Element* U, int ldu, long long strideU, Element* V, int ldv, long long strideV

#define SVD_FUNCTIONS(t, T, R, ...)                                                                \
  SIZE_QUERY(t, gesvd,                                                                             \
      gesvd(entry, 'N', 'N', {m, n, nullptr, std::max(1, m), nullptr, nullptr, 1, nullptr, 1}),    \
      (int m, int n, int* lwork))                                                                  \
  SOLVER(t, gesvd, gesvd(entry, jobu, jobvt, SVD_ARGUMENTS(VT)),                                   \
      (signed char jobu, signed char jobvt, int m, int n, T* A, int lda, R* S, T* U, int ldu,      \
       T* VT, int ldv, T* work, int lwork, R*, int* info))                                         \
  SOLVER_AND_QUERY(t, gesvdj, gesvdj(entry, jobz, econ, SVD_ARGUMENTS(V), params),                 \
      (cusolverEigMode_t jobz, int econ, GESVDJ_PARAMETERS(T, R), T* work, int lwork, int* info,   \
       gesvdjInfo_t params),                                                                       \
      (cusolverEigMode_t jobz, int econ, GESVDJ_PARAMETERS(const T, const R), int* lwork,          \
       gesvdjInfo_t params))                                                                       \
  SOLVER_AND_QUERY(t, gesvdjBatched, gesvdj(entry, jobz, 0, SVD_ARGUMENTS(V), params, batchSize),  \
      (cusolverEigMode_t jobz, GESVDJ_PARAMETERS(T, R), T* work, int lwork, int* info,             \
       gesvdjInfo_t params, int batchSize),                                                        \
      (cusolverEigMode_t jobz, GESVDJ_PARAMETERS(const T, const R), int* lwork,                    \
       gesvdjInfo_t params, int batchSize))                                                        \
  SIZE_QUERY(t, gesvdaStridedBatched,                                                              \
      gesvda(entry, jobz, rank, SVD_ARGUMENTS(V), {strideA, strideS, strideU, strideV}, batchSize),\
      (GESVDA_PARAMETERS(T, const T, const R), int* lwork, int batchSize))                         \
  SOLVER(t, gesvdaStridedBatched,                                                                  \
      gesvda(entry, jobz, rank, SVD_ARGUMENTS(V), {strideA, strideS, strideU, strideV}, batchSize, \
             residuals),                                                                           \
      (GESVDA_PARAMETERS(T, T, R), T* work, int lwork, int* info, double* residuals, int batchSize))

FOR_EACH_TYPE(SVD_FUNCTIONS)

#define XGESVD_TYPES commonType({dataTypeA, dataTypeU, dataTypeV, computeType}, {dataTypeS})
#define XGESVD_MATRICES(Void, right)                                                               \
  cudaDataType dataTypeA, Void* A, int64_t lda, cudaDataType dataTypeS, Void* S,                   \
  cudaDataType dataTypeU, Void* U, int64_t ldu, cudaDataType dataTypeV, Void* right, int64_t ldv,  \
  cudaDataType computeType

X_SOLVER_AND_QUERY(gesvd, XGESVD_TYPES, gesvd(entry, jobu, jobvt, SVD_ARGUMENTS(VT)),
    (cusolverDnParams_t, signed char jobu, signed char jobvt, int64_t m, int64_t n,
     XGESVD_MATRICES(void, VT), X_WORKSPACE, int* info),
    (cusolverDnParams_t, signed char jobu, signed char jobvt, int64_t m, int64_t n,
     XGESVD_MATRICES(const void, VT), X_SIZES))

X_SIZE_QUERY(gesvdp, XGESVD_TYPES, gesvdj(entry, jobz, econ, SVD_ARGUMENTS(V)),
    (cusolverDnParams_t, cusolverEigMode_t jobz, int econ, int64_t m, int64_t n,
     XGESVD_MATRICES(const void, V), X_SIZES))
X_SOLVER(gesvdp, XGESVD_TYPES, gesvdp(entry, jobz, econ, SVD_ARGUMENTS(V), perturbation),
    (cusolverDnParams_t, cusolverEigMode_t jobz, int econ, int64_t m, int64_t n,
     XGESVD_MATRICES(void, V), X_WORKSPACE, int* info, double* perturbation))

X_SOLVER_AND_QUERY(gesvdr, XGESVD_TYPES, gesvdr(entry, jobu, jobv, k, p, niters, SVD_ARGUMENTS(V)),
    (cusolverDnParams_t, signed char jobu, signed char jobv, int64_t m, int64_t n, int64_t k,
     int64_t p, int64_t niters, XGESVD_MATRICES(void, V), X_WORKSPACE, int* info),
    (cusolverDnParams_t, signed char jobu, signed char jobv, int64_t m, int64_t n, int64_t k,
     int64_t p, int64_t niters, XGESVD_MATRICES(const void, V), X_SIZES))
// clang-format on
// NOLINTEND(bugprone-macro-parentheses,readability-non-const-parameter)

}  // namespace ocelot::libraries::cusolver
