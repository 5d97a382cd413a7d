#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sgemm {

// The kernels of a file that take three arrays or more, as their text shows, in their order.
struct MatrixKernels {
  size_t count = 0;
  // Those that multiply elements in a loop, rightly or not. An addition or a copy does not.
  std::vector<std::string> multiplying;
};

MatrixKernels find_matrix_kernels(std::string_view source);

}  // namespace sgemm
