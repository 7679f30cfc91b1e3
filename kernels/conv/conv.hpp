#pragma once

#include "kernels/size2.hpp"

namespace cuconform {
namespace kernels {

// Which part of the full convolution is computed, as in MATLAB's conv2.
enum class ConvExtent { kFull, kSame, kValid };

Size2 conv2_size(Size2 image, Size2 filter, ConvExtent extent);
// Where that part starts in the full convolution.
Size2 conv2_start(Size2 filter, ConvExtent extent);

// Column-major. The output has conv2_size() elements.
template <typename Real>
void conv2(const Real* image, Size2 image_size, const Real* filter, Size2 filter_size, ConvExtent extent, Real* output);

namespace tuned {

template <typename Real>
void conv2(const Real* image, Size2 image_size, const Real* filter, Size2 filter_size, ConvExtent extent, Real* output);

}  // namespace tuned

}  // namespace kernels
}  // namespace cuconform
