// Preloaded, these pass every call on, and plant the fault that CUCONFORM_FAULT names. The libraries' routines are
// declared with plain types, which are the same in every release.

#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "suites/stress/known_answers.hpp"
#include "tests/faults/speed/delay.hpp"

#define REAL(routine) reinterpret_cast<decltype(&(routine))>(dlsym(RTLD_NEXT, #routine))

namespace {

bool is_planted(const char* fault) {
  static const std::string planted = std::getenv("CUCONFORM_FAULT") != nullptr ? std::getenv("CUCONFORM_FAULT") : "";
  return planted == fault;
}

template <typename Call>
int slowed_if(bool slow, const Call& call) {
  if (slow) cuconform::faults::start_the_clock();
  const int status = call();
  if (slow) cuconform::faults::idle_for_a_twentieth();
  return status;
}

void flip(void* word, int bit) {
  uint32_t value = 0;
  REAL(cudaMemcpy)(&value, word, sizeof value, cudaMemcpyDeviceToHost);
  value ^= 1U << bit;
  REAL(cudaMemcpy)(word, &value, sizeof value, cudaMemcpyHostToDevice);
}

char* largest_block = nullptr;
size_t largest_bytes = 0;

}  // namespace

extern "C" {

int cublasGemmEx(void* handle, int op_a, int op_b, int m, int n, int k, const void* alpha, const void* a, int a_type,
                 int lda, const void* b, int b_type, int ldb, const void* beta, void* c, int c_type, int ldc,
                 int compute, int algorithm) {
  constexpr int kSpoiledCall = 3000;
  static int calls = 0;
  const bool is_its_turn = ++calls == kSpoiledCall;
  if (is_its_turn && is_planted("product_skipped")) return 0;
  const int status = slowed_if(is_planted("gemm_slower"), [&] {
    return REAL(cublasGemmEx)(handle, op_a, op_b, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc,
                              compute, algorithm);
  });
  if (is_its_turn && is_planted("element_wrong")) {
    flip(static_cast<float*>(c) + m / 3 + int64_t{ldc} * (n / 2), 0);
    std::printf("Planted: element (%d, %d)\n", m / 3, n / 2);
  }
  return status;
}

int cufftExecC2C(int plan, void* in, void* out, int direction) {
  return slowed_if(is_planted("fft_slower"), [&] { return REAL(cufftExecC2C)(plan, in, out, direction); });
}

cudaError_t cudaMalloc(void** block, size_t bytes) {
  using Routine = cudaError_t (*)(void**, size_t);
  const cudaError_t status = reinterpret_cast<Routine>(dlsym(RTLD_NEXT, "cudaMalloc"))(block, bytes);
  if (status == cudaSuccess && bytes >= largest_bytes) {
    largest_block = static_cast<char*>(*block);
    largest_bytes = bytes;
  }
  return status;
}

// The memory test calls this after each sweep.
cudaError_t cudaDeviceSynchronize() {
  constexpr int kSpoiledSweep = 20;
  constexpr int kBit = 21;
  static int calls = 0;
  const cudaError_t status = REAL(cudaDeviceSynchronize)();
  if (++calls == kSpoiledSweep && is_planted("bit_flipped")) {
    char* const word = largest_block + largest_bytes / 3 / 8 * 8;
    flip(word, kBit);
    std::printf("Planted: address %p, bit %d\n", static_cast<void*>(word), kBit);
  }
  return status;
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  using cuconform::known_answers::BlockAnswers;
  const cudaError_t status = REAL(cudaMemcpy)(to, from, bytes, kind);
  if (is_planted("answer_wrong") && kind == cudaMemcpyDeviceToHost && bytes >= sizeof(BlockAnswers)) {
    BlockAnswers& block = static_cast<BlockAnswers*>(to)[bytes / sizeof(BlockAnswers) / 2];
    block.digests[cuconform::known_answers::kF32][100] ^= 1;
    std::printf("Planted: Multiprocessor %u gave\n", block.multiprocessor);
  }
  return status;
}
}
