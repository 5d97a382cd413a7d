#pragma once

#include <optional>
#include <string>

#include "harness/trial/trial.h"

namespace sgemm {

// A GPU's optimiser may delete an endless loop that does nothing, where a CPU's keeps it. So there
// the kernel runs once unoptimised, on a small shape. Returns the message of its timeout, if any.
std::optional<std::string> find_endless_loop(Candidate kernel, const Settings& settings,
                                             const Launch& launch, const Shape& wanted);

}  // namespace sgemm
