#pragma once

#include <optional>

#include "harness/trial/outcome.h"
#include "harness/trial/runner.h"
#include "harness/verify/judge.h"

// The check of alpha, beta and the leading dimensions, which are 1, 0 and dense in every other
// call.

namespace sgemm {

// For a kernel that is right on the shape with those: on small integers, other values must change
// its result exactly as in BLAS. Runs nothing if it takes none of them. `seconds` is for each call.
Outcome check_other_arguments(Runner& runner, const Launch& launch, const Variables& constants,
                              const Shape& shape, double seconds,
                              std::optional<Tolerance> tolerance = {});

}  // namespace sgemm
