#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "harness/timing/series.h"

namespace sgemm {

// The calls that one trial makes before another gets the device.
struct Turn {
  size_t index = 0;  // of the trial
  int warm_ups = 0;
  int samples = 1;
  bool new_inputs = false;  // for this turn and the later ones of every trial
};

// Given what has been measured of each trial, it names the next turn, or none to stop.
using StopRule = std::function<std::optional<Turn>(const std::vector<Series>&)>;

// Short calls come several to a turn. With warm caches, one more goes first to undo the eviction by
// the other kernels' turns, which a long call does not notice.
Turn plan_turn(size_t index, double call_ms, bool warm_caches);

// Goes on until each series is stable or has spent `budget_seconds`. The turn goes to the one that
// has had the least time, so that all are spread over the same interval and meet the same noise. A
// stable series therefore goes on while another needs to.
StopRule until_stable(double budget_seconds, bool warm_caches);

// Goes on until each series has exactly that many samples.
StopRule until_count(int64_t samples, bool warm_caches);

}  // namespace sgemm
