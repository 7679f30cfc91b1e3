#include "suites/numerics/defects.hpp"

namespace cuconform::numerics {

void set_known_defects_aside(const MathClaim&, std::vector<MathError>&) {}

}  // namespace cuconform::numerics
