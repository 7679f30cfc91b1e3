// A block brings its tile of the image, with the rim that the filter reaches, into shared memory. Each thread then
// keeps four rows by several columns of sums in registers. A filter of any size is taken in patches of a fixed one.

#include "fixtures/gpu/launch.cuh"
#include "kernels/conv/conv.hpp"
#include "kernels/pack.cuh"

namespace cuconform {
namespace kernels {
namespace tuned {
namespace {

constexpr int kRowsPerThread = 4;

template <int kFilterRows, int kFilterColumns, int kThreadsDown, int kThreadsAcross, int kColumnsOfThread>
struct Shape {
  static constexpr int kPatchRows = kFilterRows;
  static constexpr int kPatchColumns = kFilterColumns;
  static constexpr int kDown = kThreadsDown;
  static constexpr int kThreads = kThreadsDown * kThreadsAcross;
  static constexpr int kColumnsPerThread = kColumnsOfThread;
  static constexpr int kRows = kThreadsDown * kRowsPerThread;  // of the output
  static constexpr int kColumns = kThreadsAcross * kColumnsOfThread;
  static constexpr int kPacksPerThread = (kFilterRows + 2 * kRowsPerThread - 2) / kRowsPerThread;
  static constexpr int kTileRows = kRows + (kPacksPerThread - 1) * kRowsPerThread;  // of the image
  static constexpr int kTileColumns = kColumns + kFilterColumns - 1;
};

template <typename Real>
struct Problem {
  const Real* image;
  Size2 image_size;
  const Real* filter;
  Size2 filter_size;
  Size2 start;
  Real* output;
  Size2 output_size;
  unsigned tiles_down;
};

template <typename Real>
using Rows = Pack<Real, kRowsPerThread>;

__device__ __forceinline__ int clamped(int64_t value, int limit) {
  return static_cast<int>(value < 0 ? 0 : value > limit ? limit : value);
}

// Zeros stand for what lies outside the image. All loads are started before the first is stored.
template <typename Real, typename S>
__device__ __forceinline__ void load_tile(const Problem<Real>& problem, Size2 corner, Real* tile) {
  constexpr int kElements = S::kTileRows * S::kTileColumns;
  constexpr int kLoads = (kElements + S::kThreads - 1) / S::kThreads;
  const int top = clamped(-corner.rows, S::kTileRows);
  const int left = clamped(-corner.columns, S::kTileColumns);
  const int bottom = clamped(problem.image_size.rows - corner.rows, S::kTileRows);
  const int right = clamped(problem.image_size.columns - corner.columns, S::kTileColumns);
  const int64_t origin = corner.rows + corner.columns * problem.image_size.rows;
  Real loaded[kLoads];
#pragma unroll
  for (int load = 0; load < kLoads; ++load) {
    const int row = static_cast<int>((threadIdx.x + load * S::kThreads) % S::kTileRows);
    const int column = static_cast<int>((threadIdx.x + load * S::kThreads) / S::kTileRows);
    const bool is_inside = row >= top && row < bottom && column >= left && column < right;
    loaded[load] = is_inside ? problem.image[origin + row + column * problem.image_size.rows] : 0;
  }
#pragma unroll
  for (int load = 0; load < kLoads; ++load) {
    if (threadIdx.x + load * S::kThreads < kElements) tile[threadIdx.x + load * S::kThreads] = loaded[load];
  }
}

// `corner` is this thread's in the tile. Only `rows` x `columns` of the patch's weights exist.
template <typename Real, typename S>
__device__ __forceinline__ void add_patch(const Rows<Real>* corner, const Real* patch, int64_t leading, int rows,
                                          int columns, Rows<Real> (&sums)[S::kColumnsPerThread]) {
  Real weights[S::kPatchColumns][S::kPatchRows];
#pragma unroll
  for (int j = 0; j < S::kPatchColumns; ++j) {
#pragma unroll
    for (int i = 0; i < S::kPatchRows; ++i) weights[j][i] = i < rows && j < columns ? patch[i + j * leading] : 0;
  }
#pragma unroll
  for (int column = 0; column < S::kColumnsPerThread + S::kPatchColumns - 1; ++column) {
    Rows<Real> pixels[S::kPacksPerThread];
#pragma unroll
    for (int pack = 0; pack < S::kPacksPerThread; ++pack) {
      pixels[pack] = corner[pack + column * (S::kTileRows / kRowsPerThread)];
    }
#pragma unroll
    for (int j = 0; j < S::kPatchColumns; ++j) {
      const int target = column + j - (S::kPatchColumns - 1);
      if (target < 0 || target >= S::kColumnsPerThread) continue;
#pragma unroll
      for (int term = 0; term < S::kPatchRows * kRowsPerThread; ++term) {
        const int i = term / kRowsPerThread;
        const int row = term % kRowsPerThread;
        const int pixel = row + S::kPatchRows - 1 - i;
        // A weight of zero would not do, for it turns an infinite pixel into NaN.
        if (i >= rows || j >= columns) continue;
        sums[target].at[row] += weights[j][i] * pixels[pixel / kRowsPerThread].at[pixel % kRowsPerThread];
      }
    }
  }
}

template <typename Real, typename S>
__device__ __forceinline__ void store(const Problem<Real>& problem, Size2 corner,
                                      const Rows<Real> (&sums)[S::kColumnsPerThread]) {
  const int rows = clamped(problem.output_size.rows - corner.rows, kRowsPerThread);
  const int columns = clamped(problem.output_size.columns - corner.columns, S::kColumnsPerThread);
#pragma unroll
  for (int column = 0; column < S::kColumnsPerThread; ++column) {
    if (column >= columns || rows == 0) return;
    Real* to = problem.output + corner.rows + (corner.columns + column) * problem.output_size.rows;
    if (rows == kRowsPerThread && is_aligned_for<Rows<Real>>(to)) {
      *reinterpret_cast<Rows<Real>*>(to) = sums[column];
      continue;
    }
#pragma unroll
    for (int row = 0; row < kRowsPerThread; ++row) {
      if (row < rows) to[row] = sums[column].at[row];
    }
  }
}

// Where the filter is exactly one patch, the compiler drops the loops over patches and the tests of their size.
template <typename Real, typename S, bool kIsOnePatch>
__global__ void __launch_bounds__(S::kThreads) conv2_kernel(const Problem<Real> problem) {
  __shared__ Rows<Real> tile[S::kTileRows / kRowsPerThread * S::kTileColumns];
  const Size2 filter = kIsOnePatch ? Size2{S::kPatchRows, S::kPatchColumns} : problem.filter_size;
  const Size2 block = {static_cast<int64_t>(blockIdx.x % problem.tiles_down) * S::kRows,
                       static_cast<int64_t>(blockIdx.x / problem.tiles_down) * S::kColumns};
  const int down = static_cast<int>(threadIdx.x % S::kDown);
  const int across = static_cast<int>(threadIdx.x / S::kDown) * S::kColumnsPerThread;
  Rows<Real> sums[S::kColumnsPerThread] = {};
  for (int64_t j = 0; j < filter.columns; j += S::kPatchColumns) {
    for (int64_t i = 0; i < filter.rows; i += S::kPatchRows) {
      if (i > 0 || j > 0) __syncthreads();
      load_tile<Real, S>(problem,
                         {problem.start.rows + block.rows - i - (S::kPatchRows - 1),
                          problem.start.columns + block.columns - j - (S::kPatchColumns - 1)},
                         reinterpret_cast<Real*>(tile));
      __syncthreads();
      add_patch<Real, S>(tile + down + across * (S::kTileRows / kRowsPerThread), problem.filter + i + j * filter.rows,
                         filter.rows, clamped(filter.rows - i, S::kPatchRows),
                         clamped(filter.columns - j, S::kPatchColumns), sums);
    }
  }
  store<Real, S>(problem, {block.rows + down * kRowsPerThread, block.columns + across}, sums);
}

template <typename Real, typename S, bool kIsOnePatch>
void launch_conv2(Problem<Real> problem) {
  problem.tiles_down = blocks_for(problem.output_size.rows, S::kRows);
  gpu::launch(conv2_kernel<Real, S, kIsOnePatch>,
              {problem.tiles_down * blocks_for(problem.output_size.columns, S::kColumns), S::kThreads}, problem);
}

// The first two are the quickest of nine shapes on an H100.
using Three = Shape<3, 3, 32, 4, 4>;
using Five = Shape<5, 5, 64, 2, 8>;
using Any = Shape<5, 5, 32, 4, 4>;
using Line = Shape<13, 1, 256, 1, 1>;

}  // namespace

template <typename Real>
void conv2(const Real* image, Size2 image_size, const Real* filter, Size2 filter_size, ConvExtent extent,
           Real* output) {
  const Problem<Real> problem = {image,
                                 image_size,
                                 filter,
                                 filter_size,
                                 conv2_start(filter_size, extent),
                                 output,
                                 conv2_size(image_size, filter_size, extent),
                                 0};
  const auto is_square = [&](int side) { return filter_size.rows == side && filter_size.columns == side; };
  if (problem.output_size.columns == 1) return launch_conv2<Real, Line, false>(problem);
  if (is_square(3)) return launch_conv2<Real, Three, true>(problem);
  if (is_square(5)) return launch_conv2<Real, Five, true>(problem);
  launch_conv2<Real, Any, false>(problem);
}

template void conv2(const float*, Size2, const float*, Size2, ConvExtent, float*);
template void conv2(const double*, Size2, const double*, Size2, ConvExtent, double*);

}  // namespace tuned
}  // namespace kernels
}  // namespace cuconform
