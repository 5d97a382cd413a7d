#pragma once

#include <string>

#include "base/embedded.h"
#include "base/strings.h"

namespace sgemm::grader {

// Whether this is the kernel that `sgemm init` writes, with no work done in it.
inline bool is_starter_kernel(const std::string& bytes) {
  return trim(replaced(bytes, "\r", "")) == trim(embedded_file("data/starter/kernel.cl"));
}

}  // namespace sgemm::grader
