#pragma once

#include <cstdint>

namespace cuconform {
namespace kernels {

// `batch` unscaled complex transforms whose length is a power of two. Real and imaginary parts alternate.
// `sign` is that of the exponent: -1 forward, 1 inverse. `scratch` is as large as the output.
template <typename Real>
void fft(const Real* input, Real* output, Real* scratch, int64_t length, int64_t batch, int sign);

namespace tuned {

// One pass over memory, with no use of `scratch`, for lengths from 2 to 4096. Others go to the plain kernel.
template <typename Real>
void fft(const Real* input, Real* output, Real* scratch, int64_t length, int64_t batch, int sign);

}  // namespace tuned

}  // namespace kernels
}  // namespace cuconform
