#include "fixtures/gpu/launch.cuh"
#include "suites/performance/speed_kernels.hpp"

namespace cuconform {
namespace {

__global__ void triad_of_pairs(double2* __restrict__ a, const double2* __restrict__ b, const double2* __restrict__ c,
                               double scale, int64_t pairs) {
  const int64_t i = gpu::flat_index();
  if (i >= pairs) return;
  const double2 added = b[i];
  const double2 scaled = c[i];
  a[i] = make_double2(fma(scale, scaled.x, added.x), fma(scale, scaled.y, added.y));
}

// Independent chains in each thread hide the latency of a multiply-add.
constexpr int kChains = 8;

template <typename Real>
__global__ void chaos(Real* out, const Real* in) {
  const int64_t first = static_cast<int64_t>(blockIdx.x) * kChaosBlock + threadIdx.x;
  Real x[kChains];
#pragma unroll
  for (int chain = 0; chain < kChains; ++chain) x[chain] = in[first + chain * blockDim.x];
#pragma unroll 64
  for (int step = 0; step < kChaosSteps; ++step) {
#pragma unroll
    for (Real& each : x) each = fma(each, each, static_cast<Real>(kChaosConstant));
  }
#pragma unroll
  for (int chain = 0; chain < kChains; ++chain) out[first + chain * blockDim.x] = x[chain];
}

gpu::Grid chaos_grid(int64_t count) { return {static_cast<unsigned>(count / kChaosBlock), kChaosBlock / kChains}; }

__global__ void add_one(unsigned long long* counter) { atomicAdd(counter, 1ULL); }

}  // namespace

void triad(double* a, const double* b, const double* c, double scale, int64_t count) {
  gpu::launch(triad_of_pairs, gpu::flat_grid(count / 2), reinterpret_cast<double2*>(a),
              reinterpret_cast<const double2*>(b), reinterpret_cast<const double2*>(c), scale, count / 2);
}

void iterate_chaos(float* out, const float* in, int64_t count) {
  gpu::launch(chaos<float>, chaos_grid(count), out, in);
}

void iterate_chaos(double* out, const double* in, int64_t count) {
  gpu::launch(chaos<double>, chaos_grid(count), out, in);
}

void count_launch(unsigned long long* counter, cudaStream_t stream) {
  gpu::launch(add_one, {1, 1, 0, stream}, counter);
}

}  // namespace cuconform
