#include <algorithm>

#include "base/format.h"
#include "base/strings.h"
#include "output/tuning_reports.h"
#include "report/csv_report.h"
#include "report/text_report.h"

namespace sgemm {
namespace {

std::string gain_sentence(const TuningResult& result) {
  if (!result.gain()) {
    return formatted("The gain is not known, because the original kernel's status is {}.",
                     to_string(result.original->evaluation.outcome.status()));
  }
  if (result.final.winner()->is_original)
    return "That is the original configuration; no other was faster.";
  const double gain = *result.gain();
  const std::string measured = formatted("Gain: {:.2f}x over the original's {} ms", gain,
                                         figure(result.final.original()->median_ms(), 4));
  if (*result.gain_is_within_noise()) return measured + ", which is within the noise.";
  return measured +
         (gain > 1
              ? "."
              : ". The original is faster, but its values are not among those that were searched.");
}

// Of many parameters, just those in which the finalists differ.
Variables telling_parameters(const Finalist& finalist, const Final& final) {
  constexpr size_t kFew = 3;
  Variables parameters = finalist.parameters;
  if (parameters.size() <= kFew || final.rows.size() < kFew) return parameters;
  std::erase_if(parameters, [&](const auto& parameter) {
    return std::ranges::all_of(final.rows, [&](const Finalist& other) {
      const auto found = other.parameters.find(parameter.first);
      return found == other.parameters.end() || found->second == parameter.second;
    });
  });
  return parameters;
}

std::string failure_lines(const TuningResult& result) {
  constexpr size_t kMostShown = 5;
  std::string text;
  for (const auto& [reason, count] : result.dropped)
    text += remark(formatted("{} dropped before compiling", count), reason);
  const std::vector<FailureGroup> groups = group_failures(result.evaluations);
  for (size_t i = 0; i < std::min(kMostShown, groups.size()); i++) {
    const Evaluation& example = *groups[i].example;
    text += remark(
        formatted("{} {}{} {}", groups[i].count, to_string(example.outcome.status()),
                  groups[i].count > 1 ? ", such as" : ",", result.describe(example.parameters)),
        example.outcome.message);
  }
  if (groups.size() > kMostShown)
    text += formatted("{} more kinds of failure are not shown here.\n", groups.size() - kMostShown);
  return text;
}

}  // namespace

std::string tuning_title(const TuningResult& result) {
  return one_line(formatted("{} {} on {}", result.kernel,
                            result.shape ? "at " + to_string(*result.shape) : "as recorded",
                            result.device.name));
}

std::string tuning_tally(const TuningResult& result) {
  const std::string space = result.allowed ? counted(*result.allowed, "configuration")
                                           : formatted("{:.3g} combinations", result.combinations);
  return formatted(
      "The {} search (seed {}) evaluated {} of {}{}{}, and found {} ok.",
      to_string(result.strategy), result.seed, result.evaluations.size(), space,
      result.allowed && !result.constraints.empty() ? " that the constraints allow" : "",
      result.resumed() > 0 ? formatted(" ({} resumed)", result.resumed()) : "",
      result.count(Status::ok));
}

std::vector<std::string> tuning_verdict(const TuningResult& result) {
  std::vector<std::string> lines;
  if (!result.best) {
    lines.emplace_back("No configuration is ok, so there is no winner.");
  } else {
    const double ms = result.best->median_ms;
    const std::string settings = result.describe(result.best->parameters);
    std::string best =
        formatted("Best: {}{} ms", settings.empty() ? "" : settings + " at ", figure(ms, 4));
    if (result.shape) best += formatted(", {} GFLOP/s", figure(result.gflops(ms), 4));
    if (const auto clblast_ms = result.final.clblast_ms)
      best += formatted(", {} the speed of untuned CLBlast", figure(*clblast_ms / ms, 3, "x"));
    lines.push_back(best + ".");
    if (result.original) lines.push_back(gain_sentence(result));
    if (result.optimum_ms) {
      lines.push_back(formatted(
          "That is {:.1f}% of the speed of the best recorded configuration, which takes {} ms.",
          100 * *result.optimum_ms / ms, figure(result.optimum_ms, 4)));
    }
  }
  const Coverage& coverage = result.final.winners_coverage;
  if (!coverage.right.empty())
    lines.push_back("The winner is also right at " + describe_shapes(coverage.right) + ".");
  if (!coverage.wrong.empty()) {
    const std::vector<Shape>& known = result.original->coverage.wrong;
    const bool shared = std::ranges::all_of(
        coverage.wrong, [&](const Shape& shape) { return std::ranges::count(known, shape) > 0; });
    lines.push_back(formatted("The winner is NOT right at {}{}.", describe_shapes(coverage.wrong),
                              shared ? ", and neither is the original" : ""));
  }
  lines.insert(lines.end(), result.notes.begin(), result.notes.end());
  return lines;
}

TextRows finalists_table(const TuningResult& result) {
  TextRows rows = {{"finalist", "status", "median ms", "+/-", "GFLOP/s", "vs original"}};
  const Finalist* original = result.final.original();
  for (const Finalist& row : result.final.rows) {
    const char* role = row.is_original ? " (original)" : row.may_win ? "" : " (stored)";
    const bool compares = original != nullptr && row.median_ms();
    rows.push_back(
        {std::string(trim(result.describe(telling_parameters(row, result.final)) + role)),
         std::string(to_string(row.outcome.status())), figure(row.median_ms(), 4),
         percentage(row.uncertainty()), figure(result.gflops(row.median_ms()), 4),
         compares ? figure(*original->median_ms() / *row.median_ms(), 3, "x") : "-"});
  }
  return rows;
}

std::string format_tuning(const TuningResult& result) {
  std::string text =
      formatted("{}\n{}\n{}\n", tuning_title(result), tuning_tally(result), failure_lines(result));
  if (!result.final.rows.empty()) text += format_table(finalists_table(result), 2) + "\n";
  for (const std::string& line : tuning_verdict(result)) text += one_line(line) + "\n";
  TextRows files;
  files.reserve(result.files.size());
  for (const auto& [what, path] : result.files) files.push_back({what + ":", path});
  return files.empty() ? text : text + "\n" + format_table(files, 2);
}

std::string tuning_csv(const TuningResult& result) {
  std::string csv = "format,number,";
  for (const Axis& axis : result.axes) csv += csv_text(axis.name) + ",";
  csv += "status,median_ms,samples,gflops,final_ms,message\n";
  int64_t number = 0;
  for (const Evaluation& evaluation : result.evaluations) {
    csv += formatted("1,{},", ++number);
    for (const Axis& axis : result.axes) {
      const std::string value = axis.spell(evaluation.parameters.at(axis.name));
      csv += (axis.ordered ? value : csv_text(value)) + ",";
    }
    std::optional<double> final_ms;
    for (const Finalist& row : result.final.rows) {
      if (row.parameters == evaluation.parameters) final_ms = row.median_ms();
    }
    const std::optional<double> ms = evaluation.median_ms();
    csv += csv_line({to_string(evaluation.outcome.status()), ms,
                     ms ? evaluation.outcome.samples.size() : 0, result.gflops(ms), final_ms,
                     evaluation.outcome.message});
  }
  return csv;
}

}  // namespace sgemm
