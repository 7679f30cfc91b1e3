#include <cuda_fp16.h>
#include <mma.h>

#include "fixtures/gpu/launch.cuh"
#include "suites/stress/known_answers.hpp"

namespace cuconform {
namespace known_answers {
namespace {

__device__ uint32_t through_shared_memory(uint32_t seed, uint32_t* words) {
  for (int place = threadIdx.x; place < kSharedWords; place += kThreads) words[place] = mixed(seed, place);
  __syncthreads();
  uint32_t digest = 0;
  for (int step = 0; step < kSharedWords / kThreads; ++step) {
    digest = mixed(digest, words[shared_place(threadIdx.x, step)]);
  }
  __syncthreads();
  return __shfl_xor_sync(0xffffffff, digest, 1);
}

#if __CUDA_ARCH__ >= 700
// Each warp makes the whole product, and each of its threads digests a part.
__device__ uint32_t through_tensor_cores(uint32_t seed, uint32_t* scratch) {
  namespace wmma = nvcuda::wmma;
  constexpr int kSide = kTensorSide;
  constexpr int kElements = kSide * kSide;
  auto* const factors = reinterpret_cast<__half*>(scratch);
  float* const product = reinterpret_cast<float*>(scratch) + kElements * (1 + threadIdx.x / kWarp);
  for (int i = threadIdx.x; i < 2 * kElements; i += kThreads) factors[i] = __int2half_rn(tensor_element(seed, i));
  __syncthreads();
  wmma::fragment<wmma::matrix_a, kSide, kSide, kSide, __half, wmma::col_major> a;
  wmma::fragment<wmma::matrix_b, kSide, kSide, kSide, __half, wmma::col_major> b;
  wmma::fragment<wmma::accumulator, kSide, kSide, kSide, float> sums;
  wmma::load_matrix_sync(a, factors, kSide);
  wmma::load_matrix_sync(b, factors + kElements, kSide);
  wmma::fill_fragment(sums, 0.0F);
  for (int step = 0; step < kSteps; ++step) wmma::mma_sync(sums, a, b, sums);
  wmma::store_matrix_sync(product, sums, kSide, wmma::mem_col_major);
  __syncthreads();
  uint32_t digest = 0;
  // Adding zero makes -0 into 0.
  for (int i = threadIdx.x % kWarp; i < kElements; i += kWarp)
    digest = mixed(digest, __float_as_uint(product[i] + 0.0F));
  return digest;
}
#endif

__global__ void answer(uint32_t seed, BlockAnswers* answers) {
  __shared__ __align__(32) uint32_t scratch[kSharedWords];
  BlockAnswers& own = answers[blockIdx.x];
  const uint32_t start = mixed(seed, threadIdx.x);
  own.digests[kInteger][threadIdx.x] = integer_chain(start);
  own.digests[kF32][threadIdx.x] = real_chain<float>(start);
  own.digests[kF64][threadIdx.x] = real_chain<double>(start);
  own.digests[kSharedMemory][threadIdx.x] = through_shared_memory(seed, scratch);
#if __CUDA_ARCH__ >= 700
  own.digests[kTensor][threadIdx.x] = through_tensor_cores(seed, scratch);
  own.has_tensor_cores = 1;
#else
  own.has_tensor_cores = 0;
#endif
  if (threadIdx.x != 0) return;
  uint32_t multiprocessor;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(multiprocessor));
  own.multiprocessor = multiprocessor;
}

}  // namespace

void compute(uint32_t seed, int blocks, BlockAnswers* answers) {
  gpu::launch(answer, {static_cast<unsigned>(blocks), kThreads}, seed, answers);
}

}  // namespace known_answers
}  // namespace cuconform
