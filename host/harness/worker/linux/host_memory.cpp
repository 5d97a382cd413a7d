#include "harness/worker/linux/host_memory.h"

#include <algorithm>
#include <fstream>
#include <limits>
#include <string>

#include "base/strings.h"

namespace sgemm {
namespace {

constexpr int64_t kNoMemoryLimit = std::numeric_limits<int64_t>::max();

// A limit binds every cgroup beneath its own, and Slurm sets it on the job, above the task.
int64_t least_limit(const std::filesystem::path& mount, const std::filesystem::path& cgroup,
                    const char* file) {
  int64_t least = kNoMemoryLimit;
  for (std::filesystem::path group = cgroup.relative_path();; group = group.parent_path()) {
    int64_t limit = 0;
    if (std::ifstream(mount / group / file) >> limit) least = std::min(least, limit);
    if (group.empty()) return least;
  }
}

}  // namespace

int64_t available_host_bytes(const std::filesystem::path& root) {
  int64_t bytes = kNoMemoryLimit;
  std::ifstream summary(root / "proc/meminfo");
  for (std::string word; summary >> word;) {
    int64_t kibibytes = 0;
    if (word == "MemAvailable:" && summary >> kibibytes) bytes = kibibytes * 1024;
  }
  // Each line is ID:CONTROLLERS:PATH, and version 2 names no controller.
  std::ifstream cgroups(root / "proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(cgroups, id, ':') &&
                                          std::getline(cgroups, controllers, ':') &&
                                          std::getline(cgroups, path);) {
    if (controllers.empty())
      bytes = std::min(bytes, least_limit(root / "sys/fs/cgroup", path, "memory.max"));
    if (std::ranges::count(split(controllers, ','), "memory") > 0)
      bytes = std::min(bytes,
                       least_limit(root / "sys/fs/cgroup/memory", path, "memory.limit_in_bytes"));
  }
  return bytes;
}

}  // namespace sgemm
