#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

namespace cuconform {

// a = fma(scale, c, b), for an even count.
void triad(double* a, const double* b, const double* c, double scale, int64_t count);

// Each element goes kChaosSteps times through x = fma(x, x, kChaosConstant). That stays between -2 and 2, and
// magnifies any error. The count is a multiple of kChaosBlock.
constexpr int kChaosSteps = 4096;
constexpr double kChaosConstant = -1.875;
constexpr int kChaosBlock = 2048;
void iterate_chaos(float* out, const float* in, int64_t count);
void iterate_chaos(double* out, const double* in, int64_t count);

// One thread adds 1.
void count_launch(unsigned long long* counter, cudaStream_t stream);

}  // namespace cuconform
