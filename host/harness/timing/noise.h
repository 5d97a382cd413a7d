#pragma once

#include "harness/timing/series.h"

namespace sgemm {

// Whether one is faster by more than the noise of the two.
bool clearly_differ(const Timing& a, const Timing& b);

}  // namespace sgemm
