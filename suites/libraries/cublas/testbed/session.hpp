#pragma once

// The handle that all problems of a thread share, and the arguments of a call.

#include <cublasLt.h>

#include "fixtures/gpu/cublas.hpp"
#include "fixtures/gpu/device_array.hpp"
#include "fixtures/gpu/guarded_workspace.hpp"
#include "fixtures/harness/running_case.hpp"
#include "suites/libraries/cublas/problems/arguments.hpp"

// Each calls the routine of the Call `x`'s type, with its handle first.
#define BLAS_CALL(routine, ...) UNDER_TEST(cublas##routine, x.handle, __VA_ARGS__)
#define BLAS_EITHER(in_single, in_double, ...) \
  (traits(x.type).real == Type::kF64 ? BLAS_CALL(in_double, __VA_ARGS__) : BLAS_CALL(in_single, __VA_ARGS__))
#define BLAS_SD(routine, ...) BLAS_EITHER(S##routine, D##routine, __VA_ARGS__)
#define BLAS_CZ(routine, ...) BLAS_EITHER(C##routine, Z##routine, __VA_ARGS__)
#define BLAS_SDCZ(routine, ...) (is_complex(x.type) ? BLAS_CZ(routine, __VA_ARGS__) : BLAS_SD(routine, __VA_ARGS__))

namespace cuconform::blas {

// CUDA 11 gave the precision of the sums a type of its own.
#if CUDART_VERSION >= 11000
using ComputeType = cublasComputeType_t;
#else
using ComputeType = cudaDataType;
#endif
ComputeType compute_type(const Precision& precision);
cublasOperation_t operation(char letter);

// Whether, after Call's settings, cuBLAS may still add partial sums in the output's type.
constexpr bool kMayReduceInOutputType = CUDART_VERSION < 11000;

// A vector's increment stands where a matrix's leading dimension does. The pointers are left to the caller.
struct Call {
  // Sets the handle's pointer mode and math mode. The arguments must outlive it.
  explicit Call(const Arguments& given, bool on_default_stream = false);

  const Arguments& arguments;
  cublasHandle_t handle;
  cudaStream_t stream;
  Type type;
  cublasOperation_t op_a;
  cublasOperation_t op_b;
  cublasFillMode_t uplo;
  cublasSideMode_t side;
  cublasDiagType_t diag;
  int m;
  int n;
  int k;
  int batch;
  int below;
  int above;
  int lda;
  int ldb;
  int ldc;
  AnyPointer alpha;
  AnyPointer beta;
  AnyPointer a;
  AnyPointer b;
  AnyPointer c;
};

// For a routine that has no Arguments. It sets the handle's pointer mode, and the default math mode.
struct PlainCall {
  explicit PlainCall(Type of_elements, bool device_scalars = false);

  cublasHandle_t handle;
  cudaStream_t stream;
  Type type;
};

// While it lives, the call's handle uses this memory, and not cuBLAS's own.
class OwnWorkspace : public GuardedWorkspace {
 public:
  OwnWorkspace(cublasHandle_t handle, cudaStream_t stream, size_t bytes);
  explicit OwnWorkspace(const Call& x) : OwnWorkspace(x.handle, x.stream, x.arguments.workspace_bytes) {}
  OwnWorkspace(const OwnWorkspace&) = delete;
  OwnWorkspace& operator=(const OwnWorkspace&) = delete;
  ~OwnWorkspace();

  // After the call: nothing beside it was written, and the handle lets go of it.
  Match was_used_rightly() const;

 private:
  cublasHandle_t handle_;
  cudaStream_t stream_;
};

// Makes the call of any routine but cuBLASLt's.
void invoke(const Call& x);
void invoke_batched_gemv(const Call& x);

// The rows of needs.json for a problem's condition, and for a workspace of the caller's.
std::vector<std::string> needs_of_calling(const Problem& problem, bool with_own_workspace);

}  // namespace cuconform::blas
