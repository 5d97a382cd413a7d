#include "check/checker.h"

#include "harness/launch/geometry.h"
#include "harness/trial/check.h"

namespace sgemm::grader {

Settings without_guard_pages(Settings settings) {
  settings.guard_pages = false;
  return settings;
}

LaunchUsed shown_launch(const KernelExecutor& executor, const Launch& launch, const Shape& shape) {
  LaunchUsed used = executor.describe(launch, shape);
  if (used.local.size() == 1) used.local.push_back(1);
  return used;
}

bool is_regular(const KernelExecutor& executor, const Shape& shape) {
  return unit_of(shape) %
             unit_of(probe_shapes(executor.planner().clues(), {1, 1, 1}, false).front()) ==
         0;
}

Checker::Checker(const Candidate& kernel, const Settings& settings, ReferenceSolver& solver)
    : solver_(solver),
      guarded_(kernel, settings),
      unguarded_(kernel, without_guard_pages(settings)) {}

Outcome Checker::check_fully(const Launch& launch, const Shape& shape) {
  Outcome outcome =
      sgemm::check_fully(guarded_, guarded_.trial(unseen_inputs(shape), launch), solver_);
  if (!outcome.hazards.overrun || !guarded_.has_guard_pages()) return outcome;
  Outcome let_go_on =
      sgemm::check_fully(unguarded_, unguarded_.trial(unseen_inputs(shape), launch), solver_);
  let_go_on.hazards = outcome.hazards;
  return failed(let_go_on, outcome.cause, outcome.message);
}

Outcome Checker::check_integers(const Launch& launch, const Shape& shape) {
  return sgemm::check_integers(guarded_, guarded_.trial(unseen_inputs(shape), launch), solver_);
}

}  // namespace sgemm::grader
