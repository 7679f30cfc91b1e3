// Stockham's transform in stages of radix 16 or 4. The points stay in registers, and change threads between the stages
// through shared memory. Between stages, thread t of a transform's T holds the points t, t + T, t + 2 T and so on.

#include <type_traits>
#include <utility>

#include "fixtures/gpu/launch.cuh"
#include "kernels/fft/butterfly.cuh"
#include "kernels/fft/fft.hpp"

namespace cuconform {
namespace kernels {
namespace tuned {
namespace {

constexpr int kLongest = 4096;

template <int kPoints, int kPointsPerThread, int kFewestThreads>
struct Shape {
  static constexpr int kLength = kPoints;
  static constexpr int kHeld = kPointsPerThread;
  static constexpr int kTeam = kLength / kHeld;  // the threads of one transform
  static constexpr int kThreads = kTeam > kFewestThreads ? kTeam : kFewestThreads;
  static constexpr int kTransforms = kThreads / kTeam;  // in a block
};

// A short transform gets few points a thread, so that neighbouring threads still read neighbouring points.
constexpr int points_per_thread(int length) {
  if (length > 64) return 16;
  return length > 4 ? 4 : 2;
}

template <int kLength>
using ShapeFor = Shape<kLength, points_per_thread(kLength), 128>;

// One spare word in 32 spreads a strided write over the banks.
__host__ __device__ constexpr int padded(int index) { return index + index / 32; }

// Joins transforms of kDone points, and goes on to the end. The last argument says whether any stage is left.
template <typename Real, typename S, int kDone>
__device__ __forceinline__ void stages(Complex<Real> (& /*held*/)[S::kHeld], Real* /*shared*/,
                                       std::false_type /*left*/) {}

template <typename Real, typename S, int kDone>
__device__ __forceinline__ void stages(Complex<Real> (&held)[S::kHeld], Real* shared, std::true_type /*left*/) {
  constexpr int kRadix = S::kLength / kDone < S::kHeld ? S::kLength / kDone : S::kHeld;
  constexpr int kButterflies = S::kHeld / kRadix;
  constexpr bool kIsLast = kDone * kRadix == S::kLength;
  const int thread = static_cast<int>(threadIdx.x % S::kTeam);
#pragma unroll
  for (int butterfly = 0; butterfly < kButterflies; ++butterfly) {
    Complex<Real> points[kRadix];
#pragma unroll
    for (int i = 0; i < kRadix; ++i) points[i] = held[butterfly + i * kButterflies];
    if (kDone > 1) twiddle<Real, kDone * kRadix>(points, (thread + butterfly * S::kTeam) % kDone);
    transform<Real>(points);
#pragma unroll
    for (int i = 0; i < kRadix; ++i) held[butterfly + i * kButterflies] = points[i];
  }
  // Every stage but the last is one butterfly a thread. Its real parts go first and then the imaginary ones, so that
  // 4096 doubles fit the shared memory of any GPU.
  const int first = static_cast<int>(threadIdx.x / S::kTeam) * S::kLength;
#pragma unroll
  for (int part = 0; part < (kIsLast ? 0 : 2); ++part) {
    if (kDone > 1 || part > 0) __syncthreads();
#pragma unroll
    for (int i = 0; i < S::kHeld; ++i) {
      shared[padded(first + thread / kDone * kDone * kRadix + thread % kDone + i * kDone)] = held[i].at[part];
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < S::kHeld; ++i) held[i].at[part] = shared[padded(first + thread + i * S::kTeam)];
  }
  stages<Real, S, kDone * kRadix>(held, shared, std::integral_constant<bool, !kIsLast>());
}

// The inverse transform is the forward one between two conjugations, for which `flip` is -1.
template <typename Real, typename S>
__global__ void __launch_bounds__(S::kThreads) fft_kernel(const Real* input, Real* output, int64_t batch, Real flip) {
  __shared__ Real shared[padded(S::kTransforms * S::kLength)];
  const int64_t signal = static_cast<int64_t>(blockIdx.x) * S::kTransforms + threadIdx.x / S::kTeam;
  // Threads past the batch repeat its last signal, for they must reach the barriers.
  const int64_t first = 2 * ((signal < batch ? signal : batch - 1) * S::kLength + threadIdx.x % S::kTeam);
  const Real* from = input + first;
  Real* to = output + first;

  Complex<Real> held[S::kHeld];
  if (is_aligned_for<Complex<Real>>(input)) {
#pragma unroll
    for (int i = 0; i < S::kHeld; ++i) held[i] = reinterpret_cast<const Complex<Real>*>(from)[i * S::kTeam];
  } else {
#pragma unroll
    for (int i = 0; i < S::kHeld; ++i) held[i] = {{from[2 * i * S::kTeam], from[2 * i * S::kTeam + 1]}};
  }
#pragma unroll
  for (int i = 0; i < S::kHeld; ++i) held[i].at[1] *= flip;
  stages<Real, S, 1>(held, shared, std::true_type());
  if (signal >= batch) return;
#pragma unroll
  for (int i = 0; i < S::kHeld; ++i) held[i].at[1] *= flip;
  if (is_aligned_for<Complex<Real>>(output)) {
#pragma unroll
    for (int i = 0; i < S::kHeld; ++i) reinterpret_cast<Complex<Real>*>(to)[i * S::kTeam] = held[i];
  } else {
#pragma unroll
    for (int i = 0; i < 2 * S::kHeld; ++i) to[i / 2 * 2 * S::kTeam + i % 2] = held[i / 2].at[i % 2];
  }
}

template <typename Real, typename S>
void launch_fft(const Real* input, Real* output, int64_t batch, int sign) {
  gpu::launch(fft_kernel<Real, S>, {blocks_for(batch, S::kTransforms), S::kThreads}, input, output, batch, -sign);
}

template <typename Real, int... kPowers>
auto launcher_for(int64_t length, std::integer_sequence<int, kPowers...> /*powers*/) {
  const decltype(&launch_fft<Real, ShapeFor<2>>) launchers[] = {launch_fft<Real, ShapeFor<(2 << kPowers)>>...};
  int power = 0;
  while ((2 << power) < length) ++power;
  return launchers[power];
}

}  // namespace

template <typename Real>
void fft(const Real* input, Real* output, Real* scratch, int64_t length, int64_t batch, int sign) {
  if (length < 2 || length > kLongest || (length & (length - 1)) != 0 || batch < 1) {
    return kernels::fft(input, output, scratch, length, batch, sign);
  }
  launcher_for<Real>(length, std::make_integer_sequence<int, 12>())(input, output, batch, sign);
}

template void fft(const float*, float*, float*, int64_t, int64_t, int);
template void fft(const double*, double*, double*, int64_t, int64_t, int);

}  // namespace tuned
}  // namespace kernels
}  // namespace cuconform
