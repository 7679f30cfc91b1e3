#pragma once

#include "fixtures/verify/math_errors.hpp"

namespace cuconform::numerics {

// Takes out the errors that a listed defect explains, and if there are any, makes the case `known-defect`.
void set_known_defects_aside(const MathClaim& claim, std::vector<MathError>& errors);

}  // namespace cuconform::numerics
