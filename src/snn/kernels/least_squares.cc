#include "snn/kernels/least_squares.h"

#include <algorithm>
#include <vector>

#include "snn/kernels/matmul.h"

namespace neuropulse {
namespace {

// The normal equations, [x.cols, x.cols + y.cols]. Floats sum only a few rows each, so that the
// sums of small whole numbers are exact.
std::vector<std::vector<double>> NormalEquations(ConstMatrix x, ConstMatrix y) {
  constexpr size_t kPartRows = 256;
  std::vector rows(x.cols, std::vector<double>(x.cols + y.cols));
  MatrixBuffer buffer(x.cols, x.cols + y.cols);
  for (size_t first = 0; first < x.rows; first += kPartRows) {
    const ConstMatrix part = x.Rows(first, std::min(kPartRows, x.rows - first));
    const Matrix sums = buffer.Zeros(x.cols);
    AddTransposedMatMul(part, part, sums.Cols(0, x.cols));
    AddTransposedMatMul(part, y.Rows(first, part.rows), sums.Cols(x.cols, y.cols));
    for (size_t i = 0; i < x.cols; ++i)
      std::ranges::transform(rows[i], sums[i], rows[i].begin(), std::plus());
  }
  for (size_t i = 0; i < x.cols; ++i) rows[i][i] += 1;
  return rows;
}

}  // namespace

// The equations are positive definite, so Gauss-Jordan elimination needs no pivoting.
MatrixBuffer LeastSquares(ConstMatrix x, ConstMatrix y) {
  std::vector<std::vector<double>> rows = NormalEquations(x, y);
  for (size_t pivot = 0; pivot < x.cols; ++pivot) {
    const std::vector<double>& source = rows[pivot];
    for (size_t i = 0; i < x.cols; ++i) {
      if (i == pivot) continue;
      const double factor = rows[i][pivot] / source[pivot];
      for (size_t j = pivot; j < source.size(); ++j) rows[i][j] -= factor * source[j];
    }
  }
  MatrixBuffer solution(x.cols, y.cols);
  for (size_t i = 0; i < x.cols; ++i) {
    for (size_t j = 0; j < y.cols; ++j)
      solution.Rows(i, 1)[0][j] = static_cast<float>(rows[i][x.cols + j] / rows[i][i]);
  }
  return solution;
}

}  // namespace neuropulse
