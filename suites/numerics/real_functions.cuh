#pragma once

// What float and double have in common. The including file defines F(name) to add its type's suffix.

#include "suites/numerics/function_table.cuh"

namespace cuconform {
namespace numerics {

template <typename Real>
struct Two {
  Real first;
  Real second;
};

template <typename Real>
__device__ Two<Real> sine_and_cosine(Real x) {
  Two<Real> results;
  F(sincos)(x, &results.first, &results.second);
  return results;
}

template <typename Real>
__device__ Two<Real> sine_and_cosine_of_pi_times(Real x) {
  Two<Real> results;
  F(sincospi)(x, &results.first, &results.second);
  return results;
}

template <typename Real>
__device__ Two<Real> fraction_and_whole(Real x) {
  Two<Real> results;
  results.first = F(modf)(x, &results.second);
  return results;
}

template <typename Real>
__device__ Two<Real> fraction_and_exponent(Real x) {
  int exponent = 0;
  const Real fraction = F(frexp)(x, &exponent);
  return {fraction, static_cast<Real>(exponent)};
}

// Only three bits of the quotient are promised, and none beside a NaN.
template <typename Real>
__device__ Two<Real> remainder_and_quotient(Real x, Real y) {
  int quotient = 0;
  const Real rest = F(remquo)(x, y, &quotient);
  return {rest, isnan(rest) ? rest : static_cast<Real>(quotient % 8)};
}

template <typename Real>
__device__ Two<Real> norm_and_reciprocal(Real x, Real y, Real z, Real w) {
  const Real coordinates[] = {x, y, z, w};
  return {F(norm)(4, coordinates), F(rnorm)(4, coordinates)};
}

template <typename Real>
__device__ int clamped_power(Real y) {
  return static_cast<int>(F(fmin)(F(fmax)(y, Real{-5000}), Real{5000}));
}

}  // namespace numerics
}  // namespace cuconform

// clang-format off
#define OF_X(X, name) X(name, F(name)(x))
#define OF_XY(X, name) X(name, F(name)(x, y))

// The prefix is __f or __d.
#define ROUNDED_OPERATIONS(X, prefix, fused, mode)                                                        \
  X(add_##mode, prefix##add_##mode(x, y)) X(sub_##mode, prefix##sub_##mode(x, y))                         \
  X(mul_##mode, prefix##mul_##mode(x, y)) X(div_##mode, prefix##div_##mode(x, y))                         \
  X(rcp_##mode, prefix##rcp_##mode(x))    X(sqrt_##mode, prefix##sqrt_##mode(x))                          \
  X(fma_##mode, fused##_##mode(x, y, z))

#define IEEE_OPERATIONS(X, prefix, fused)                                                                 \
  X(add, x + y) X(sub, x - y) X(mul, x * y) X(div, x / y) X(rcp, 1 / x) OF_X(X, sqrt)                     \
  X(fma, F(fma)(x, y, z)) X(unfused_multiply_add, prefix##mul_rn(x, y) + z)                               \
  ROUNDED_OPERATIONS(X, prefix, fused, rn) ROUNDED_OPERATIONS(X, prefix, fused, rz)                       \
  ROUNDED_OPERATIONS(X, prefix, fused, ru) ROUNDED_OPERATIONS(X, prefix, fused, rd)

#define EXACT_FUNCTIONS(X)                                                                                \
  OF_X(X, fabs) OF_X(X, ceil) OF_X(X, floor) OF_X(X, trunc) OF_X(X, round) OF_X(X, rint)                  \
  OF_X(X, nearbyint) OF_X(X, lrint) OF_X(X, llrint) OF_X(X, lround) OF_X(X, llround)                      \
  OF_X(X, logb) OF_X(X, ilogb) OF_XY(X, copysign) OF_XY(X, nextafter)                                     \
  OF_XY(X, fmin) OF_XY(X, fmax) OF_XY(X, fdim) OF_XY(X, fmod) OF_XY(X, remainder)                         \
  X(remquo, remainder_and_quotient(x, y).first) X(remquo_quotient, remainder_and_quotient(x, y).second)   \
  X(modf, fraction_and_whole(x).first)          X(modf_whole, fraction_and_whole(x).second)               \
  X(frexp, fraction_and_exponent(x).first)      X(frexp_exponent, fraction_and_exponent(x).second)        \
  X(ldexp, F(ldexp)(x, clamped_power(y)))       X(scalbn, F(scalbn)(x, clamped_power(y)))                 \
  X(scalbln, F(scalbln)(x, clamped_power(y)))

#define INEXACT_FUNCTIONS(X)                                                                              \
  OF_X(X, rsqrt) OF_X(X, cbrt) OF_X(X, rcbrt) OF_XY(X, hypot) OF_XY(X, rhypot)                            \
  X(norm3d, F(norm3d)(x, y, z))                  X(rnorm3d, F(rnorm3d)(x, y, z))                          \
  X(norm4d, F(norm4d)(x, y, z, w))               X(rnorm4d, F(rnorm4d)(x, y, z, w))                       \
  X(norm, norm_and_reciprocal(x, y, z, w).first) X(rnorm, norm_and_reciprocal(x, y, z, w).second)         \
  OF_X(X, exp) OF_X(X, exp2) OF_X(X, exp10) OF_X(X, expm1) OF_XY(X, pow)                                  \
  OF_X(X, log) OF_X(X, log2) OF_X(X, log10) OF_X(X, log1p)                                                \
  OF_X(X, sin) OF_X(X, cos) OF_X(X, tan) OF_X(X, sinpi) OF_X(X, cospi)                                    \
  X(sincos_sine, sine_and_cosine(x).first) X(sincos_cosine, sine_and_cosine(x).second)                    \
  X(sincospi_sine, sine_and_cosine_of_pi_times(x).first)                                                  \
  X(sincospi_cosine, sine_and_cosine_of_pi_times(x).second)                                               \
  OF_X(X, asin) OF_X(X, acos) OF_X(X, atan) OF_XY(X, atan2)                                               \
  OF_X(X, sinh) OF_X(X, cosh) OF_X(X, tanh) OF_X(X, asinh) OF_X(X, acosh) OF_X(X, atanh)                  \
  OF_X(X, erf) OF_X(X, erfc) OF_X(X, erfcx) OF_X(X, erfinv) OF_X(X, erfcinv)                              \
  OF_X(X, normcdf) OF_X(X, normcdfinv) OF_X(X, tgamma) OF_X(X, lgamma)

#define BESSEL_FUNCTIONS(X)                                                                               \
  OF_X(X, cyl_bessel_i0) OF_X(X, cyl_bessel_i1) OF_X(X, j0) OF_X(X, j1) OF_X(X, y0) OF_X(X, y1)           \
  X(jn_128, F(jn)(128, x)) X(yn_2, F(yn)(2, x)) X(yn_10, F(yn)(10, x))
// clang-format on
