#pragma once

namespace cuconform {
namespace kernels {
namespace plain {

// The output is the part of the full convolution that starts at (first_row, first_column).
template <typename Real>
__device__ void conv2(const Real* image, long long rows, long long columns, const Real* filter, long long filter_rows,
                      long long filter_columns, long long first_row, long long first_column, Real* output,
                      long long output_rows, long long output_columns) {
  const long long index = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (index >= output_rows * output_columns) return;
  Real sum = 0;
  for (long long j = 0; j < filter_columns; ++j) {
    const long long column = first_column + index / output_rows - j;
    for (long long i = 0; i < filter_rows; ++i) {
      const long long row = first_row + index % output_rows - i;
      if (row < 0 || row >= rows || column < 0 || column >= columns) continue;
      sum += filter[i + j * filter_rows] * image[row + column * rows];
    }
  }
  output[index] = sum;
}

}  // namespace plain
}  // namespace kernels
}  // namespace cuconform
