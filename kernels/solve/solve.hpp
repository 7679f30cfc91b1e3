#pragma once

#include <cstdint>

namespace cuconform {
namespace kernels {

// Solves `batch` column-major n x n systems A x = b by elimination with partial pivoting. x replaces b, and A is
// overwritten. Each `info` is 0, or as in LAPACK the number of the first column that has no pivot.
template <typename Real>
void solve(Real* a, Real* b, int* info, int n, int64_t batch);

namespace tuned {

// Up to n = 32 a system stays in registers, and A is only read. Larger ones go to the plain kernel.
template <typename Real>
void solve(Real* a, Real* b, int* info, int n, int64_t batch);

}  // namespace tuned

}  // namespace kernels
}  // namespace cuconform
