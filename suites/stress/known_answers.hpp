#pragma once

// Every block works through the same long chains, one for each unit of a multiprocessor. This header is CUDA C++14
// and plain C++ alike, so that the CPU follows the same steps.

#include <cmath>
#include <cstdint>
#include <cstring>
#include <set>
#include <string>
#include <vector>

#ifdef __CUDACC__
#define ON_BOTH __host__ __device__ inline
#else
#define ON_BOTH inline
#endif

namespace cuconform {
namespace known_answers {

enum Unit { kInteger, kF32, kF64, kSharedMemory, kTensor, kUnits };

// Eight warps, so that each scheduler of a multiprocessor gets some.
constexpr int kThreads = 256;
constexpr int kWarp = 32;
constexpr int kSteps = 1024;
constexpr int kTensorSide = 16;
constexpr int kSharedWords = 32 * kThreads;

struct BlockAnswers {
  uint32_t multiprocessor;
  uint32_t has_tensor_cores;  // in the code that ran
  uint32_t digests[kUnits][kThreads];
};

// One-to-one in each argument, so a single wrong value always changes the digest.
ON_BOTH uint32_t mixed(uint32_t digest, uint32_t value) {
  digest = (digest ^ value) * 0x9e3779b1U;
  return digest ^ (digest >> 15);
}

ON_BOTH uint32_t integer_chain(uint32_t digest) {
  for (uint32_t step = 0; step < kSteps; ++step) digest = mixed(digest, step) + 0x7f4a7c15U;
  return digest;
}

// The map is chaotic and stays between -2 and 2. A fused multiply-add rounds alike everywhere.
template <typename Real>
ON_BOTH uint32_t real_chain(uint32_t digest) {
  Real x = static_cast<Real>(digest >> 8) / (1 << 24);
  for (int step = 0; step < kSteps; ++step) {
    x = std::fma(x, x, static_cast<Real>(-1.875));
    uint32_t words[sizeof x / 4];
    memcpy(words, &x, sizeof x);
    for (const uint32_t word : words) digest = mixed(digest, word);
  }
  return digest;
}

// The word that a thread reads in a step: one that another thread wrote. All words are read once.
ON_BOTH int shared_place(int thread, int step) { return (step * kThreads + thread) * 33 % kSharedWords; }

// From -8 to 7, so that kSteps products of two 16 x 16 matrices add up exactly.
ON_BOTH int tensor_element(uint32_t seed, int index) {
  return static_cast<int>(mixed(mixed(seed, index), 0) >> 28) - 8;
}

// On the GPU, into its memory.
void compute(uint32_t seed, int blocks, BlockAnswers* answers);

// On the CPU.
BlockAnswers expected(uint32_t seed);

// A line for each multiprocessor that erred. Adds those that ran to `seen`.
std::vector<std::string> errors(const std::vector<BlockAnswers>& blocks, const BlockAnswers& right,
                                std::set<uint32_t>& seen);

}  // namespace known_answers
}  // namespace cuconform
