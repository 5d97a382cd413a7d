#pragma once

#include <optional>
#include <vector>

#include "harness/trial/trial.h"

namespace sgemm {

// For a kernel that is right only with one input transposed: its launch with a step before it that
// transposes that input. The step is a kernel of the same file, or else sgemm's own. Throws a
// `no_launch` KernelFault if the file has a kernel that could be for this, and none transposes.
Launch with_transposing_step(Launch launch, const std::vector<Signature>& signatures,
                             const Candidate& candidate, const Settings& settings);

}  // namespace sgemm
