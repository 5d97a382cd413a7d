#include "worker/linux/host_memory.h"

#include <algorithm>
#include <fstream>
#include <limits>
#include <string>

namespace sgemm {

int64_t available_host_bytes() {
  int64_t bytes = std::numeric_limits<int64_t>::max();
  std::ifstream summary("/proc/meminfo");
  for (std::string word; summary >> word;) {
    int64_t kibibytes = 0;
    if (word == "MemAvailable:" && summary >> kibibytes) bytes = kibibytes * 1024;
  }
  for (const char* path :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    int64_t limit = 0;
    if (std::ifstream(path) >> limit) bytes = std::min(bytes, limit);
  }
  return bytes;
}

}  // namespace sgemm
