#pragma once

#include <cstdint>
#include <string_view>

namespace sgemm {

// The bytes of the __local arrays that the kernel function `entry` declares, read from the source.
// It leaves out any whose type or size it cannot work out, so the true figure may be larger.
int64_t declared_local_bytes(std::string_view source, std::string_view entry);

}  // namespace sgemm
