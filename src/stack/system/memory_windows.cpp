#include <windows.h>

#include <limits>

#include "src/stack/system/memory.hpp"

namespace cuconform {

int64_t available_host_bytes() {
  MEMORYSTATUSEX status{sizeof status};
  return GlobalMemoryStatusEx(&status) ? static_cast<int64_t>(status.ullAvailPhys)
                                       : std::numeric_limits<int64_t>::max();
}

}  // namespace cuconform
