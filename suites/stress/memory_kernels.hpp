#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

namespace cuconform {

// What each 64-bit word holds. The multiplier 0 gives a constant, 8 the word's own address, and a large odd one noise.
struct Pattern {
  uint64_t multiplier;
  uint64_t mask;

  __host__ __device__ uint64_t at(uint64_t address) const { return (address / 8 * multiplier) ^ mask; }
  Pattern inverted() const { return {multiplier, ~mask}; }
};

// In GPU memory, and zero at first.
struct BadWords {
  static constexpr int kKept = 8;
  struct Word {
    uint64_t address;
    uint64_t expected;
    uint64_t actual;
  };

  unsigned long long count;
  unsigned long long bits;  // that were wrong in any of them
  Word first[kKept];
};

struct Sweep {
  bool checks;
  Pattern expected;
  Pattern written;
  bool descends;
};

// Reads each word, and then writes it. The size is a multiple of kSweptTogether.
constexpr int64_t kSweptTogether = 8192;
void sweep_memory(void* memory, int64_t bytes, const Sweep& sweep, BadWords* bad);

}  // namespace cuconform
