#include <cmath>
#include <set>

#include "base/format.h"
#include "base/strings.h"
#include "output/tuning_reports.h"
#include "output/weights.h"
#include "report/page.h"

namespace sgemm {
namespace {

// From pale for the slowest cell to dark for the fastest.
Json heat_cell(std::optional<double> ms, double least, double most) {
  if (!ms) return {{"text", "failed"}, {"kind", "failed"}, {"light", "97"}};
  const double slowness = most > least ? std::log(*ms / least) / std::log(most / least) : 0;
  const double light = 30 + 64 * std::sqrt(slowness);
  return {{"text", figure(ms, 3)},
          {"kind", light < 55 ? "dark" : "pale"},
          {"light", formatted("{:.0f}", light)}};
}

// With one parameter, the map has one row.
Json heat_map(const TuningResult& result, const std::vector<Weight>& weights) {
  if (weights.empty()) return {};
  const Axis& across = *weights[0].axis;
  const Axis* down = weights.size() > 1 ? weights[1].axis : nullptr;
  std::map<int64_t, std::map<int64_t, std::optional<double>>> cells;
  std::set<int64_t> columns;
  for (const Evaluation& evaluation : result.evaluations) {
    const int64_t column = *columns.insert(evaluation.parameters.at(across.name)).first;
    auto& cell = cells[down != nullptr ? evaluation.parameters.at(down->name) : 0][column];
    if (const auto ms = evaluation.median_ms()) cell = std::min(*ms, cell.value_or(*ms));
  }
  double least = HUGE_VAL;
  double most = 0;
  for (const auto& row : cells) {
    for (const auto& [column, ms] : row.second) {
      least = std::min(least, ms.value_or(least));
      most = std::max(most, ms.value_or(most));
    }
  }
  const Texts header = text_of_each(columns, [&](int64_t value) { return across.spell(value); });
  Json rows;
  for (const auto& [value, row] : cells) {
    Json line;
    for (const int64_t column : columns) {
      line.push_back(row.contains(column)
                         ? heat_cell(row.at(column), least, most)
                         : Json{{"text", ""}, {"kind", "untried"}, {"light", "97"}});
    }
    rows.push_back({{"value", down != nullptr ? down->spell(value) : ""}, {"cells", line}});
  }
  return {{"across", across.name},
          {"down", down != nullptr ? down->name : ""},
          {"width", columns.size()},
          {"header", header},
          {"rows", rows}};
}

Json parameters_table(const std::vector<Weight>& weights) {
  TextRows rows = {{"parameter", "values", "weight"}};
  for (const Weight& weight : weights) {
    constexpr size_t kMostShown = 16;
    Texts values =
        text_of_each(weight.axis->values, [&](int64_t value) { return weight.axis->spell(value); });
    if (values.size() > kMostShown)
      values = {formatted("{} from {} to {}", values.size(), values.front(), values.back())};
    rows.push_back({weight.axis->name, join(values, ", "), percentage(weight.share, 0)});
  }
  return page_table(rows);
}

Json failures_table(const TuningResult& result) {
  TextRows rows = {{"count", "status", "example", "cause"}};
  for (const auto& [example, count] : group_failures(result.evaluations)) {
    rows.push_back({std::to_string(count), std::string(to_string(example->outcome.status())),
                    result.describe(example->parameters), example->outcome.message});
  }
  for (const auto& [reason, count] : result.dropped)
    rows.push_back({std::to_string(count), "dropped before compiling", "", reason});
  return page_table(rows);
}

}  // namespace

std::string tuning_page(const TuningResult& result) {
  const std::vector<Weight> weights = weigh_axes(result);
  return render_page("data/tuning_page.html", {{"title", tuning_title(result)},
                                               {"tally", tuning_tally(result)},
                                               {"verdict", tuning_verdict(result)},
                                               {"finalists", page_table(finalists_table(result))},
                                               {"chart", convergence_chart(result)},
                                               {"heat", heat_map(result, weights)},
                                               {"parameters", parameters_table(weights)},
                                               {"constraints", result.constraints},
                                               {"failures", failures_table(result)}});
}

}  // namespace sgemm
