#pragma once

#include <vector>

#include "kernel/launch.h"

namespace sgemm {

// The ways to call a file's kernels that agree with the manifest, likeliest first. They have a
// geometry only where the manifest gives one. Throws a KernelFault if there is none.
std::vector<Launch> possible_readings(const std::vector<Signature>& signatures,
                                      const Manifest& manifest, const DeviceInfo& device);

// Whether the file gives a sign that an input is transposed on purpose: another kernel that could
// do it, or a name such as At. Without one, it is far likelier a mistake in an index.
bool means_to_transpose(const std::vector<Signature>& signatures);

}  // namespace sgemm
