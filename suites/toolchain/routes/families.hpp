#pragma once

#include "suites/toolchain/routes/module.hpp"

namespace cuconform::routes {

// The kernels of sources/kernels.cuh in one precision, as one route has built them.
struct Kernels {
  const Module& module;
  Type type;
  bool fast_math;

  std::string operator[](const char* kernel) const { return std::string(kernel) + "_" + name(type); }
  // --use_fast_math leaves double precision alone.
  bool approximate() const { return fast_math && type == Type::kF32; }
};

// Runs kernels and compares their results with the CPU's.
struct Family {
  const char* name;
  void (*matches)(const Kernels& kernels);
};

const std::vector<Family>& all_families();

}  // namespace cuconform::routes
