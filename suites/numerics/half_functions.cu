// half and bfloat16. Results travel as floats, and the case to_f32 proves that widening on every input.

#include <cuda_fp16.h>

#include "suites/numerics/function_table.cuh"

#if CUDART_VERSION >= CUCONFORM_TOOLKIT_WITH_BFLOAT16
#include <cuda_bf16.h>
#endif

namespace cuconform {
namespace numerics {
namespace {

// clang-format off
#if CUDART_VERSION >= CUCONFORM_TOOLKIT_WITH_FAST_TANH
#define TANH(X, a) X(tanh, htanh(a)) X(tanh_approx, htanh_approx(a))
#else
#define TANH(X, a)
#endif

// a and b are the arguments in the narrow type.
#define NARROW_FUNCTIONS(X, narrow, a, b)                                                                      \
  X(from_f32_rn, narrow##_rn(x)) X(from_f32_rz, narrow##_rz(x))                                                \
  X(from_f32_ru, narrow##_ru(x)) X(from_f32_rd, narrow##_rd(x)) X(to_f32, a)                                   \
  X(add, __hadd(a, b)) X(sub, __hsub(a, b)) X(mul, __hmul(a, b)) X(div, __hdiv(a, b))                          \
  X(negate, __hneg(a)) X(fabs, __habs(a))                                                                      \
  X(ceil, hceil(a)) X(floor, hfloor(a)) X(trunc, htrunc(a)) X(rint, hrint(a))                                  \
  X(exp, hexp(a)) X(exp2, hexp2(a)) X(exp10, hexp10(a)) X(log, hlog(a)) X(log2, hlog2(a)) X(log10, hlog10(a))  \
  X(sqrt, hsqrt(a)) X(rsqrt, hrsqrt(a)) X(rcp, hrcp(a)) X(sin, hsin(a)) X(cos, hcos(a)) TANH(X, a)
// clang-format on

// What an architecture lacks must come last in its list, for the host numbers all of it. Its cases are `unsupported`.
#ifdef __CUDA_ARCH__
#define ARCHITECTURE_FROM(lowest) (__CUDA_ARCH__ >= (lowest))
#else
#define ARCHITECTURE_FROM(lowest) 1
#endif

#if ARCHITECTURE_FROM(530)
#define HALF_FUNCTIONS(X)                                                     \
  NARROW_FUNCTIONS(X, __float2half, __ushort_as_half(index), __float2half(y)) \
  X(fma, __hfma(__ushort_as_half(index), __float2half(y), __float2half(z)))
#else
#define HALF_FUNCTIONS(X)
#endif

#define UNFUSED_BFLOAT16(X) NARROW_FUNCTIONS(X, __float2bfloat16, __ushort_as_bfloat16(index), __float2bfloat16(y))
#if CUDART_VERSION >= CUCONFORM_TOOLKIT_WITH_BFLOAT16 && ARCHITECTURE_FROM(800)
#define BFLOAT16_FUNCTIONS(X) \
  UNFUSED_BFLOAT16(X) X(fma, __hfma(__ushort_as_bfloat16(index), __float2bfloat16(y), __float2bfloat16(z)))
#elif CUDART_VERSION >= CUCONFORM_TOOLKIT_WITH_BFLOAT16_EVERYWHERE
#define BFLOAT16_FUNCTIONS(X) UNFUSED_BFLOAT16(X)
#else
#define BFLOAT16_FUNCTIONS(X)
#endif

CUCONFORM_FUNCTION_TABLE(HalfFunctions, float, HALF_FUNCTIONS);
CUCONFORM_FUNCTION_TABLE(Bfloat16Functions, float, BFLOAT16_FUNCTIONS);

}  // namespace

void add_16_bit_functions(DeviceFunctions& functions) {
  add_table<HalfFunctions>(functions, "_f16");
  add_table<Bfloat16Functions>(functions, "_bf16");
}

}  // namespace numerics
}  // namespace cuconform
