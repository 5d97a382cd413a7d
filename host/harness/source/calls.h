#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sgemm {

// The first of the `kernels` that `entry` calls, directly or not, and that declares __local
// variables; or "". OpenCL leaves it to the driver what those then are.
std::string called_local_kernel(std::string_view source, const std::string& entry,
                                const std::vector<std::string>& kernels);

}  // namespace sgemm
