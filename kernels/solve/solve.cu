#include "fixtures/gpu/launch.cuh"
#include "kernels/solve/plain.cuh"
#include "kernels/solve/solve.hpp"

namespace cuconform {
namespace kernels {
namespace {

constexpr unsigned kThreads = 64;

template <typename Real>
__global__ void solve_kernel(Real* matrices, Real* right_sides, int* info, int n) {
  plain::solve(matrices, right_sides, info, n);
}

}  // namespace

template <typename Real>
void solve(Real* a, Real* b, int* info, int n, int64_t batch) {
  gpu::launch(solve_kernel<Real>, {static_cast<unsigned>(batch), kThreads}, a, b, info, n);
}

template void solve(float*, float*, int*, int, int64_t);
template void solve(double*, double*, int*, int, int64_t);

}  // namespace kernels
}  // namespace cuconform
