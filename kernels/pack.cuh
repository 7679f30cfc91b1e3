#pragma once

#include <cstdint>

namespace cuconform {
namespace kernels {

// Neighbouring elements that one instruction loads or stores, up to 16 bytes at a time.
template <typename Real, int kWidth>
struct alignas(sizeof(Real) * kWidth < 16 ? sizeof(Real) * kWidth : 16) Pack {
  Real at[kWidth];
};

template <typename Packed>
__host__ __device__ bool is_aligned_for(const void* address) {
  return reinterpret_cast<uintptr_t>(address) % alignof(Packed) == 0;
}

// A grid is never empty.
inline unsigned blocks_for(int64_t items, int64_t items_per_block) {
  return static_cast<unsigned>(items < 1 ? 1 : (items + items_per_block - 1) / items_per_block);
}

}  // namespace kernels
}  // namespace cuconform
