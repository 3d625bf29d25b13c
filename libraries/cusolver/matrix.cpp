#include "libraries/cusolver/matrix.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <map>

namespace ocelot::libraries::cusolver {

std::byte* Matrix::address(int row, int column) const {
  const int64_t index = isRowMajor ? int64_t(row) * ld + column : int64_t(column) * ld + row;
  return data + index * sizeOf(type);
}

std::complex<double> Matrix::get(int row, int column) const {
  const void* element = address(row, column);
  switch (type) {
  case Type::S: return *static_cast<const float*>(element);
  case Type::D: return *static_cast<const double*>(element);
  case Type::C: return *static_cast<const std::complex<float>*>(element);
  case Type::Z: break;
  }
  return *static_cast<const std::complex<double>*>(element);
}

void Matrix::set(int row, int column, std::complex<double> value) const {
  void* element = address(row, column);
  switch (type) {
  case Type::S: *static_cast<float*>(element) = float(value.real()); break;
  case Type::D: *static_cast<double*>(element) = value.real(); break;
  case Type::C: *static_cast<std::complex<float>*>(element) = std::complex<float>(value); break;
  case Type::Z: *static_cast<std::complex<double>*>(element) = value; break;
  }
}

TemporaryMatrix::TemporaryMatrix(Type elementType, int rowCount, int columnCount)
    : Matrix{elementType, nullptr, rowCount, columnCount, std::max(1, rowCount)},
      storage_(sizeOf(elementType) * rowCount * columnCount) {
  data = storage_.data();
}

TemporaryMatrix::TemporaryMatrix(const Matrix& original)
    : TemporaryMatrix(original.type, original.rows, original.columns) {
  copy(original, *this);
}

void copy(const Matrix& from, const Matrix& to) {
  if (from.data == to.data || to.rows == 0) return;
  for (int column = 0; column < to.columns; ++column) {
    if (from.type == to.type) {
      std::memcpy(to.address(0, column), from.address(0, column), to.rows * sizeOf(to.type));
    } else {
      for (int row = 0; row < to.rows; ++row) to.set(row, column, from.get(row, column));
    }
  }
}

void copyAdjoint(const Matrix& from, const Matrix& to) {
  for (int j = 0; j < to.columns; ++j)
    for (int i = 0; i < to.rows; ++i) to.set(i, j, std::conj(from.get(j, i)));
}

void fillWithNaN(const Matrix& matrix) {
  constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
  for (int column = 0; column < matrix.columns; ++column)
    for (int row = 0; row < matrix.rows; ++row) matrix.set(row, column, {kNaN, kNaN});
}

bool isFinite(const Matrix& matrix, char triangle) {
  for (int column = 0; column < matrix.columns; ++column) {
    const int end = triangle == 'U' ? column + 1 : matrix.rows;
    for (int row = triangle == 'L' ? column : 0; row < end; ++row) {
      const std::complex<double> value = matrix.get(row, column);
      if (!std::isfinite(value.real()) || !std::isfinite(value.imag())) return false;
    }
  }
  return true;
}

double frobeniusNorm(const Matrix& matrix) {
  double sum = 0;
  for (int column = 0; column < matrix.columns; ++column)
    for (int row = 0; row < matrix.rows; ++row) sum += std::norm(matrix.get(row, column));
  return std::sqrt(sum);
}

std::vector<int> unsortedOrder(const Matrix& vectors) {
  // The largest elements claim their rows first.
  std::multimap<double, std::pair<int, int>> elements;
  for (int column = 0; column < vectors.columns; ++column)
    for (int row = 0; row < vectors.rows; ++row)
      elements.emplace(-std::abs(vectors.get(row, column)), std::pair(row, column));
  std::vector<int> order(vectors.rows, -1);
  std::vector<int> places(vectors.columns, -1);
  for (const auto& element : elements) {
    const auto [row, column] = element.second;
    if (order[row] >= 0 || places[column] >= 0) continue;
    order[row] = column;
    places[column] = row;
  }
  return order;
}

void permuteColumns(const Matrix& matrix, const std::vector<int>& order) {
  const TemporaryMatrix before(matrix);
  for (int place = 0; place < int(order.size()); ++place)
    copy(before.columnRange(order[place], 1), matrix.columnRange(place, 1));
}

}  // namespace ocelot::libraries::cusolver
