#pragma once

#include <optional>
#include <vector>

#include "harness/timing/series.h"

namespace sgemm {

// The series whose turn is next, or none when each is stable or has spent `budget_seconds`.
// It is the one that has had the least time, so that all are spread over the same interval and
// meet the same noise. A stable series therefore goes on while another needs to.
std::optional<size_t> next_turn(const std::vector<const Series*>& all, double budget_seconds);

// The series with the fewest samples, or none when each has `samples`.
std::optional<size_t> next_short_of(const std::vector<const Series*>& all, int64_t samples);

struct Turn {
  int warm_ups = 0;
  int samples = 1;
};

// Short calls come several to a turn. With warm caches, one more goes first to undo the eviction by
// the other kernels' turns, which a long call does not notice.
Turn plan_turn(double call_ms, bool warm_caches);

}  // namespace sgemm
