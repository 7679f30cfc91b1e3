#pragma once

// The math functions as nvcc has compiled them. C++14.

#include <cstdint>
#include <functional>
#include <map>
#include <string>

namespace cuconform {
namespace numerics {

// The releases that brought tanh to the intrinsics and the 16-bit types, and bfloat16 to all GPUs.
#define CUCONFORM_TOOLKIT_WITH_FAST_TANH 12080
#define CUCONFORM_TOOLKIT_WITH_BFLOAT16 11000
#define CUCONFORM_TOOLKIT_WITH_BFLOAT16_EVERYWHERE 12020

// Functions of doubles take and give doubles; all others, floats.
struct Points {
  // Four for each point. Without them, point i is the float whose bits are first_bits + i bits_apart.
  const void* arguments;
  void* results;
  int count;
  uint32_t first_bits = 0;
  uint32_t bits_apart = 0;
};

// By MathClaim::label(), what launches that function on the default stream.
using DeviceFunction = std::function<void(const Points&)>;
using DeviceFunctions = std::map<std::string, DeviceFunction>;

void add_single_functions(DeviceFunctions& functions);
void add_double_functions(DeviceFunctions& functions);
void add_imprecise_functions(DeviceFunctions& functions);
// But for a conversion from float, point i's first argument is the number whose bits are i modulo 2^16.
void add_16_bit_functions(DeviceFunctions& functions);

// The architecture that the code on this GPU was compiled for, which may be older than the GPU: 75 for compute_75.
int compiled_architecture();

}  // namespace numerics
}  // namespace cuconform
