#define F(name) name
#include "suites/numerics/real_functions.cuh"

namespace cuconform {
namespace numerics {
namespace {

// clang-format off
#define DOUBLE_FUNCTIONS(X) IEEE_OPERATIONS(X, __d, __fma) EXACT_FUNCTIONS(X) INEXACT_FUNCTIONS(X) BESSEL_FUNCTIONS(X)

#define NARROWINGS(X)                                                         \
  X(from_f64_rn, __double2float_rn(x)) X(from_f64_rz, __double2float_rz(x))   \
  X(from_f64_ru, __double2float_ru(x)) X(from_f64_rd, __double2float_rd(x))
// clang-format on

CUCONFORM_FUNCTION_TABLE(DoubleFunctions, double, DOUBLE_FUNCTIONS);
CUCONFORM_FUNCTION_TABLE(Narrowings, double, NARROWINGS);

}  // namespace

void add_double_functions(DeviceFunctions& functions) {
  add_table<DoubleFunctions>(functions, "_f64");
  add_table<Narrowings>(functions, "_f32");
}

}  // namespace numerics
}  // namespace cuconform
