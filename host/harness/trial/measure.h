#pragma once

#include <vector>

#include "harness/timing/stop_rule.h"
#include "harness/trial/executor.h"
#include "harness/trial/reference_solver.h"

namespace sgemm {

// Times the trials in turns until the rule says stop, and checks the result of every turn. A trial
// that is not ok gets no more turns. Returns an outcome for each, in their order.
std::vector<Outcome> measure(std::vector<TrialState> trials, ReferenceSolver& solver,
                             const StopRule& rule, Progress& progress = no_progress());

// The rule of `run` and `bench`.
StopRule usual_stop_rule(const Settings& settings);

}  // namespace sgemm
