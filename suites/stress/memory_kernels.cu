#include "fixtures/gpu/launch.cuh"
#include "suites/stress/memory_kernels.hpp"

namespace cuconform {
namespace {

constexpr int kThreads = 256;
constexpr int kPairsPerThread = kSweptTogether / kThreads / sizeof(ulonglong2);

__device__ void compare(uint64_t address, uint64_t actual, const Pattern& pattern, BadWords* bad) {
  const uint64_t expected = pattern.at(address);
  if (actual == expected) return;
  atomicOr(&bad->bits, static_cast<unsigned long long>(actual ^ expected));
  const unsigned long long place = atomicAdd(&bad->count, 1ULL);
  if (place < BadWords::kKept) bad->first[place] = {address, expected, actual};
}

// Blocks start in the order of their numbers, so the sweep moves through memory as a front.
__global__ void sweep_block(ulonglong2* memory, Sweep sweep, BadWords* bad) {
  const int64_t block = sweep.descends ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
  ulonglong2* const pairs = memory + block * kThreads * kPairsPerThread + threadIdx.x;
  ulonglong2 held[kPairsPerThread];
#pragma unroll
  for (int i = 0; i < kPairsPerThread; ++i) held[i] = pairs[i * kThreads];
#pragma unroll
  for (int i = 0; i < kPairsPerThread; ++i) {
    const auto address = reinterpret_cast<uint64_t>(pairs + i * kThreads);
    if (sweep.checks) {
      compare(address, held[i].x, sweep.expected, bad);
      compare(address + 8, held[i].y, sweep.expected, bad);
    }
    pairs[i * kThreads] = make_ulonglong2(sweep.written.at(address), sweep.written.at(address + 8));
  }
}

}  // namespace

void sweep_memory(void* memory, int64_t bytes, const Sweep& sweep, BadWords* bad) {
  gpu::launch(sweep_block, {static_cast<unsigned>(bytes / kSweptTogether), kThreads}, memory, sweep, bad);
}

}  // namespace cuconform
