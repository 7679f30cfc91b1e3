#pragma once

// Every kernel takes GPU pointers, exists for float and double, and throws gpu::Error if it does not launch.
// One in the namespace `tuned` does what the plain one of its name does, as fast as the memory allows.

#include "kernels/size2.hpp"

namespace cuconform {
namespace kernels {

// y = cos(x)
template <typename Real>
void cosine(const Real* x, Real* y, int64_t count);

// z = scale x + y
template <typename Real>
void scaled_sum(Real scale, const Real* x, const Real* y, Real* z, int64_t count);

// z = max(x, 0) y - |y|
template <typename Real>
void fused(const Real* x, const Real* y, Real* z, int64_t count);

// z = x ./ y, where an operand with one row or one column is repeated to the size of the other.
template <typename Real>
void broadcast_quotient(const Real* x, Size2 x_size, const Real* y, Size2 y_size, Real* z);

// Along the middle dimension of a before x length x after array.
template <typename Real>
void sums_and_maxima(const Real* x, int64_t before, int64_t length, int64_t after, Real* sums, Real* maxima);

// The sum of all elements, by way of `kPartialSums` partial ones.
constexpr int kPartialSums = 1024;
template <typename Real>
void total(const Real* x, int64_t count, Real* partial_sums, Real* sum);

namespace tuned {

template <typename Real>
void cosine(const Real* x, Real* y, int64_t count);

}  // namespace tuned
}  // namespace kernels
}  // namespace cuconform
