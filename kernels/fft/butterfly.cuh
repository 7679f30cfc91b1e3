#pragma once

// Forward transforms of up to 16 points in one thread's registers. Every index is known at compile time.

#include "kernels/fft/plain.cuh"
#include "kernels/pack.cuh"

namespace cuconform {
namespace kernels {
namespace tuned {

template <typename Real>
using Complex = Pack<Real, 2>;

template <typename Real>
__device__ __forceinline__ Complex<Real> times(Complex<Real> a, Complex<Real> b) {
  return {{a.at[0] * b.at[0] - a.at[1] * b.at[1], a.at[0] * b.at[1] + a.at[1] * b.at[0]}};
}

// exp(-2 pi i numerator / kDenominator). The denominator is a power of two, so the angle is exact.
template <typename Real, int kDenominator>
__device__ __forceinline__ Complex<Real> root(int numerator) {
  Complex<Real> root;
  plain::turn(static_cast<Real>(numerator) * (Real(-2) / kDenominator), &root.at[1], &root.at[0]);
  return root;
}

// z exp(-2 pi i k / 16), for k below 8.
template <typename Real>
__device__ __forceinline__ Complex<Real> times_sixteenth_root(Complex<Real> z, int k) {
  constexpr Real kCosines[] = {1, Real(0.92387953251128675613), Real(0.70710678118654752440),
                               Real(0.38268343236508977173)};
  if (k >= 4) z = {{z.at[1], -z.at[0]}};
  return k % 4 == 0 ? z : times<Real>(z, {{kCosines[k % 4], -kCosines[4 - k % 4]}});
}

// Stockham's radix-2 stages, as in the plain kernel.
template <typename Real, int kRadix>
__device__ __forceinline__ void transform(Complex<Real> (&points)[kRadix]) {
#pragma unroll
  for (int stage = 0; stage < 4; ++stage) {
    const int done = 1 << stage;
    if (done >= kRadix) continue;
    Complex<Real> joined[kRadix];
#pragma unroll
    for (int butterfly = 0; butterfly < kRadix / 2; ++butterfly) {
      const int bin = butterfly % done;
      const Complex<Real> even = points[butterfly];
      const Complex<Real> odd = times_sixteenth_root<Real>(points[butterfly + kRadix / 2], 8 * bin / done);
      joined[2 * butterfly - bin] = {{even.at[0] + odd.at[0], even.at[1] + odd.at[1]}};
      joined[2 * butterfly - bin + done] = {{even.at[0] - odd.at[0], even.at[1] - odd.at[1]}};
    }
#pragma unroll
    for (int i = 0; i < kRadix; ++i) points[i] = joined[i];
  }
}

// Multiplies point i by exp(-2 pi i bin i / kJoined). Only the first and the fourth power are evaluated; the others
// are short products of them, which keeps the error within a few roundoffs.
template <typename Real, int kJoined, int kRadix>
__device__ __forceinline__ void twiddle(Complex<Real> (&points)[kRadix], int bin) {
  Complex<Real> powers[kRadix];
#pragma unroll
  for (int i = 1; i < kRadix; ++i) {
    const int step = i < 4 ? 1 : i % 4 == 0 ? 4 : i % 4;
    powers[i] = i == 1 || i == 4 ? root<Real, kJoined>(bin * i) : times<Real>(powers[i - step], powers[step]);
    points[i] = times<Real>(points[i], powers[i]);
  }
}

}  // namespace tuned
}  // namespace kernels
}  // namespace cuconform
