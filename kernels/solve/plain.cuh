#pragma once

namespace cuconform {
namespace kernels {
namespace plain {

template <typename Real>
__device__ void swap_and_eliminate(Real* column, const Real* pivot_column, int step, int pivot_row, int n) {
  const Real factor = column[pivot_row] / pivot_column[pivot_row];
  const Real displaced = column[step];
  column[step] = column[pivot_row];
  for (int row = step + 1; row < n; ++row) {
    // The pivot column keeps its rows where they were.
    const bool swapped = row == pivot_row;
    column[row] = (swapped ? displaced : column[row]) - factor * pivot_column[swapped ? step : row];
  }
}

// One block for each system. Its threads share out the columns, of which b is the last.
template <typename Real>
__device__ void solve(Real* matrices, Real* right_sides, int* info, int n) {
  const long long system = blockIdx.x;
  const int thread = static_cast<int>(threadIdx.x);
  const int threads = static_cast<int>(blockDim.x);
  Real* a = matrices + system * n * n;
  Real* b = right_sides + system * n;
  for (int step = 0; step < n; ++step) {
    Real* pivot_column = a + step * n;
    int pivot_row = step;
    for (int row = step + 1; row < n; ++row) {
      if (fabs(pivot_column[row]) > fabs(pivot_column[pivot_row])) pivot_row = row;
    }
    if (pivot_column[pivot_row] == 0) {
      if (thread == 0) info[system] = step + 1;
      return;
    }
    for (int column = step + 1 + thread; column <= n; column += threads) {
      swap_and_eliminate(column < n ? a + column * n : b, pivot_column, step, pivot_row, n);
    }
    __syncthreads();
    if (thread == 0) pivot_column[step] = pivot_column[pivot_row];
  }
  if (thread != 0) return;
  for (int column = n - 1; column >= 0; --column) {
    b[column] /= a[column + column * n];
    for (int row = 0; row < column; ++row) b[row] -= a[row + column * n] * b[column];
  }
  info[system] = 0;
}

}  // namespace plain
}  // namespace kernels
}  // namespace cuconform
