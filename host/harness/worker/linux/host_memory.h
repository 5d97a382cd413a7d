#pragma once

#include <cstdint>
#include <filesystem>

namespace sgemm {

// What the system could give without swapping, within the limit of a container or a Slurm job.
// `root` is where /proc and /sys are.
int64_t available_host_bytes(const std::filesystem::path& root = "/");

}  // namespace sgemm
