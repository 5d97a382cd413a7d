#pragma once

#include <cstdint>

namespace sgemm {

// What the system could give without swapping, within a container's limit.
int64_t available_host_bytes();

}  // namespace sgemm
