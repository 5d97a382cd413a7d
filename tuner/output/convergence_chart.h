#pragma once

#include <string>

#include "study/result.h"

namespace sgemm {

// An <svg> of each configuration's time in the order of the search, with the best so far as a line.
// It holds numbers and words of our own only. Empty if no configuration has a time.
std::string convergence_chart(const TuningResult& result);

}  // namespace sgemm
