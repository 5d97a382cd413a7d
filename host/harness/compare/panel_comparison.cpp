#include "harness/compare/panel_comparison.h"

#include <deque>

#include "base/format.h"
#include "harness/trial/candidates.h"
#include "harness/trial/check.h"
#include "harness/trial/measure.h"

namespace sgemm {
namespace {

// Panels have no guard pages or red zones, so a user's file is first checked whole on a small
// shape.
TrialState prepare_safely(MultiDeviceExecutor& executor, const Workload& workload,
                          Settings settings, Progress& progress) {
  if (executor.candidate().built_in) return executor.prepare(workload, progress);
  settings.end_to_end.reset();
  settings.calls = 1;
  const Outcome small = Comparison({executor.candidate(), baseline_candidate()}, settings, progress)
                            .run({shrink(workload.shape, 256)})[0];
  TrialState state =
      small.ok() ? executor.prepare(workload, progress)
                 : TrialState{&executor, executor.trial(workload),
                              failed({.kernel = small.kernel, .shape = workload.shape}, small.cause,
                                     formatted("on {} and one device: {}", to_string(small.shape),
                                               small.message))};
  state.outcome.notes = small.notes;
  return state;
}

}  // namespace

std::vector<Outcome> compare_in_panels(const std::vector<Candidate>& candidates,
                                       const Workload& workload, const Settings& settings,
                                       const DeviceGroup& group, Progress& progress,
                                       const ResultSink& sink) {
  const auto report_step = [&](const std::string& name, std::string_view activity) {
    progress.step(formatted("{} on {}: {}", name, to_string(workload.shape), activity));
  };
  std::deque<MultiDeviceExecutor> executors;
  std::deque<TrialState> states;
  std::optional<ReferenceSolver> solver;
  for (const Candidate& candidate : candidates) {
    report_step(candidate.name, "building");
    states.push_back(prepare_safely(executors.emplace_back(candidate, settings, group), workload,
                                    settings, progress));
    if (!solver && candidate.engine == Engine::clblast) solver.emplace(states.back(), progress);
  }

  for (const DataKind data : {DataKind::integers, DataKind::uniform}) {
    for (TrialState& state : states) {
      if (!state.outcome.ok() || (data == DataKind::uniform && workload.data == data)) continue;
      report_step(state.outcome.kernel, "checking");
      const Trial trial = state.trial.with(workload.shape, data);
      state.outcome = combined(state.outcome, data == DataKind::integers
                                                  ? check_integers(*state.executor, trial, *solver)
                                                  : check(*state.executor, trial, *solver));
    }
  }

  std::vector<Outcome> outcomes;
  for (size_t i = 0; i < states.size(); i++) {
    Outcome& outcome = states[i].outcome;
    const Operands& operands = solver->test_case(workload).operands;
    report_step(outcome.kernel, "timing");
    if (outcome.ok())
      outcome =
          after_step(outcome, [&] { executors[i].settle(operands, settings.budget_seconds); });
    if (outcome.ok()) {
      outcome = combined(outcome, check(executors[i], states[i].trial, *solver, true));
      if (!outcome.samples.empty()) outcome.first = report_result(candidates[i], operands, sink);
    }
    outcomes.push_back(measure({states[i]}, *solver, usual_stop_rule(settings))[0]);
  }
  return outcomes;
}

}  // namespace sgemm
