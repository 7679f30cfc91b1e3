#include "kernels/conv/conv.hpp"

#include <fmt/core.h>

#include <array>

#include "fixtures/gpu/cudnn.hpp"
#include "fixtures/harness/gpu/loaded_libraries.hpp"
#include "fixtures/reference/convolution.hpp"
#include "fixtures/verify/network_bounds.hpp"
#include "suites/performance/kernels/beside_peer.hpp"

namespace cuconform {
namespace {

const VersionQuery kVersion("cudnn", version_by_property<cudnnGetProperty>);

constexpr Type kType = Type::kF32;
constexpr int kRows = 8192;
constexpr int kPeriod = 7;

struct Peer {
  cudnnConvolutionFwdAlgo_t algorithm;
  double seconds;
};

// Some algorithms take a second on the whole image, so all are tried on an eighth, and the quickest on all of it.
Peer time_cudnn(const DeviceArray& image, int columns, const DeviceArray& filter, int side, void* output) {
  gpu::CudnnHandle handle;
  gpu::TensorDescriptor tensor;
  gpu::FilterDescriptor weights;
  gpu::ConvolutionDescriptor convolution;
  GPU_CHECK(cudnnCreate(handle.put()));
  GPU_CHECK(cudnnCreateTensorDescriptor(tensor.put()));
  GPU_CHECK(cudnnCreateFilterDescriptor(weights.put()));
  GPU_CHECK(cudnnCreateConvolutionDescriptor(convolution.put()));
  GPU_CHECK(cudnnSetFilter4dDescriptor(weights, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, 1, 1, side, side));
  GPU_CHECK(cudnnSetConvolution2dDescriptor(convolution, side / 2, side / 2, 1, 1, 1, 1, CUDNN_CONVOLUTION,
                                            CUDNN_DATA_FLOAT));

  // Enough for the algorithm that unrolls the image into a matrix.
  const int64_t room = std::min(device_bytes_to_spare() / 2, 2 * element_bytes(kType) * side * side * kRows * columns);
  const gpu::DeviceMemory workspace = gpu::allocate(room);
  std::array<cudnnConvolutionFwdAlgoPerf_t, 2 * CUDNN_CONVOLUTION_FWD_ALGO_COUNT> tried{};
  int count = 0;
  GPU_CHECK(cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, 1, (columns + 7) / 8, kRows));
  GPU_CHECK(cudnnFindConvolutionForwardAlgorithmEx(handle, tensor, image.data(), weights, filter.data(), convolution,
                                                   tensor, output, tried.size(), &count, tried.data(), workspace,
                                                   room / 9));
  const cudnnConvolutionFwdAlgoPerf_t& quickest = tried.front();
  GPU_CHECK(quickest.status);
  GPU_CHECK(cudnnSetConvolutionMathType(convolution, quickest.mathType));
  GPU_CHECK(cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, 1, columns, kRows));
  const float one = 1;
  const float zero = 0;
  const auto convolve = [&] {
    GPU_CHECK(cudnnConvolutionForward(handle, &one, tensor, image.data(), weights, filter.data(), convolution,
                                      quickest.algo, workspace, room, &zero, tensor, output));
  };
  return {quickest.algo, seconds_per_run(convolve, "cudnn")};
}

// An algorithm that works in tiles rounds each period in its own way, so only the first one is judged.
Match starts_right(const DeviceArray& output, reference::Sums sums, cudnnConvolutionFwdAlgo_t algorithm, int side) {
  const DeviceArray start(kType, Layout::dense({kRows, kPeriod}));
  GPU_CHECK(cudaMemcpy(start.data(), output.data(), kRows * kPeriod * element_bytes(kType), cudaMemcpyDeviceToDevice));
  sums.values.resize(kRows * kPeriod);
  sums.magnitudes.resize(kRows * kPeriod);
  const Arithmetic arithmetic(kType, kType, tf32_truncation());
  if (algorithm < CUDNN_CONVOLUTION_FWD_ALGO_FFT) return is_within(start.read(), sum_bound(sums, arithmetic));
  const bool is_fft = algorithm < CUDNN_CONVOLUTION_FWD_ALGO_WINOGRAD;
  return is_normwise_within(start.read(), sums.values,
                            is_fft ? fft_convolution_bound(arithmetic) : winograd_bound(side, arithmetic));
}

void conv_beside_cudnn(int side) {
  const int64_t column_bytes = 2 * kRows * element_bytes(kType);
  const auto columns = static_cast<int>(items_that_fit(kRows, column_bytes));
  const Stretch stretch = Stretch::within(columns, kPeriod);
  const int64_t distinct = stretch.unstretched(columns);
  const Matrix image = {kType, kRows, distinct, stretch.made_periodic(inputs().values(kType, kRows * distinct), kRows)};
  const Matrix filter = {kType, side, side, inputs().values(kType, side * side)};
  const reference::Sums sums = reference::conv2(image, filter, reference::Extent::kSame);
  const DeviceArray device_image(kType, Layout::dense({kRows, distinct}), image.values, stretch);
  const DeviceArray device_filter(kType, Layout::dense({side, side}), filter.values);
  const DeviceArray output(kType, device_image.layout(), {}, stretch);

  const Peer peer = time_cudnn(device_image, columns, device_filter, side, output.data());
  note_detail(fmt::format("cuDNN's quickest algorithm is number {}", static_cast<int>(peer.algorithm)));
  EXPECT_MATCH(starts_right(output, sums, peer.algorithm, side)) << "in cuDNN's output";

  output.reset();
  const auto ours = [&] {
    kernels::tuned::conv2<float>(device_image.data(), {kRows, columns}, device_filter.data(), {side, side},
                                 kernels::ConvExtent::kSame, output.data());
  };
  time_beside_peer(ours, 1.0 * columns * column_bytes, peer.seconds);
  EXPECT_MATCH(is_within(output.read(), sum_bound(sums, {kType, kType})));
}

const CaseTable kCases([] {
  for (const int side : {3, 5})
    add_case(kKernelsGroup, fmt::format("conv{0}x{0}", side), [=] { conv_beside_cudnn(side); });
});

}  // namespace
}  // namespace cuconform
