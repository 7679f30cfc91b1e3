#include "fixtures/gpu/launch.cuh"
#include "kernels/elementwise/elementwise.hpp"
#include "kernels/elementwise/plain.cuh"

namespace cuconform {
namespace kernels {
namespace {

template <typename Real>
__global__ void cosine_kernel(const Real* x, Real* y, int64_t count) {
  plain::cosine(x, y, count);
}

template <typename Real>
__global__ void scaled_sum_kernel(Real scale, const Real* x, const Real* y, Real* z, int64_t count) {
  plain::scaled_sum(scale, x, y, z, count);
}

template <typename Real>
__global__ void fused_kernel(const Real* x, const Real* y, Real* z, int64_t count) {
  plain::fused(x, y, z, count);
}

template <typename Real>
__global__ void broadcast_kernel(const Real* x, Size2 x_steps, const Real* y, Size2 y_steps, Real* z, Size2 size) {
  plain::broadcast_quotient(x, x_steps.rows, x_steps.columns, y, y_steps.rows, y_steps.columns, z, size.rows,
                            size.columns);
}

template <typename Real>
__global__ void sums_and_maxima_kernel(const Real* x, int64_t before, int64_t length, Real* sums, Real* maxima,
                                       int64_t count) {
  plain::sums_and_maxima(x, before, length, sums, maxima, count);
}

template <typename Real>
__global__ void block_sums_kernel(const Real* x, int64_t count, Real* sums) {
  plain::block_sums(x, count, sums);
}

Size2 steps_of(Size2 size) { return {size.rows == 1 ? 0 : 1, size.columns == 1 ? 0 : size.rows}; }

}  // namespace

template <typename Real>
void cosine(const Real* x, Real* y, int64_t count) {
  gpu::launch(cosine_kernel<Real>, gpu::flat_grid(count), x, y, count);
}

template <typename Real>
void scaled_sum(Real scale, const Real* x, const Real* y, Real* z, int64_t count) {
  gpu::launch(scaled_sum_kernel<Real>, gpu::flat_grid(count), scale, x, y, z, count);
}

template <typename Real>
void fused(const Real* x, const Real* y, Real* z, int64_t count) {
  gpu::launch(fused_kernel<Real>, gpu::flat_grid(count), x, y, z, count);
}

template <typename Real>
void broadcast_quotient(const Real* x, Size2 x_size, const Real* y, Size2 y_size, Real* z) {
  const Size2 size = {std::max(x_size.rows, y_size.rows), std::max(x_size.columns, y_size.columns)};
  gpu::launch(broadcast_kernel<Real>, gpu::flat_grid(size.rows * size.columns), x, steps_of(x_size), y,
              steps_of(y_size), z, size);
}

template <typename Real>
void sums_and_maxima(const Real* x, int64_t before, int64_t length, int64_t after, Real* sums, Real* maxima) {
  gpu::launch(sums_and_maxima_kernel<Real>, gpu::flat_grid(before * after), x, before, length, sums, maxima,
              before * after);
}

template <typename Real>
void total(const Real* x, int64_t count, Real* partial_sums, Real* sum) {
  constexpr unsigned kThreads = 256;
  gpu::launch(block_sums_kernel<Real>, {kPartialSums, kThreads}, x, count, partial_sums);
  gpu::launch(block_sums_kernel<Real>, {1, kThreads}, partial_sums, kPartialSums, sum);
}

template void cosine(const float*, float*, int64_t);
template void cosine(const double*, double*, int64_t);
template void scaled_sum(float, const float*, const float*, float*, int64_t);
template void scaled_sum(double, const double*, const double*, double*, int64_t);
template void fused(const float*, const float*, float*, int64_t);
template void fused(const double*, const double*, double*, int64_t);
template void broadcast_quotient(const float*, Size2, const float*, Size2, float*);
template void broadcast_quotient(const double*, Size2, const double*, Size2, double*);
template void sums_and_maxima(const float*, int64_t, int64_t, int64_t, float*, float*);
template void sums_and_maxima(const double*, int64_t, int64_t, int64_t, double*, double*);
template void total(const float*, int64_t, float*, float*);
template void total(const double*, int64_t, double*, double*);

}  // namespace kernels
}  // namespace cuconform
