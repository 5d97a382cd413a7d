#include "probe/explained_case.h"

#include <algorithm>
#include <cmath>

#include "base/statistics.h"
#include "harness/compare/comparison.h"
#include "harness/trial/candidates.h"

namespace sgemm {

std::optional<double> ExplainedCase::measured_us(const StrategyCost& strategy) const {
  const auto found = measured.find(strategy.name);
  if (found == measured.end() || !found->second.timing) return {};
  return 1e3 * found->second.timing->median_ms;
}

std::optional<double> ExplainedCase::regret() const {
  const std::optional<double> chosen = measured_us(recommend(strategies));
  if (!chosen || !is_of_fast()) return {};
  double least = *chosen;
  for (const StrategyCost& strategy : strategies)
    least = std::min(least, measured_us(strategy).value_or(least));
  return *chosen / least;
}

void measure_case(ExplainedCase& explained, const std::vector<std::string>& kernels,
                  const Settings& settings, Progress& progress) {
  std::vector<Candidate> candidates;
  std::map<std::string, size_t> row_of;
  for (const StrategyCost& strategy : explained.strategies) {
    if (!strategy.applies() || (!explained.is_of_fast() && !candidates.empty())) continue;
    Candidate candidate = candidate_named("fast");
    candidate.name = strategy.name;
    candidate.defines = to_defines(strategy.plan.parameters);
    const auto twin = std::ranges::find_if(
        candidates, [&](const Candidate& other) { return other.defines == candidate.defines; });
    row_of[strategy.name] = twin - candidates.begin();
    if (twin == candidates.end()) candidates.push_back(candidate);
  }
  const size_t first_kernel = candidates.size();
  for (const std::string& name : kernels) candidates.push_back(candidate_named(name));
  candidates.push_back(baseline_candidate());

  const std::vector<Outcome> outcomes =
      Comparison(candidates, settings, progress).run({explained.question.shape});
  for (const auto& [name, row] : row_of) explained.measured[name] = outcomes[row];
  explained.kernels.assign(outcomes.begin() + int64_t(first_kernel), outcomes.end());
}

std::optional<Accuracy> accuracy_of(const std::vector<ExplainedCase>& cases) {
  Accuracy accuracy;
  std::vector<double> errors;
  for (const ExplainedCase& explained : cases) {
    for (const StrategyCost& strategy : explained.strategies) {
      if (const auto us = explained.measured_us(strategy))
        errors.push_back(std::abs(strategy.plan.cost.predicted_us / *us - 1));
    }
    if (const auto regret = explained.regret()) {
      accuracy.cases++;
      accuracy.good_choices += int64_t{*regret <= 1.1};
    }
  }
  if (errors.empty()) return {};
  accuracy.median_error = median(errors);
  return accuracy;
}

}  // namespace sgemm
