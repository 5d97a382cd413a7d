#pragma once

#include <string>
#include <vector>

#include "harness/trial/kernel_executor.h"

namespace sgemm {

// The least multiples of M, N and K on which the launch is right, as a manifest's `pad`. A kernel
// for square matrices gets three equal sizes.
std::vector<std::string> infer_pad(KernelExecutor& executor, const Launch& launch);

}  // namespace sgemm
