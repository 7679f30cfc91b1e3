// targets.cmake compiles this file with -prec-div=false and -prec-sqrt=false.

#include "suites/numerics/function_table.cuh"

namespace cuconform {
namespace numerics {
namespace {

#define IMPRECISE_FUNCTIONS(X) X(imprecise_div, x / y) X(imprecise_rcp, 1 / x) X(imprecise_sqrt, sqrtf(x))

CUCONFORM_FUNCTION_TABLE(ImpreciseFunctions, float, IMPRECISE_FUNCTIONS);

}  // namespace

void add_imprecise_functions(DeviceFunctions& functions) { add_table<ImpreciseFunctions>(functions, "_f32"); }

}  // namespace numerics
}  // namespace cuconform
