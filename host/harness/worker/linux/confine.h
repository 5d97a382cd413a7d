#pragma once

#include <string>
#include <vector>

#include "harness/worker/sandbox.h"

namespace sgemm {

// The version of Landlock's ABI, or 0 if there is none. SGEMM_LANDLOCK_ABI lowers it.
int landlock_abi();

// Why this system cannot sandbox a worker, or "" if it can.
std::string sandbox_obstacle();

// The NAME=VALUE entries that a confined worker starts with: caches in its scratch folder, and in a
// sandbox none of the user's but those that steer drivers.
std::vector<std::string> confined_environment(const Confinement& confinement);

// Lasts for good. Call it before a driver is loaded or a thread started. Throws MachineError.
void confine_this_process(const Confinement& confinement);

// Two of its steps follow. Each also binds all that the caller starts, and throws MachineError.

// Lets the calling thread reach only the files that `confinement` allows, with Landlock.
void restrict_files(const Confinement& confinement);
// Allows only the system calls that a driver and its compiler need. The others fail with ENOSYS.
void restrict_system_calls(bool uses_gpu);

}  // namespace sgemm
