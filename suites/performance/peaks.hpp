#pragma once

#include "fixtures/inputs/element_type.hpp"

namespace cuconform {

// Operations per second in dense matrix products of this type, on whichever cores do them. 0 where it is not known.
double peak_of_products(Type type);

}  // namespace cuconform
