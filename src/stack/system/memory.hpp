#pragma once

#include <cstdint>

namespace cuconform {

// What could be allocated now without swapping. The largest number where the system does not say.
int64_t available_host_bytes();

}  // namespace cuconform
