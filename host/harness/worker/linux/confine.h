#pragma once

#include <string>
#include <vector>

#include "harness/worker/confinement.h"

namespace sgemm {

// Why this system cannot sandbox a worker, or "" if it can.
std::string sandbox_obstacle();

// The NAME=VALUE entries that a confined worker starts with: caches in its scratch folder, and in a
// sandbox none of the user's but those that steer drivers.
std::vector<std::string> confined_environment(const Confinement& confinement);

// For good, in a worker that has not yet loaded a driver or started a thread. Throws MachineError.
void confine_this_process(const Confinement& confinement);

}  // namespace sgemm
