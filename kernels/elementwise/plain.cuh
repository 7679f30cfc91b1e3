#pragma once

// Each plain.cuh is device code as a generator writes it: column-major, with one thread of a flat grid for each
// output. It includes nothing, so that the same text goes through nvcc, NVRTC and the driver.

namespace cuconform {
namespace kernels {
namespace plain {

template <typename Real>
__device__ void cosine(const Real* x, Real* y, long long count) {
  const long long i = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < count) y[i] = cos(x[i]);
}

template <typename Real>
__device__ void scaled_sum(Real scale, const Real* x, const Real* y, Real* z, long long count) {
  const long long i = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < count) z[i] = scale * x[i] + y[i];
}

// Four array operations in one pass, with nothing stored between them.
template <typename Real>
__device__ void fused(const Real* x, const Real* y, Real* z, long long count) {
  const long long i = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const Real rectified = fmax(x[i], Real(0));
  z[i] = rectified * y[i] - fabs(y[i]);
}

// An operand's step is 0 along a dimension in which it has one element.
template <typename Real>
__device__ void broadcast_quotient(const Real* x, long long x_down, long long x_across, const Real* y, long long y_down,
                                   long long y_across, Real* z, long long rows, long long columns) {
  const long long i = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i >= rows * columns) return;
  const long long row = i % rows;
  const long long column = i / rows;
  z[i] = x[row * x_down + column * x_across] / y[row * y_down + column * y_across];
}

// Along the middle dimension of a `before` x `length` x any array.
template <typename Real>
__device__ void sums_and_maxima(const Real* x, long long before, long long length, Real* sums, Real* maxima,
                                long long count) {
  const long long i = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const Real* line = x + i % before + i / before * before * length;
  Real sum = line[0];
  Real largest = line[0];
  for (long long k = 1; k < length; ++k) {
    sum += line[k * before];
    largest = fmax(largest, line[k * before]);
  }
  sums[i] = sum;
  maxima[i] = largest;
}

// Each block, of whole warps, leaves the sum of its share.
template <typename Real>
__device__ void block_sums(const Real* x, long long count, Real* sums) {
  __shared__ Real of_warp[32];
  Real sum = 0;
  const long long threads = static_cast<long long>(gridDim.x) * blockDim.x;
  for (long long i = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x; i < count; i += threads)
    sum += x[i];
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(0xffffffffU, sum, distance);
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (unsigned warp = 1; warp < blockDim.x / 32; ++warp) sum += of_warp[warp];
  sums[blockIdx.x] = sum;
}

}  // namespace plain
}  // namespace kernels
}  // namespace cuconform
