#pragma once

// Makes one kernel of a list of named expressions, which compiles far faster than a kernel for each.

#include <vector>

#include "fixtures/gpu/launch.cuh"
#include "suites/numerics/device_functions.hpp"

#define CUCONFORM_AS_ENUMERATOR(name, expression) k_##name,
#define CUCONFORM_AS_NAME(name, expression) #name,
#define CUCONFORM_AS_CASE(name, expression) \
  case k_##name:                            \
    return static_cast<Real>(expression);

// LIST(X) must expand to X(name, expression) for each function. An expression may use x, y, z, w and the point's index.
#define CUCONFORM_FUNCTION_TABLE(Table, RealType, LIST)                                     \
  struct Table {                                                                            \
    using Real = RealType;                                                                  \
    enum { LIST(CUCONFORM_AS_ENUMERATOR) kEnd };                                            \
    static std::vector<std::string> names() { return {LIST(CUCONFORM_AS_NAME)}; }           \
    static __device__ Real value(int function, Real x, Real y, Real z, Real w, int index) { \
      (void)x, (void)y, (void)z, (void)w, (void)index;                                      \
      switch (function) { LIST(CUCONFORM_AS_CASE) default : return 0; }                     \
    }                                                                                       \
  }

namespace cuconform {
namespace numerics {

template <typename Table>
__global__ void evaluate(int function, Points points) {
  using Real = typename Table::Real;
  const int index = static_cast<int>(gpu::flat_index());
  if (index >= points.count) return;
  Real at[4] = {__uint_as_float(points.first_bits + index * points.bits_apart)};
  if (points.arguments != nullptr) {
    for (int i = 0; i < 4; ++i) at[i] = static_cast<const Real*>(points.arguments)[4 * index + i];
  }
  static_cast<Real*>(points.results)[index] = Table::value(function, at[0], at[1], at[2], at[3], index);
}

template <typename Table>
void add_table(DeviceFunctions& functions, const std::string& suffix) {
  int function = 0;
  for (const std::string& name : Table::names()) {
    functions[name + suffix] = [function](const Points& points) {
      gpu::launch(evaluate<Table>, gpu::flat_grid(points.count), function, points);
    };
    ++function;
  }
}

}  // namespace numerics
}  // namespace cuconform
