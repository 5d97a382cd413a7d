#pragma once

#include <sys/types.h>

#include <filesystem>
#include <vector>

#include "harness/worker/sandbox.h"

namespace sgemm {

// The folders under /proc of the group's processes.
std::vector<std::filesystem::path> processes_of(pid_t group);

// Each throws an OverLimit. Without a cgroup, which takes root, Linux has no limit for a group's
// memory or processes or for a folder's size, so the parent checks while it waits.

void require_modest_processes(pid_t group, const ResourceLimits& limits);
void require_modest_files(const Confinement& confinement);

}  // namespace sgemm
