#pragma once

#include <cstdint>

namespace cuconform {
namespace kernels {

struct Size2 {
  int64_t rows;
  int64_t columns;
};

}  // namespace kernels
}  // namespace cuconform
