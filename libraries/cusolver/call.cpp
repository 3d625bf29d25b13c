#include "libraries/cusolver/call.h"

#include <algorithm>
#include <climits>

#include "libraries/common/refusal.h"
#include "ocelot/support/error.h"

namespace ocelot::libraries::cusolver {
namespace {

std::optional<Type> typeFor(cudaDataType type) {
  switch (type) {
  case CUDA_R_32F: return Type::S;
  case CUDA_R_64F: return Type::D;
  case CUDA_C_32F: return Type::C;
  case CUDA_C_64F: return Type::Z;
  default: return std::nullopt;
  }
}

/// Where a name stands in a list such as "int n, float* A", from 1; or else the last position.
int positionOf(std::string_view name, std::string_view parameters) {
  for (int position = 1;; ++position) {
    const size_t comma = parameters.find(',');
    const std::string_view declaration = parameters.substr(0, comma);
    if (comma == std::string_view::npos ||
        declaration.substr(declaration.find_last_of(" *") + 1) == name)
      return position;
    parameters.remove_prefix(comma + 1);
  }
}

runtime::LibraryOperand operandOf(const char* name, OperandUse use, const Matrix& matrix) {
  const int64_t size = sizeOf(matrix.type);
  runtime::LibraryOperand operand{name, use, matrix.data, uint64_t(matrix.rows * size)};
  if (matrix.ld == matrix.rows) {
    operand.width *= matrix.columns;
  } else {
    operand.axes.push_back({uint64_t(matrix.columns), matrix.ld * size});
  }
  return operand;
}

/// Solves a batch on the workers, in tasks that are large enough to hide their own cost.
void solveBatch(int batchSize, double flopsEach, const std::function<void(int)>& solve) {
  const auto perTask = int64_t(1 + 1e5 / (flopsEach + 1e3));
  runtime::parallelFor((batchSize + perTask - 1) / perTask, [&](size_t task) {
    const int64_t first = int64_t(task) * perTask;
    for (int64_t member = first; member < std::min<int64_t>(first + perTask, batchSize); ++member)
      solve(int(member));
  });
}

}  // namespace

std::optional<Type> commonType(std::initializer_list<cudaDataType> same,
                               std::initializer_list<cudaDataType> real) {
  const std::optional<Type> type = typeFor(*same.begin());
  if (!type) return std::nullopt;
  for (const cudaDataType other : same)
    if (typeFor(other) != type) return std::nullopt;
  for (const cudaDataType other : real)
    if (typeFor(other) != realTypeOf(*type)) return std::nullopt;
  return type;
}

Matrix Batch::operator[](int member) const {
  Matrix matrix = *this;
  matrix.data = isIndirect ? reinterpret_cast<std::byte**>(data)[member]
                           : data + member * stride * sizeOf(type);
  return matrix;
}

std::vector<int> Pivots::load(int count, bool mayBeNegative) const {
  std::vector<int> pivots(count);
  for (int index = 0; index < count; ++index) {
    const int64_t pivot =
        isWide ? static_cast<const int64_t*>(data)[index] : static_cast<const int*>(data)[index];
    if (pivot == 0 || pivot > count || pivot < (mayBeNegative ? -count : 1))
      throw InputError("cuSOLVER was given the pivot " + std::to_string(pivot) +
                       " for a matrix of " + std::to_string(count) + " rows");
    pivots[index] = int(pivot);
  }
  return pivots;
}

void Pivots::store(const std::vector<int>& pivots) const {
  void* target = const_cast<void*>(data);
  if (isWide) {
    std::ranges::copy(pivots, static_cast<int64_t*>(target));
  } else {
    std::ranges::copy(pivots, static_cast<int*>(target));
  }
}

Call::Call(const Entry& entry) : entry_(entry) {
  call_.name = entry.name;
  require("dataTypeA", entry.type.has_value());
  require("lwork", entry.workspaceBytes >= 0);
}

void Call::require(std::string_view parameter, bool isValid) {
  if (isValid) return;
  const int position = positionOf(parameter, entry_.parameters);
  if (firstBadParameter_ == 0 || position < firstBadParameter_) firstBadParameter_ = position;
}

void Call::refuse(std::string_view what) { refusal_ = call_.name + ' ' + std::string(what); }

int Call::narrowed(int64_t value) {
  if (value > INT_MAX) refuse("with a size of 2^31 or more");
  return int(std::clamp<int64_t>(value, 0, INT_MAX));
}

int Call::size(const char* parameter, int64_t value) {
  if (value == 0) isEmpty_ = true;
  return count(parameter, value);
}

int Call::count(const char* parameter, int64_t value) {
  require(parameter, value >= 0);
  if (!call_.shape.empty()) call_.shape += ' ';
  call_.shape.append(parameter).append("=").append(std::to_string(value));
  return narrowed(value);
}

void Call::batch(int64_t batchSize, bool sharesInfo) {
  require("batchSize", batchSize > 0 || isSizeQuery());
  batchSize_ = count("batchSize", batchSize);
  sharesInfo_ = sharesInfo;
}

char Call::triangle(cublasFillMode_t uplo) {
  require("uplo", uplo == CUBLAS_FILL_MODE_LOWER || uplo == CUBLAS_FILL_MODE_UPPER);
  return uplo == CUBLAS_FILL_MODE_LOWER ? 'L' : 'U';
}

char Call::side(cublasSideMode_t mode) {
  require("side", unsigned(mode) <= CUBLAS_SIDE_RIGHT);
  return mode == CUBLAS_SIDE_LEFT ? 'L' : 'R';
}

char Call::operation(cublasOperation_t trans) {
  require("trans", unsigned(trans) <= CUBLAS_OP_C);
  if (trans == CUBLAS_OP_N) return 'N';
  return trans == CUBLAS_OP_C && isComplex(type()) ? 'C' : 'T';
}

char Call::unitaryOperation(cublasOperation_t trans) {
  require("trans", trans != CUBLAS_OP_T || !isComplex(type()));
  return operation(trans);
}

bool Call::wantsVectors(const char* parameter, cusolverEigMode_t job) {
  require(parameter, unsigned(job) <= CUSOLVER_EIG_MODE_VECTOR);
  return job == CUSOLVER_EIG_MODE_VECTOR;
}

Batch Call::matrix(const char* name, OperandUse use, const Data& data, const char* ldName,
                   int64_t ld) {
  // CuPy passes a wrong leading dimension when it asks for the workspace of `geqrf`.
  require(ldName, isSizeQuery() || ld >= std::max(1, data.rows));
  const Matrix first{type(), static_cast<std::byte*>(const_cast<void*>(data.start)), data.rows,
                     data.columns, narrowed(ld)};
  const int64_t extent = int64_t(first.ld) * first.columns;
  if (data.stride && batchSize_ > 1) require(std::string("stride") + name, *data.stride >= extent);
  operands_.push_back({name, use, {first, data.stride.value_or(extent), data.isIndirect}});
  return operands_.back().batch;
}

Batch Call::vector(const char* name, OperandUse use, Type elementType, const void* start,
                   int length, std::optional<int64_t> stride) {
  matrix(name, use, {start, 1, std::max(0, length), false, stride}, "", 1);
  operands_.back().batch.type = elementType;
  return operands_.back().batch;
}

void Call::pivots(const char* name, OperandUse use, const Pivots& argument, int64_t length) {
  // Only the size of an element matters.
  vector(name, use, argument.isWide ? Type::D : Type::S, argument.data, narrowed(length));
}

void Call::addInfoOperand(int length) {
  if (entry_.info != nullptr)
    call_.operands.push_back({"info", OperandUse::Write, entry_.info, length * sizeof(int)});
}

cusolverStatus_t Call::validate() {
  if (entry_.handle == nullptr) return CUSOLVER_STATUS_NOT_INITIALIZED;
  if (isSizeQuery())
    require("lwork", entry_.elementsNeeded != nullptr || entry_.deviceBytesNeeded != nullptr);
  if (isSizeQuery() || isEmpty_) operands_.clear();
  for (const auto& [name, use, batch] : operands_)
    require(name, batch.data != nullptr || batch.rows == 0 || batch.columns == 0);
  if (firstBadParameter_ != 0) {
    if (entry_.info == nullptr) return CUSOLVER_STATUS_INVALID_VALUE;
    addInfoOperand(1);
    call_.run = [info = entry_.info, position = firstBadParameter_] { *info = -position; };
    runtime::enqueueLibraryCall(entry_.handle->stream, std::move(call_));
    return CUSOLVER_STATUS_INVALID_VALUE;
  }
  if (refusal_.empty()) return CUSOLVER_STATUS_SUCCESS;
  reportUnsupported(refusal_, "CUSOLVER_STATUS_NOT_SUPPORTED");
  return CUSOLVER_STATUS_NOT_SUPPORTED;
}

cusolverStatus_t Call::answerSizeQuery() const {
  if (entry_.elementsNeeded != nullptr) *entry_.elementsNeeded = kWorkspaceElements;
  if (entry_.deviceBytesNeeded != nullptr)
    *entry_.deviceBytesNeeded = kWorkspaceElements * sizeOf(type());
  if (entry_.hostBytesNeeded != nullptr) *entry_.hostBytesNeeded = 0;
  return CUSOLVER_STATUS_SUCCESS;
}

void Call::describeOperands() {
  std::vector<Operand> indirect;
  for (const Operand& operand : operands_) {
    const auto& [name, use, batch] = operand;
    if (batch.isIndirect) {
      indirect.push_back(operand);
      call_.operands.push_back({name, OperandUse::Read, batch.data, batchSize_ * sizeof(void*)});
      continue;
    }
    call_.operands.push_back(operandOf(name, use, batch));
    if (batchSize_ > 1)
      call_.operands.back().axes.push_back(
          {uint64_t(batchSize_), batch.stride * sizeOf(batch.type)});
  }
  if (entry_.workspace != nullptr && !isEmpty_)
    call_.operands.push_back(
        {"workspace", OperandUse::Partial, entry_.workspace, uint64_t(entry_.workspaceBytes)});
  addInfoOperand(sharesInfo_ ? 1 : batchSize_);
  if (indirect.empty()) return;
  call_.indirectOperands = [indirect, batchSize = batchSize_] {
    std::vector<runtime::LibraryOperand> found;
    for (const auto& [name, use, batch] : indirect)
      for (int member = 0; member < batchSize; ++member)
        found.push_back(operandOf(name, use, batch[member]));
    return found;
  };
}

cusolverStatus_t Call::submit(double flops, const Solver& solver) {
  if (const cusolverStatus_t status = validate(); status != CUSOLVER_STATUS_SUCCESS) return status;
  if (isSizeQuery()) return answerSizeQuery();
  describeOperands();
  const double flopsEach = isComplex(type()) ? 4 * flops : flops;
  call_.flops = isEmpty_ ? 0 : flopsEach * batchSize_;
  call_.run = [solver, flopsEach, info = entry_.info, batchSize = batchSize_,
               sharesInfo = sharesInfo_, isEmpty = isEmpty_] {
    solveBatch(batchSize, flopsEach, [&](int member) {
      const int result = isEmpty ? 0 : solver(member);
      if (info != nullptr && (member == 0 || !sharesInfo)) info[member] = result;
    });
  };
  const auto start = waits_ ? runtime::runLibraryCall : runtime::enqueueLibraryCall;
  return start(entry_.handle->stream, std::move(call_)) == cudaSuccess
             ? CUSOLVER_STATUS_SUCCESS
             : CUSOLVER_STATUS_EXECUTION_FAILED;
}

cusolverStatus_t Call::submitAndWait(double flops, const Solver& solver) {
  waits_ = true;
  return submit(flops, solver);
}

}  // namespace ocelot::libraries::cusolver
