#pragma once

// Runs a math function on the GPU, and has the CPU judge it.

#include "fixtures/verify/math_errors.hpp"
#include "suites/numerics/device_functions.hpp"

namespace cuconform::numerics {

// Ends the case as `unsupported` where the toolkit or the architecture lacks the function.
void require_function(const MathClaim& claim);

// By MathClaim::label().
const DeviceFunction& device_function(const std::string& label);

// The special values and a seeded sample; for a 16-bit argument, all of its values.
ArgumentList arguments_for(const MathClaim& claim);

std::vector<MathError> errors_on_gpu(const MathClaim& claim, const ArgumentList& arguments);

// Records the worst error and its input, and fails the case for any that breaks its limit and is no known defect.
void expect_within_limits(const MathClaim& claim, std::vector<MathError> errors);

}  // namespace cuconform::numerics
