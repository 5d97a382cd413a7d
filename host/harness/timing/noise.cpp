#include "harness/timing/noise.h"

#include <algorithm>
#include <cmath>

namespace sgemm {

bool clearly_differ(const Timing& a, const Timing& b) {
  constexpr double kUnmeasured = 0.25;  // for a kernel so slow that it had under three turns
  constexpr double kLeast = 0.01;       // as two workers with the same kernel can differ by this
  const double noise =
      std::hypot(a.uncertainty.value_or(kUnmeasured), b.uncertainty.value_or(kUnmeasured));
  return std::abs(std::log(a.median_ms / b.median_ms)) > std::max(noise, kLeast);
}

}  // namespace sgemm
