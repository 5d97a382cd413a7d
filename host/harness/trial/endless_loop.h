#pragma once

#include "harness/trial/kernel_executor.h"

namespace sgemm {

// A GPU's optimiser may delete an endless loop that does nothing, where a CPU's keeps it. So there
// the kernel runs once unoptimised, on a small shape. Throws a KernelFault if that does not end.
void require_loops_to_end(const Trial& trial, const Settings& settings);

}  // namespace sgemm
