#include <fstream>
#include <limits>
#include <string>

#include "src/stack/system/memory.hpp"

namespace cuconform {

int64_t available_host_bytes() {
  std::ifstream meminfo("/proc/meminfo");
  std::string word;
  while (meminfo >> word && word != "MemAvailable:") continue;
  int64_t kibibytes = 0;
  return meminfo >> kibibytes ? kibibytes * 1024 : std::numeric_limits<int64_t>::max();
}

}  // namespace cuconform
