#include "harness/trial/measure.h"

#include <algorithm>

#include "base/clock.h"
#include "base/format.h"
#include "base/statistics.h"
#include "harness/trial/check.h"

namespace sgemm {
namespace {

Series first_series(const TrialState& state) {
  const std::vector<Sample>& samples = state.outcome.samples;
  Series series;
  series.has_failed = !state.outcome.ok();
  if (samples.empty()) return series;
  series.expected_ms = median_ms(samples);
  if (state.keeps_samples) series.add_turn(samples, series.expected_ms / 1e3);
  return series;
}

void take_turn(TrialState& state, const TestCase& test_case, const Turn& turn, Series& series) {
  const HostClock clock;
  // Each poison hides a fault that the other shows.
  const Calls calls{series.turns() % 2 == 0, turn.warm_ups, turn.samples, true, true};
  Outcome latest;
  try {
    latest = check(*state.executor, state.trial, test_case, calls);
  } catch (const OverLimit& fault) {
    latest = failed({}, fault.cause(), fault.what());  // another launch may stay within the limit
  }
  const bool is_excused =
      state.may_overrun && latest.status() == Status::unsafe && latest.values_right;
  if (!is_excused) state.outcome = combined(state.outcome, latest);
  series.has_failed = !state.outcome.ok();
  if (!series.has_failed) series.add_turn(latest.samples, clock.seconds());
}

// Each step's median time, over the sum of those. None if the events give no times.
std::vector<StepShare> with_shares(std::vector<StepShare> steps,
                                   const std::vector<Sample>& samples) {
  double total = 0;
  for (size_t i = 0; i < steps.size(); i++) {
    std::vector<double> times;
    for (const Sample& sample : samples) {
      if (sample.step_ms.size() == steps.size()) times.push_back(std::max(0.0, sample.step_ms[i]));
    }
    total += steps[i].share = times.empty() ? 0 : median(times);
  }
  if (total == 0) return {};
  for (StepShare& step : steps) step.share /= total;
  return steps;
}

Outcome concluded(const TrialState& state, const Series& series) {
  Outcome outcome = after_step(state.outcome, [&] { state.executor->release(false); });
  outcome.samples = series.samples();
  outcome.steps =
      with_shares(outcome.steps, outcome.ok() ? outcome.samples : std::vector<Sample>{});
  if (!outcome.ok() || series.empty()) return outcome;
  outcome.timing = series.timing();
  if (outcome.timing->by_host_clock)
    outcome.notes.emplace_back(
        "the driver's event times disagree with the host's clock, so the time is the host's");
  return outcome;
}

}  // namespace

std::vector<Outcome> measure(std::vector<TrialState> trials, ReferenceSolver& solver,
                             const StopRule& rule, Progress& progress) {
  std::vector<Series> series;
  std::ranges::transform(trials, std::back_inserter(series), first_series);
  while (const std::optional<Turn> turn = rule(series)) {
    if (turn->new_inputs) {
      const uint64_t seed = secret_seed();
      for (TrialState& state : trials) state.trial.workload.seed = seed;
    }
    TrialState& state = trials.at(turn->index);
    const Workload& workload = state.trial.workload;
    progress.step(
        formatted("{} on {}: timing", state.trial.candidate->name, to_string(workload.shape)));
    take_turn(state, solver.test_case(workload), *turn, series[turn->index]);
  }
  std::vector<Outcome> outcomes;
  std::ranges::transform(trials, series, std::back_inserter(outcomes), concluded);
  return outcomes;
}

StopRule usual_stop_rule(const Settings& settings) {
  return settings.calls > 0 ? until_count(settings.calls, !settings.flush_caches)
                            : until_stable(settings.budget_seconds, !settings.flush_caches);
}

}  // namespace sgemm
