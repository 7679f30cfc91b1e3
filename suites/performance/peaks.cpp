#include "suites/performance/peaks.hpp"

#include <map>

#include "fixtures/harness/gpu/device.hpp"

namespace cuconform {
namespace {

// Operations of one multiprocessor's tensor cores in a clock, as NVIDIA's peak figures for the V100, A100 and H100
// give them. Other capabilities cover GPUs with different rates, which no attribute tells apart.
const std::map<int, std::map<Type, int>> kTensorOperations = {
    {70, {{Type::kF16, 1024}}},
    {80, {{Type::kF64, 128}, {Type::kTf32, 1024}, {Type::kF16, 2048}, {Type::kBf16, 2048}, {Type::kI8, 4096}}},
    {90,
     {{Type::kF64, 256},
      {Type::kTf32, 2048},
      {Type::kF16, 4096},
      {Type::kBf16, 4096},
      {Type::kI8, 8192},
      {Type::kE4m3, 8192}}},
};

}  // namespace

double peak_of_products(Type type) {
  const auto gpu = kTensorOperations.find(capability());
  if (gpu != kTensorOperations.end() && gpu->second.count(type) != 0) {
    return 1e3 * gpu->second.at(type) * device_attribute(cudaDevAttrMultiProcessorCount) *
           device_attribute(cudaDevAttrClockRate);
  }
  return type == Type::kF64 || type == Type::kF32 ? peak_operations_per_second(type) : 0;
}

}  // namespace cuconform
