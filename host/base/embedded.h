#pragma once

#include <string_view>

namespace sgemm {

// A file of kernels/ or data/ as it was at build time, by its path in the source tree.
std::string_view embedded_file(std::string_view path);

}  // namespace sgemm
