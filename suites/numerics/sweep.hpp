#pragma once

// Searches all floats for a function's worst inputs, by the GPU's own double function. The CPU judges them. C++14.

#include <vector>

#include "fixtures/reference/rounding.hpp"
#include "fixtures/verify/error_limit.hpp"
#include "suites/numerics/device_functions.hpp"

namespace cuconform {
namespace numerics {

struct Sweep {
  DeviceFunction function;
  DeviceFunction in_double;
  std::vector<ErrorLimit> limits;
  Rounding rounding;
  uint32_t first_bits;
  uint32_t stride;
  int points_in_a_launch;
};

struct Suspect {
  float input;
  float score;  // error over limit, where an exact function's limit counts as half an ULP
};

struct SweepResult {
  std::vector<Suspect> suspects;  // the worst of each of 4096 stretches of the floats
  int64_t inputs_compared;
};

SweepResult run_sweep(const Sweep& sweep);

}  // namespace numerics
}  // namespace cuconform
