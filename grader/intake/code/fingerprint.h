#pragma once

#include <string>
#include <string_view>

namespace sgemm::grader {

// The same for kernels that are identical but for names, comments and spacing.
std::string fingerprint(std::string_view text);

}  // namespace sgemm::grader
