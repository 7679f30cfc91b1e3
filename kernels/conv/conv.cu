#include "fixtures/gpu/launch.cuh"
#include "kernels/conv/conv.hpp"
#include "kernels/conv/plain.cuh"

namespace cuconform {
namespace kernels {
namespace {

int64_t kept(int64_t size, int64_t window, ConvExtent extent) {
  if (extent == ConvExtent::kSame) return size;
  return extent == ConvExtent::kFull ? size + window - 1 : std::max<int64_t>(0, size - window + 1);
}

int64_t first_kept(int64_t window, ConvExtent extent) {
  if (extent == ConvExtent::kSame) return window / 2;
  return extent == ConvExtent::kFull ? 0 : window - 1;
}

template <typename Real>
__global__ void conv2_kernel(const Real* image, Size2 image_size, const Real* filter, Size2 filter_size, Size2 first,
                             Real* output, Size2 output_size) {
  plain::conv2(image, image_size.rows, image_size.columns, filter, filter_size.rows, filter_size.columns, first.rows,
               first.columns, output, output_size.rows, output_size.columns);
}

}  // namespace

Size2 conv2_size(Size2 image, Size2 filter, ConvExtent extent) {
  return {kept(image.rows, filter.rows, extent), kept(image.columns, filter.columns, extent)};
}

Size2 conv2_start(Size2 filter, ConvExtent extent) {
  return {first_kept(filter.rows, extent), first_kept(filter.columns, extent)};
}

template <typename Real>
void conv2(const Real* image, Size2 image_size, const Real* filter, Size2 filter_size, ConvExtent extent,
           Real* output) {
  const Size2 size = conv2_size(image_size, filter_size, extent);
  gpu::launch(conv2_kernel<Real>, gpu::flat_grid(size.rows * size.columns), image, image_size, filter, filter_size,
              conv2_start(filter_size, extent), output, size);
}

template void conv2(const float*, Size2, const float*, Size2, ConvExtent, float*);
template void conv2(const double*, Size2, const double*, Size2, ConvExtent, double*);

}  // namespace kernels
}  // namespace cuconform
