#include "suites/libraries/cublas/testbed/session.hpp"

#include "fixtures/gpu/conditions.hpp"
#include "fixtures/gpu/data_type.hpp"

namespace cuconform::blas {
namespace {

struct Session {
  gpu::Stream stream;
  gpu::Cublas handle = gpu::make_cublas();

  explicit Session(gpu::Stream own = gpu::make_stream()) : stream(std::move(own)) {
    GPU_CHECK(cublasSetStream(handle, stream));
  }
};

struct TimedSession : Session {
  TimedSession() : Session(gpu::Stream()) {}
};

const Session& session(bool on_default_stream) { return on_default_stream ? kept<TimedSession>() : kept<Session>(); }

cublasMath_t math_mode(const Arguments& x) {
#if CUDART_VERSION >= 11000
  if (x.math_mode) return static_cast<cublasMath_t>(*x.math_mode);
  if (x.precision.converted == Type::kTf32) return CUBLAS_TF32_TENSOR_OP_MATH;
  // Exact inputs are right in any order of reduction, so they try the mode that programs get by default.
  return x.precision.has_narrow_output() && !x.is_exact() ? CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION
                                                          : CUBLAS_DEFAULT_MATH;
#else
  return x.precision.a == Type::kF16 ? CUBLAS_TENSOR_OP_MATH : CUBLAS_DEFAULT_MATH;
#endif
}

}  // namespace

cublasOperation_t operation(char letter) {
  if (letter == 'N') return CUBLAS_OP_N;
  return letter == 'T' ? CUBLAS_OP_T : CUBLAS_OP_C;
}

ComputeType compute_type(const Precision& precision) {
#if CUDART_VERSION >= 11000
  if (precision.converted == Type::kTf32) return CUBLAS_COMPUTE_32F_FAST_TF32;
  if (precision.converted != precision.a) return CUBLAS_COMPUTE_32F_FAST_16BF;
  if (precision.accumulator == Type::kI32) return CUBLAS_COMPUTE_32I;
  if (precision.accumulator == Type::kF16) return CUBLAS_COMPUTE_16F;
  return traits(precision.accumulator).real == Type::kF64 ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
#else
  return gpu::data_type(precision.accumulator);
#endif
}

Call::Call(const Arguments& given, bool on_default_stream)
    : arguments(given),
      handle(session(on_default_stream).handle),
      stream(session(on_default_stream).stream),
      type(given.type()),
      op_a(operation(given.op_a)),
      op_b(operation(given.op_b)),
      uplo(given.upper ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER),
      side(given.left ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT),
      diag(given.unit ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT),
      m(given.m),
      n(given.n),
      k(given.k),
      batch(given.batch),
      below(given.below),
      above(given.above),
      lda(given.a.leading),
      ldb(given.b.leading),
      ldc(given.c.leading) {
  GPU_CHECK(cublasSetPointerMode(handle, given.device_scalars ? CUBLAS_POINTER_MODE_DEVICE : CUBLAS_POINTER_MODE_HOST));
  GPU_CHECK(cublasSetMathMode(handle, math_mode(given)));
}

PlainCall::PlainCall(Type of_elements, bool device_scalars)
    : handle(session(false).handle), stream(session(false).stream), type(of_elements) {
  GPU_CHECK(cublasSetPointerMode(handle, device_scalars ? CUBLAS_POINTER_MODE_DEVICE : CUBLAS_POINTER_MODE_HOST));
  GPU_CHECK(cublasSetMathMode(handle, CUBLAS_DEFAULT_MATH));
}

OwnWorkspace::OwnWorkspace(cublasHandle_t handle, cudaStream_t stream, size_t bytes)
    : GuardedWorkspace(bytes), handle_(handle), stream_(stream) {
#if CUDART_VERSION >= 11020
  GPU_CHECK(cublasSetWorkspace(handle_, data(), size()));
#endif
}

// A handle that still holds part of one workspace refuses the next, which would otherwise fail a later problem.
Match OwnWorkspace::was_used_rightly() const {
  Match match = is_intact();
#if CUDART_VERSION >= 11020
  try {
    GPU_CHECK(cublasSetWorkspace(handle_, data(), size()));
  } catch (const gpu::Error& error) {
    match &= failure(Symptom::Kind::kStatus, error.status()) << "after the call, " << error.what();
  }
#endif
  return match;
}

// Setting the stream is the manual's way back to cuBLAS's own.
OwnWorkspace::~OwnWorkspace() { cublasSetStream(handle_, stream_); }

std::vector<std::string> needs_of_calling(const Problem& problem, bool with_own_workspace) {
  std::vector<std::string> needs;
  if (with_own_workspace && !problem.fits("* through_lt=1")) needs.emplace_back("cublas-workspace");
  if (problem.condition() == Condition::kGraph)
    needs.emplace_back(with_own_workspace ? "cublas-graphs" : "cublas-graphs-without-workspace");
  return needs;
}

}  // namespace cuconform::blas
