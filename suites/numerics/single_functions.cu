#define F(name) name##f
#include "suites/numerics/real_functions.cuh"

namespace cuconform {
namespace numerics {
namespace {

__device__ Two<float> fast_sine_and_cosine(float x) {
  Two<float> results;
  __sincosf(x, &results.first, &results.second);
  return results;
}

// clang-format off
#if CUDART_VERSION >= CUCONFORM_TOOLKIT_WITH_FAST_TANH && defined(__NVCC__)  // clang-tidy's own headers lack it
#define FAST_TANH(X) X(fast_tanh, __tanhf(x))
#else
#define FAST_TANH(X)
#endif

#define SINGLE_FUNCTIONS(X)                                                                                       \
  IEEE_OPERATIONS(X, __f, __fmaf) EXACT_FUNCTIONS(X) INEXACT_FUNCTIONS(X) BESSEL_FUNCTIONS(X) FAST_TANH(X)        \
  X(rsqrt_rn, __frsqrt_rn(x)) X(fast_div, __fdividef(x, y)) X(fast_pow, __powf(x, y))                             \
  X(fast_sin, __sinf(x)) X(fast_cos, __cosf(x)) X(fast_tan, __tanf(x))                                            \
  X(fast_sincos_sine, fast_sine_and_cosine(x).first) X(fast_sincos_cosine, fast_sine_and_cosine(x).second)        \
  X(fast_exp, __expf(x)) X(fast_exp10, __exp10f(x))                                                               \
  X(fast_log, __logf(x)) X(fast_log2, __log2f(x)) X(fast_log10, __log10f(x))
// clang-format on

CUCONFORM_FUNCTION_TABLE(SingleFunctions, float, SINGLE_FUNCTIONS);

}  // namespace

void add_single_functions(DeviceFunctions& functions) { add_table<SingleFunctions>(functions, "_f32"); }

int compiled_architecture() {
  cudaFuncAttributes attributes = {};
  GPU_CHECK(cudaFuncGetAttributes(&attributes, evaluate<SingleFunctions>));
  return attributes.ptxVersion;
}

}  // namespace numerics
}  // namespace cuconform
