#include "study/final.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "harness/compare/comparison.h"
#include "harness/races/simulator.h"
#include "harness/trial/candidates.h"
#include "study/other_shapes.h"

namespace sgemm {
namespace {

Final compare(const std::vector<Entrant>& entrants, const Shape& shape, const Settings& settings,
              Progress& progress) {
  std::vector<Candidate> candidates = {baseline_candidate()};
  std::vector<size_t> places;
  for (const Entrant& entrant : entrants) {
    const bool is_baseline = entrant.row.is_original && entrant.candidate.engine == Engine::clblast;
    places.push_back(is_baseline ? 0 : candidates.size());
    if (!is_baseline) candidates.push_back(entrant.candidate);
  }
  const std::vector<Outcome> outcomes = Comparison(candidates, settings, progress).run({shape});
  Final final{.checker_version = kCheckerVersion, .had_oclgrind = !find_oclgrind().empty()};
  if (outcomes[0].timing) final.clblast_ms = outcomes[0].timing->median_ms;
  for (size_t i = 0; i < entrants.size(); i++) {
    const Outcome& outcome = outcomes[places[i]];
    Finalist& row = final.rows.emplace_back(entrants[i].row);
    row.status = outcome.status;
    row.message = outcome.message;
    if (!outcome.timing) continue;
    row.median_ms = outcome.timing->median_ms;
    row.uncertainty = outcome.timing->uncertainty;
  }
  return final;
}

bool is_faster(const Finalist& a, const Finalist& b) {
  return a.median_ms.value_or(HUGE_VAL) < b.median_ms.value_or(HUGE_VAL);
}

// Finds the shapes on which a finalist is right, with the checks that the search leaves out.
class WinnersCheck {
 public:
  WinnersCheck(const Candidate& candidate, const Shape& shape, const Settings& settings,
               Progress& progress)
      : row_(candidate, settings) {
    row_.begin(shape, progress);
    has_launch_ = row_.ok();
  }

  Row& row() { return row_; }
  const std::vector<std::string>& unchecked() const { return unchecked_; }

  // On a shape where its values are right. Returns its verdict there.
  const Outcome& check_fully(const Shape& shape) {
    if (has_launch_) row_.pardon();
    if (!has_launch_ || row_.candidate().engine != Engine::file) return row_.outcome();
    row_.check_blas_arguments(shape);
    const std::string gap = row_.ok() ? row_.check_races(shape) : "";
    if (!gap.empty() && std::ranges::count(unchecked_, gap) == 0) unchecked_.push_back(gap);
    return row_.outcome();
  }

 private:
  Row row_;
  bool has_launch_ = false;
  std::vector<std::string> unchecked_;
};

}  // namespace

Final run_final(const std::vector<Entrant>& entrants, const Shape& shape,
                const Candidate& as_it_came, const Coverage& original,
                const std::vector<Shape>& required, const Settings& settings, Progress& progress) {
  Final final = compare(entrants, shape, settings, progress);
  std::vector<size_t> order(entrants.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t a, size_t b) { return is_faster(final.rows[a], final.rows[b]); });
  // The original's shapes were found by its values alone.
  std::optional<WinnersCheck> first;
  const auto original_passes = [&](const Shape& other) {
    if (!first) first.emplace(as_it_came, shape, settings, progress);
    return first->check_fully(other).status == Status::ok;
  };
  for (const size_t i : order) {
    Finalist& finalist = final.rows[i];
    if (!finalist.may_win || !finalist.median_ms) continue;
    progress.step("checking the winner for races, and on other shapes");
    WinnersCheck winner(entrants[i].candidate, shape, settings, progress);
    const auto disqualify = [&](Status status, const std::string& message) {
      finalist.status = status;
      finalist.message = message;
      finalist.median_ms.reset();
    };
    if (const Outcome& outcome = winner.check_fully(shape); outcome.status != Status::ok) {
      disqualify(outcome.status, outcome.message);
      continue;
    }
    Coverage coverage = original.right.empty() ? survey_shapes(winner.row(), finalist.parameters)
                                               : repeat_survey(winner.row(), original);
    const auto lost = std::ranges::find_first_of(required, coverage.wrong);
    if (lost != required.end())
      disqualify(Status::wrong,
                 on_other_shape(*lost, "it passed once and then failed; look for a race"));
    std::erase_if(coverage.right, [&](const Shape& other) {
      if (!finalist.median_ms) return false;
      const Outcome& outcome = winner.check_fully(other);
      if (outcome.status == Status::ok) return false;
      coverage.wrong.push_back(other);
      if (std::ranges::count(required, other) > 0 && original_passes(other))
        disqualify(outcome.status, on_other_shape(other, outcome.message));
      return true;
    });
    if (!finalist.median_ms) continue;
    final.winners_coverage = coverage;
    final.unchecked = winner.unchecked();
    break;
  }
  std::stable_sort(final.rows.begin(), final.rows.end(), is_faster);
  return final;
}

bool stands_for(const Final& final, const std::vector<Entrant>& entrants) {
  int64_t contestants = 0;
  for (const Entrant& entrant : entrants) {
    const Finalist& wanted = entrant.row;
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
