#include "output/tuning_page.h"

#include <cmath>
#include <set>

#include "base/format.h"
#include "base/strings.h"
#include "output/convergence_chart.h"
#include "output/tuning_text.h"
#include "output/weights.h"
#include "report/page.h"
#include "report/table.h"

namespace sgemm {
namespace {

// From pale for the slowest cell to dark for the fastest.
PageData heat_cell(std::optional<double> ms, double least, double most) {
  if (!ms) return PageObject{{"text", "failed"}, {"kind", "failed"}, {"light", "97"}};
  const double slowness = most > least ? std::log(*ms / least) / std::log(most / least) : 0;
  const double light = 30 + 64 * std::sqrt(slowness);
  return PageObject{{"text", figure(ms, 3)},
                    {"kind", light < 55 ? "dark" : "pale"},
                    {"light", formatted("{:.0f}", light)}};
}

// With one parameter, the map has one row.
PageData heat_map(const TuningResult& result, const std::vector<Weight>& weights) {
  if (weights.empty()) return false;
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
  std::vector<std::string> header;
  header.reserve(columns.size());
  for (const int64_t column : columns) header.push_back(across.spell(column));
  PageList rows;
  for (const auto& [value, row] : cells) {
    PageList line;
    for (const int64_t column : columns) {
      line.push_back(row.contains(column)
                         ? heat_cell(row.at(column), least, most)
                         : PageObject{{"text", ""}, {"kind", "untried"}, {"light", "97"}});
    }
    rows.emplace_back(PageObject{{"value", down != nullptr ? printable(down->spell(value)) : ""},
                                 {"cells", line}});
  }
  return PageObject{{"across", printable(across.name)},
                    {"down", down != nullptr ? printable(down->name) : ""},
                    {"width", std::to_string(columns.size())},
                    {"header", page_texts(header)},
                    {"rows", rows}};
}

PageData parameters_table(const std::vector<Weight>& weights) {
  std::vector<std::vector<std::string>> rows = {{"parameter", "values", "weight"}};
  for (const auto& [axis, share] : weights) {
    constexpr size_t kMostShown = 16;
    std::vector<std::string> values;
    values.reserve(axis->values.size());
    for (const int64_t value : axis->values) values.push_back(axis->spell(value));
    if (values.size() > kMostShown)
      values = {formatted("{} from {} to {}", values.size(), values.front(), values.back())};
    rows.push_back({axis->name, join(values, ", "), percentage(share, 0)});
  }
  return page_table(rows);
}

PageData failures_table(const TuningResult& result) {
  std::vector<std::vector<std::string>> rows = {{"count", "status", "example", "cause"}};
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
  const std::string chart = convergence_chart(result);
  return render_page("data/tuning_page.html", {{"title", tuning_title(result)},
                                               {"tally", tuning_tally(result)},
                                               {"verdict", page_texts(tuning_verdict(result))},
                                               {"finalists", page_table(finalists_table(result))},
                                               {"has_chart", !chart.empty()},
                                               {"chart", chart},
                                               {"heat", heat_map(result, weights)},
                                               {"parameters", parameters_table(weights)},
                                               {"constraints", page_texts(result.constraints)},
                                               {"failures", failures_table(result)}});
}

}  // namespace sgemm
