#include "study/final.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "study/other_shapes.h"
#include "trial/comparison.h"
#include "trial/contenders.h"

namespace sgemm {
namespace {

Final compare(const std::vector<Entrant>& entrants, const Shape& shape, const Settings& settings,
              Progress& progress) {
  std::vector<Contender> contenders = {baseline_contender()};
  std::vector<size_t> places;
  for (const Entrant& entrant : entrants) {
    const bool is_baseline = entrant.row.is_original && entrant.contender.engine == Engine::clblast;
    places.push_back(is_baseline ? 0 : contenders.size());
    if (!is_baseline) contenders.push_back(entrant.contender);
  }
  const std::vector<Outcome> outcomes = Comparison(contenders, settings, progress).run({shape});
  Final final;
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

}  // namespace

Final run_final(const std::vector<Entrant>& entrants, const Shape& shape, const Coverage& original,
                const std::vector<Shape>& required, const Settings& settings, Progress& progress) {
  Final final = compare(entrants, shape, settings, progress);
  std::vector<size_t> order(entrants.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t a, size_t b) { return is_faster(final.rows[a], final.rows[b]); });
  for (const size_t i : order) {
    Finalist& finalist = final.rows[i];
    if (!finalist.may_win || !finalist.median_ms) continue;
    progress.step("checking the winner on other shapes");
    Row row(entrants[i].contender, settings);
    row.begin(shape, progress);
    const Coverage coverage = original.right.empty()
                                  ? survey_shapes(row, finalist.parameters, settings.device)
                                  : repeat_survey(row, original, settings.device);
    const auto lost = std::find_first_of(required.begin(), required.end(), coverage.wrong.begin(),
                                         coverage.wrong.end());
    if (lost == required.end()) {
      final.winners_coverage = coverage;
      break;
    }
    finalist.status = Status::wrong;
    finalist.message = on_other_shape(*lost, "it passed once and then failed; look for a race");
    finalist.median_ms.reset();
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
