#pragma once

// Matrices whose element type is a value, not a template argument. So each family of functions is
// written and compiled once, and only the call of LAPACK chooses among the four types.

#include <complex>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace ocelot::libraries::cusolver {

/// LAPACK's letters: float, double, and the complex numbers of each.
enum class Type : uint8_t { S, D, C, Z };

constexpr bool isComplex(Type type) { return type >= Type::C; }
constexpr Type realTypeOf(Type type) { return Type(int(type) % 2); }
constexpr Type complexTypeOf(Type type) { return Type(int(type) | 2); }
constexpr Type doubleTypeOf(Type type) { return Type(int(type) | 1); }
constexpr int64_t sizeOf(Type type) {
  return int64_t(realTypeOf(type) == Type::S ? 4 : 8) * (isComplex(type) ? 2 : 1);
}

/// An address that converts to whichever pointer a function of LAPACK takes.
struct Elements {
  void* address;

  template <class T>
  operator T*() const {  // NOLINT(google-explicit-constructor)
    return static_cast<T*>(address);
  }
};

/// A view of a matrix. A vector is a matrix of one row.
struct Matrix {
  Type type = Type::S;
  std::byte* data = nullptr;
  int rows = 0;
  int columns = 0;
  int ld = 1;  ///< The leading dimension
  bool isRowMajor = false;

  Elements elements() const { return {data}; }
  std::byte* address(int row, int column) const;
  std::complex<double> get(int row, int column) const;
  /// A real matrix drops the imaginary part.
  void set(int row, int column, std::complex<double> value) const;

  Matrix block(int row, int column, int rowCount, int columnCount) const {
    return {type, address(row, column), rowCount, columnCount, ld, isRowMajor};
  }
  Matrix rowRange(int first, int count) const { return block(first, 0, count, columns); }
  Matrix columnRange(int first, int count) const { return block(0, first, rows, count); }
  /// The same memory, with rows and columns exchanged.
  Matrix transposed() const { return {type, data, columns, rows, ld, !isRowMajor}; }
};

/// A column-major matrix in host memory, which starts out as zeros or as a copy.
class TemporaryMatrix : public Matrix {
 public:
  TemporaryMatrix(Type elementType, int rowCount, int columnCount);
  explicit TemporaryMatrix(const Matrix& original);
  TemporaryMatrix(const TemporaryMatrix&) = delete;
  TemporaryMatrix& operator=(const TemporaryMatrix&) = delete;

 private:
  std::vector<std::byte> storage_;
};

/// Fills `to` from the top left corner of `from`, column by column. Both are column-major, and
/// may differ in precision.
void copy(const Matrix& from, const Matrix& to);
/// Fills `to` from the top left corner of the conjugate transpose of `from`.
void copyAdjoint(const Matrix& from, const Matrix& to);
void fillWithNaN(const Matrix& matrix);
/// Whether all elements are finite. A `triangle` of 'L' or 'U' looks only at that one.
bool isFinite(const Matrix& matrix, char triangle = 'A');
double frobeniusNorm(const Matrix& matrix);

/// The order in which the Jacobi method leaves eigenvectors or singular vectors when it does not
/// sort: each is near a column of the identity, so the results for a block on the diagonal stay in
/// that block's columns. Gives the column of the unitary matrix `vectors` that goes in each place.
std::vector<int> unsortedOrder(const Matrix& vectors);
/// Moves column `order[i]` to place i.
void permuteColumns(const Matrix& matrix, const std::vector<int>& order);

}  // namespace ocelot::libraries::cusolver
