#include "study/records.h"

#include <algorithm>
#include <cmath>

namespace sgemm {

const Finalist* Final::winner() const {
  const auto found = std::find_if(rows.begin(), rows.end(), [](const Finalist& row) {
    return row.may_win && row.outcome.timing;
  });
  return found == rows.end() ? nullptr : &*found;
}

const Finalist* Final::original() const {
  const auto found = std::find_if(rows.begin(), rows.end(), [](const Finalist& row) {
    return row.is_original && row.outcome.timing;
  });
  return found == rows.end() ? nullptr : &*found;
}

bool clearly_differ(const Finalist& a, const Finalist& b) {
  constexpr double kUnmeasured = 0.25;  // for a kernel so slow that it had under three turns
  constexpr double kLeast = 0.01;       // as two workers with the same kernel can differ by this
  const double noise =
      std::hypot(a.uncertainty().value_or(kUnmeasured), b.uncertainty().value_or(kUnmeasured));
  return std::abs(std::log(*a.median_ms() / *b.median_ms())) > std::max(noise, kLeast);
}

}  // namespace sgemm
