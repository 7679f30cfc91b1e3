#pragma once

namespace cuconform {
namespace kernels {
namespace plain {

__device__ inline void turn(float half_turns, float* sine, float* cosine) { sincospif(half_turns, sine, cosine); }
__device__ inline void turn(double half_turns, double* sine, double* cosine) { sincospi(half_turns, sine, cosine); }

// One radix-2 stage of Stockham's transform, which needs no bit reversal: it joins transforms of `done` points.
// One thread for each butterfly, of which a transform has `half`.
template <typename Real>
__device__ void fft_stage(const Real* from, Real* to, long long half, long long done, long long butterflies, int sign) {
  const long long index = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (index >= butterflies) return;
  const long long first = index / half * 2 * half;
  const long long butterfly = index % half;
  const long long bin = butterfly % done;
  Real sine;
  Real cosine;
  turn(static_cast<Real>(sign * bin) / static_cast<Real>(done), &sine, &cosine);
  const Real* even = from + 2 * (first + butterfly);
  const Real* odd = even + 2 * half;
  const Real turned_real = odd[0] * cosine - odd[1] * sine;
  const Real turned_imaginary = odd[0] * sine + odd[1] * cosine;
  Real* low = to + 2 * (first + 2 * butterfly - bin);
  Real* high = low + 2 * done;
  low[0] = even[0] + turned_real;
  low[1] = even[1] + turned_imaginary;
  high[0] = even[0] - turned_real;
  high[1] = even[1] - turned_imaginary;
}

}  // namespace plain
}  // namespace kernels
}  // namespace cuconform
