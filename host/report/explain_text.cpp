#include <algorithm>
#include <cmath>

#include "base/format.h"
#include "base/strings.h"
#include "report/explain_report.h"
#include "report/text_report.h"

namespace sgemm {
namespace {

// "4,294,967,296"
std::string grouped(double count) {
  std::string digits = formatted("{:.0f}", count);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  return digits;
}

std::vector<std::string> strategy_cells(const ExplainedCase& explained,
                                        const StrategyCost& strategy, bool with_measured) {
  const Cost& cost = strategy.plan.cost;
  const Schedule& schedule = strategy.plan.schedule;
  std::vector<std::string> cells = {
      strategy.name,
      std::string(strategy.limit()),
      formatted("{}x{}", schedule.tile_m, schedule.tile_n),
      grouped(cost.flops),
      percentage(strategy.redundant_share()),
      grouped(cost.read_bytes),
      grouped(cost.written_bytes),
      formatted("{:.2f}", strategy.waves()),
      figure(cost.compute_us, 4),
      std::isinf(explained.machine.bandwidth) ? "-" : figure(cost.memory_us, 4),
      figure(cost.predicted_us, 4)};
  if (with_measured) cells.push_back(figure(explained.measured_us(strategy), 4));
  if (!strategy.applies()) std::fill(cells.begin() + 1, cells.end(), "-");
  return cells;
}

std::string strategy_remark(const ExplainedCase& explained, const StrategyCost& strategy) {
  if (!strategy.applies()) return "this strategy does not apply, because " + strategy.obstacle;
  const int merge = strategy.plan.schedule.merge;
  return formatted("{}each step is {} flops; the busiest core runs {} step{}, which is {} flops",
                   merge > 1 ? formatted("each tile holds {} products; ", merge) : "",
                   grouped(strategy.flops_per_step()), grouped(double(strategy.steps_per_core())),
                   strategy.steps_per_core() == 1 ? "" : "s", grouped(strategy.flops_per_core())) +
         (&strategy == &recommend(explained.strategies) && explained.is_of_fast()
              ? "\n" + format_variables(strategy.plan.parameters)
              : "");
}

}  // namespace

std::string explain_conditions(const ExplainResults& results, const ExplainedCase& explained) {
  const Machine& machine = explained.machine;
  const std::string hardware = formatted(
      "{} cores of {} GFLOP/s, and {}", machine.cores, figure(machine.core_flops / 1e9, 4),
      std::isinf(machine.bandwidth) ? "unlimited memory bandwidth (--bandwidth sets a limit)"
                                    : figure(machine.bandwidth / 1e9, 4, " GB/s"));
  return formatted(
      "{}{}; {}", results.profile ? one_line(results.profile->device.name) + ": " : "", hardware,
      explained.is_of_fast() ? "predicted for the kernel fast" : "predicted for an ideal kernel");
}

TextRows explain_table(const ExplainResults& results) {
  const bool with_measured = accuracy_of(results.cases).has_value();
  TextRows rows = {{"strategy", "limit", "tile", "flops", "redundant", "bytes read",
                    "bytes written", "waves", "compute us", "memory us", "predicted us"}};
  if (with_measured) rows[0].emplace_back("measured us");
  if (!results.from_file) {
    for (const StrategyCost& strategy : results.cases.at(0).strategies)
      rows.push_back(strategy_cells(results.cases[0], strategy, with_measured));
    return rows;
  }
  rows[0].insert(rows[0].begin(), {"name", "dtype"});
  if (with_measured) rows[0].emplace_back("time vs best");
  for (const ExplainedCase& explained : results.cases) {
    auto& row = rows.emplace_back(
        strategy_cells(explained, recommend(explained.strategies), with_measured));
    row.insert(row.begin(), {explained.name, explained.dtype});
    if (with_measured) row.push_back(figure(explained.regret(), 3, "x"));
  }
  return rows;
}

std::vector<std::string> explain_verdict(const ExplainResults& results) {
  std::vector<std::string> lines;
  if (!results.from_file) {
    const StrategyCost& best = recommend(results.cases.at(0).strategies);
    lines.push_back(formatted("Recommended: {}, at {} us. It is {}-bound.", best.name,
                              figure(best.plan.cost.predicted_us, 4), best.limit()));
  }
  if (const std::optional<Accuracy> accuracy = accuracy_of(results.cases)) {
    lines.push_back(
        formatted("The model's median error is {}.", percentage(accuracy->median_error)));
    if (accuracy->cases > 0) {
      lines.back() += formatted(
          " The recommended strategy is within 10% of the fastest measured one in {} of {}.",
          accuracy->good_choices, counted(accuracy->cases, "case"));
    }
  }
  return lines;
}

std::string format_explanation(const ExplainResults& results) {
  const ExplainedCase& first = results.cases.at(0);
  std::vector<std::string> conditions;
  std::string remarks;
  for (const ExplainedCase& explained : results.cases) {
    const std::string line = (results.from_file ? explained.dtype + " on " : "") +
                             explain_conditions(results, explained);
    if (std::ranges::count(conditions, line) == 0) conditions.push_back(line);
    for (const auto& [name, outcome] : explained.measured)
      remarks += remark(name + " on " + explained.name, describe_fault(outcome));
  }
  if (!results.from_file) {
    conditions.insert(conditions.begin(),
                      formatted("{} in {}", to_string(first.question.shape), first.dtype));
    for (const StrategyCost& strategy : first.strategies)
      remarks += remark(strategy.name, strategy_remark(first, strategy));
  }
  for (const std::string& line : explain_verdict(results)) remarks += line + "\n";
  return formatted("{}\nFlops and bytes are totals for the whole device.\n\n{}\n{}",
                   join(conditions, "\n"),
                   format_table(explain_table(results), results.from_file ? 4 : 2), remarks);
}

}  // namespace sgemm
