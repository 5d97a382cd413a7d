#include "study/records.h"

#include <algorithm>

#include "harness/timing/noise.h"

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
  return clearly_differ(a.outcome.timing.value(), b.outcome.timing.value());
}

}  // namespace sgemm
