#pragma once

#include <vector>

#include "kernel/launch.h"

namespace sgemm {

// The ways to call a file's kernels that agree with the manifest, likeliest first. They have a
// geometry only where the manifest gives one. Throws a KernelFault if there is none.
std::vector<Launch> possible_readings(const std::vector<Signature>& signatures,
                                      const Manifest& manifest, const DeviceInfo& device);

}  // namespace sgemm
