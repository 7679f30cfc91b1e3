#include "fixtures/gpu/launch.cuh"
#include "kernels/elementwise/elementwise.hpp"
#include "kernels/pack.cuh"

namespace cuconform {
namespace kernels {
namespace tuned {
namespace {

// A thread takes 16 bytes, in one load where they are aligned. More than that was slower on an H100.
// It starts all of its loads before it waits for the first.
template <typename Real, int kWidth, int kLoads, int kThreads>
__global__ void __launch_bounds__(kThreads) cosine_kernel(const Real* x, Real* y, int64_t count) {
  using Packed = Pack<Real, kWidth>;
  constexpr int kPerBlock = kWidth * kLoads * kThreads;
  const int64_t first = static_cast<int64_t>(blockIdx.x) * kPerBlock;
  if (first + kPerBlock > count) {
    for (int64_t i = first + threadIdx.x; i < count; i += kThreads) y[i] = cos(x[i]);
    return;
  }
  const Packed* from = reinterpret_cast<const Packed*>(x + first) + threadIdx.x;
  Packed* to = reinterpret_cast<Packed*>(y + first) + threadIdx.x;
  Packed packs[kLoads];
#pragma unroll
  for (int load = 0; load < kLoads; ++load) packs[load] = from[load * kThreads];
#pragma unroll
  for (int load = 0; load < kLoads; ++load) {
#pragma unroll
    for (int i = 0; i < kWidth; ++i) packs[load].at[i] = cos(packs[load].at[i]);
    to[load * kThreads] = packs[load];
  }
}

template <typename Real, int kWidth, int kLoads, int kThreads>
void launch_cosine(const Real* x, Real* y, int64_t count) {
  gpu::launch(cosine_kernel<Real, kWidth, kLoads, kThreads>, {blocks_for(count, kWidth * kLoads * kThreads), kThreads},
              x, y, count);
}

}  // namespace

template <typename Real>
void cosine(const Real* x, Real* y, int64_t count) {
  constexpr int kWidth = 16 / sizeof(Real);
  if (is_aligned_for<Pack<Real, kWidth>>(x) && is_aligned_for<Pack<Real, kWidth>>(y)) {
    launch_cosine<Real, kWidth, 1, 128>(x, y, count);
  } else {
    launch_cosine<Real, 1, kWidth, 256>(x, y, count);
  }
}

template void cosine(const float*, float*, int64_t);
template void cosine(const double*, double*, int64_t);

}  // namespace tuned
}  // namespace kernels
}  // namespace cuconform
