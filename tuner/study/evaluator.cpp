#include "study/evaluator.h"

#include <future>
#include <latch>
#include <mutex>

#include "base/clock.h"
#include "base/error.h"
#include "harness/trial/check.h"
#include "harness/trial/measure.h"
#include "study/other_shapes.h"

namespace sgemm {
namespace {

constexpr double kColdMs = 20;

// One call, and then up to three turns within a second, unless that call took over `lost_ms`.
StopRule while_promising(double lost_ms) {
  return [=, clock = HostClock()](const std::vector<Series>& all) mutable -> std::optional<Turn> {
    constexpr size_t kMostTurns = 4;
    constexpr double kEnoughSeconds = 1;
    const Series& series = all[0];
    if (series.has_failed || series.turns() == kMostTurns) return std::nullopt;
    if (series.empty()) return Turn{.warm_ups = series.expected_ms < kColdMs ? 1 : 0};
    if (series.turns() == 1) clock = {};
    if ((series.turns() == 1 && series.expected_ms > lost_ms) ||
        clock.seconds() + series.expected_ms / 1e3 > kEnoughSeconds)
      return std::nullopt;
    return plan_turn(0, series.expected_ms, true);
  };
}

}  // namespace

Evaluator::Evaluator(Settings settings, const Shape& shape, Progress& progress)
    : settings_(std::move(settings)), shape_(shape), progress_(progress), solver_(settings_) {}

void Evaluator::expect(double ms) {
  if (!first_ms_) first_ms_ = ms;
  best_ms_ = std::min(ms, best_ms_.value_or(ms));
}

Original Evaluator::evaluate_original(const Candidate& candidate, const Variables& constants,
                                      bool find_free_local) {
  KernelExecutor executor(candidate, settings_);
  progress_.step("building the original");
  const TrialState state = executor.prepare({shape_}, progress_);
  progress_.step("timing the original");
  Outcome outcome = state.outcome.ok() ? time(executor, state) : state.outcome;
  if (outcome.ok()) outcome = executor.check_blas_arguments(state.trial, outcome, {});

  Original original{{.outcome = outcome}};
  progress_.step("checking the original on other shapes");
  if (outcome.ok() || outcome.misbehaved())
    original.coverage = survey_shapes(executor, state.trial, constants);
  original.local_is_free =
      outcome.ok() && find_free_local && is_right_in_smaller_groups(candidate, state.trial.launch);
  return original;
}

// Smaller, since a tiled kernel then leaves part of its tile out, where a larger group might only
// repeat the work.
bool Evaluator::is_right_in_smaller_groups(Candidate candidate, const Launch& launch) const {
  const Clues clues = find_clues(candidate.source.text());
  if (!launch.signature.required_local.empty() || !(clues.uses_items[0] || clues.uses_items[1]))
    return false;
  for (const size_t dimension : {0, 1}) {
    const int64_t usual =
        dimension < launch.local.size() ? nominal_size(launch.local[dimension]).value_or(1) : 16;
    const int64_t other = usual > 1 ? usual / 2 : 2;
    candidate.manifest.local.push_back(std::to_string(clues.uses_items.at(dimension) ? other : 1));
  }
  candidate.local_hints = {{1, 1}};
  KernelExecutor executor(std::move(candidate), settings_);
  const TrialState state = executor.prepare({shape_}, progress_);
  return screen(executor, state, {{128, 128, 128}}).outcome.ok();
}

// The checks on other shapes. The outcome is ok if it is to be timed.
Evaluation Evaluator::screen(KernelExecutor& executor, const TrialState& state,
                             const std::vector<Shape>& required) const {
  if (!state.outcome.ok() || required.empty()) return {.outcome = state.outcome};
  ReferenceSolver solver(settings_);
  for (size_t i = 0; i < required.size(); i++) {
    const Outcome found =
        check_integers(executor, state.trial.with(required[i], DataKind::integers), solver);
    if (found.ok()) continue;
    const bool names_shape = found.misbehaved() || i > 0;
    return {
        .outcome = failed(state.outcome, found.cause,
                          names_shape ? on_other_shape(required[i], found.message) : found.message),
        .failed_at_edges = i > 0};
  }
  return {.outcome = executor.check_blas_arguments(
              state.trial.with(required.front(), DataKind::integers), state.outcome, {})};
}

Outcome Evaluator::time(KernelExecutor& executor, TrialState state) {
  // A first call is cold, so it has to be further behind than a second to count as lost.
  constexpr double kLostWhenCold = 4;
  constexpr double kLost = 1.5;
  const double best_ms = best_ms_.value_or(HUGE_VAL);
  // With this, a call that takes ten times the first kernel's is stopped as a hang.
  if (first_ms_) executor.expect(state.trial, *first_ms_ / 5e3);
  state.outcome = combined(state.outcome, check(executor, state.trial, solver_, true));
  // A library may have compiled in its first call.
  state.keeps_samples =
      state.outcome.ok() && executor.candidate().engine == Engine::file &&
      median_ms(state.outcome.samples) > std::max(kLostWhenCold * best_ms, kColdMs);
  return measure({state}, solver_, while_promising(kLost * best_ms))[0];
}

// Each candidate has a thread for as long as it has a worker: Linux ends a worker with the thread
// that started it.
void Evaluator::evaluate(const std::vector<Candidate>& candidates,
                         const std::vector<Shape>& required, const Listener& listener) {
  solver_.test_case({shape_});  // here, for a CLBlast that outlives the threads
  std::latch all_screened(std::ssize(candidates));
  std::mutex alone;
  const auto work = [&](size_t index) {
    std::optional<KernelExecutor> executor;
    TrialState state;
    {
      const std::unique_ptr<std::latch, void (*)(std::latch*)> arrival(
          &all_screened, [](std::latch* latch) { latch->count_down(); });
      Evaluation screened;
      try {
        state = executor.emplace(candidates[index], settings_).prepare({shape_});
        screened = screen(*executor, state, required);
      } catch (const MachineError& error) {
        throw MachineError(std::string(error.what()) +
                           "\nWith --jobs 1, tuning needs less of the machine.");
      }
      if (!screened.outcome.ok()) {
        executor.reset();
        const std::lock_guard lock(alone);
        return listener.evaluated(index, screened);
      }
      executor->runner().pause();
    }
    all_screened.wait();
    const std::lock_guard lock(alone);
    if (listener.may_go_on()) listener.evaluated(index, {.outcome = time(*executor, state)});
    executor.reset();  // a driver's tidying up is work on the device too
  };
  std::vector<std::future<void>> jobs;
  jobs.reserve(candidates.size());
  try {
    for (size_t i = 0; i < candidates.size(); i++)
      jobs.push_back(std::async(std::launch::async, work, i));
  } catch (const std::system_error&) {
    all_screened.count_down(std::ssize(candidates) - std::ssize(jobs));
    throw;
  }
  for (std::future<void>& job : jobs) job.get();
}

}  // namespace sgemm
