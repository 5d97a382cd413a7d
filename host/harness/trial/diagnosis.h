#pragma once

#include <string_view>

#include "harness/trial/trial.h"
#include "harness/verify/mistake.h"
#include "harness/verify/patterns.h"

// Names a failed kernel's mistake and its line, for `run` and `grade` alike.

namespace sgemm {

// For a wrong result that shows this pattern on this shape. It names no line if the launch has no
// signature, as that of host code has not.
Diagnosis diagnose_pattern(const Pattern& pattern, const Shape& shape, const Candidate& candidate,
                           const Launch& launch);

// For a kernel that fails, but is right on multiples of its tile.
Diagnosis diagnose_edges(const Candidate& candidate, const Launch& launch);

// Each finds nothing unless the kernel `entry` has that mistake. `text` is the source's, with any
// defines.
Diagnosis find_early_return(const Source& source, std::string_view text, std::string_view entry);
Diagnosis find_unset_sum(const Source& source, std::string_view text, std::string_view entry);

}  // namespace sgemm
