#include "study/final.h"

#include <algorithm>
#include <cmath>

#include "harness/compare/comparison.h"
#include "harness/races/simulator.h"
#include "harness/trial/candidates.h"
#include "study/other_shapes.h"

namespace sgemm {
namespace {

Final compare(const std::vector<Finalist>& finalists, const Shape& shape, const Settings& settings,
              Progress& progress) {
  std::vector<Candidate> candidates = {baseline_candidate()};
  std::vector<size_t> places;
  for (const Finalist& finalist : finalists) {
    const bool is_baseline = finalist.is_original && finalist.candidate.engine == Engine::clblast;
    places.push_back(is_baseline ? 0 : candidates.size());
    if (!is_baseline) candidates.push_back(finalist.candidate);
  }
  const std::vector<Outcome> outcomes = Comparison(candidates, settings, progress).run({shape});
  Final final{finalists, outcomes[0].median_ms(), {}, kCheckerVersion, !find_oclgrind().empty()};
  for (size_t i = 0; i < finalists.size(); i++) final.rows[i].outcome = outcomes[places[i]];
  return final;
}

void sort_by_time(std::vector<Finalist>& finalists) {
  std::ranges::stable_sort(finalists, {}, [](const Finalist& finalist) {
    return finalist.median_ms().value_or(HUGE_VAL);
  });
}

// The checks that the search leaves out, for shapes on which a kernel's values are right.
struct WinnersCheck {
  WinnersCheck(const Candidate& candidate, const Shape& shape, const Settings& settings,
               Progress& progress)
      : executor(candidate, settings),
        state(executor.prepare({shape}, progress)),
        races(executor) {}

  Outcome on(const Shape& shape) {
    if (!state.outcome.ok() || executor.candidate().engine != Engine::file) return state.outcome;
    const Trial trial = state.trial.with(shape, DataKind::integers);
    Outcome outcome = executor.check_blas_arguments(trial, state.outcome, {});
    if (!outcome.ok()) return outcome;
    const RaceVerdict verdict = races.try_on(trial, Status::ok);
    if (!verdict.gap.empty() && std::ranges::count(unchecked, verdict.gap) == 0)
      unchecked.push_back(verdict.gap);
    return verdict.amended(outcome);
  }

  KernelExecutor executor;
  TrialState state;
  RaceCheck races;
  std::vector<std::string> unchecked;
};

}  // namespace

Final run_final(const std::vector<Finalist>& finalists, const Shape& shape,
                const Candidate& as_it_came, const Coverage& original,
                const std::vector<Shape>& required, const Settings& settings, Progress& progress) {
  Final final = compare(finalists, shape, settings, progress);
  sort_by_time(final.rows);

  // The original's shapes were found by its values alone.
  std::optional<WinnersCheck> first;
  const auto original_passes = [&](const Shape& other) {
    if (!first) first.emplace(as_it_came, shape, settings, progress);
    return first->on(other).ok();
  };
  for (Finalist& finalist : final.rows) {
    Outcome& outcome = finalist.outcome;
    if (!finalist.may_win || !outcome.ok()) continue;
    progress.step("checking the winner for races, and on other shapes");
    WinnersCheck winner(finalist.candidate, shape, settings, progress);
    if (const Outcome found = winner.on(shape); !found.ok()) {
      outcome = failed(outcome, found.cause, found.message);
      continue;
    }
    const Trial& trial = winner.state.trial;
    Coverage coverage = original.right.empty()
                            ? survey_shapes(winner.executor, trial, finalist.parameters)
                            : repeat_survey(winner.executor, trial, original);
    if (const auto lost = std::ranges::find_first_of(required, coverage.wrong);
        lost != required.end())
      outcome = failed(outcome, Cause::wrong_result,
                       on_other_shape(*lost, "it passed once and then failed; look for a race"));
    std::erase_if(coverage.right, [&](const Shape& other) {
      const Outcome found = outcome.ok() ? winner.on(other) : Outcome{};
      if (found.ok()) return false;
      coverage.wrong.push_back(other);
      if (std::ranges::count(required, other) > 0 && original_passes(other))
        outcome = failed(outcome, found.cause, on_other_shape(other, found.message));
      return true;
    });
    if (!outcome.ok()) continue;
    final.winners_coverage = coverage;
    final.unchecked = winner.unchecked;
    break;
  }
  sort_by_time(final.rows);
  return final;
}

bool stands_for(const Final& final, const std::vector<Finalist>& finalists) {
  int64_t contestants = 0;
  for (const Finalist& wanted : finalists) {
    contestants += int64_t{wanted.may_win};
    if (std::none_of(final.rows.begin(), final.rows.end(), [&](const Finalist& row) {
          return row.is_original == wanted.is_original && row.parameters == wanted.parameters &&
                 (row.may_win || !wanted.may_win);
        }))
      return false;
  }
  return contestants == std::count_if(final.rows.begin(), final.rows.end(),
                                      [](const Finalist& row) { return row.may_win; });
}

}  // namespace sgemm
