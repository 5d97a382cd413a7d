#pragma once

#include <string>
#include <vector>

namespace sgemm {

// 32 hexadecimal digits that stand for the parts, in every version of sgemm.
std::string digest(const std::vector<std::string>& parts);

}  // namespace sgemm
