#include <stdexcept>

#include "fixtures/gpu/launch.cuh"
#include "kernels/fft/fft.hpp"
#include "kernels/fft/plain.cuh"

namespace cuconform {
namespace kernels {
namespace {

template <typename Real>
__global__ void fft_stage(const Real* from, Real* to, int64_t half, int64_t done, int64_t butterflies, int sign) {
  plain::fft_stage(from, to, half, done, butterflies, sign);
}

}  // namespace

template <typename Real>
void fft(const Real* input, Real* output, Real* scratch, int64_t length, int64_t batch, int sign) {
  if (length < 1 || (length & (length - 1)) != 0) throw std::invalid_argument("the length must be a power of two");
  if (length == 1) GPU_CHECK(cudaMemcpyAsync(output, input, 2 * batch * sizeof(Real), cudaMemcpyDeviceToDevice));
  // The stages take turns between the two arrays, and the last must write the output.
  bool to_output = false;
  for (int64_t done = 1; done < length; done *= 2) to_output = !to_output;
  const int64_t butterflies = length / 2 * batch;
  for (int64_t done = 1; done < length; done *= 2, to_output = !to_output) {
    Real* to = to_output ? output : scratch;
    gpu::launch(fft_stage<Real>, gpu::flat_grid(butterflies), input, to, length / 2, done, butterflies, sign);
    input = to;
  }
}

template void fft(const float*, float*, float*, int64_t, int64_t, int);
template void fft(const double*, double*, double*, int64_t, int64_t, int);

}  // namespace kernels
}  // namespace cuconform
