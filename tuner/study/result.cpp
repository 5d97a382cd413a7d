#include "study/result.h"

#include <algorithm>

#include "base/strings.h"

namespace sgemm {

int64_t TuningResult::resumed() const {
  return std::count_if(evaluations.begin(), evaluations.end(),
                       [](const Evaluation& evaluation) { return evaluation.resumed; });
}

int64_t TuningResult::count(Status status) const {
  return std::count_if(evaluations.begin(), evaluations.end(), [&](const Evaluation& evaluation) {
    return evaluation.outcome.status() == status;
  });
}

std::optional<double> TuningResult::gain() const {
  if (!best || final.original() == nullptr) return std::nullopt;
  return *final.original()->median_ms() / best->median_ms;
}

std::optional<bool> TuningResult::gain_is_within_noise() const {
  if (!gain()) return std::nullopt;
  return !clearly_differ(*final.winner(), *final.original());
}

std::optional<double> TuningResult::gflops(std::optional<double> ms) const {
  return shape && ms ? std::optional(shape->flops() / *ms / 1e6) : std::nullopt;
}

std::string TuningResult::describe(const Variables& parameters) const {
  std::vector<std::string> settings;
  for (const Axis& axis : axes) {
    if (const auto found = parameters.find(axis.name); found != parameters.end())
      settings.push_back(axis.name + "=" + axis.spell(found->second));
  }
  return join(settings, " ");
}

std::vector<FailureGroup> group_failures(const std::vector<Evaluation>& evaluations) {
  constexpr size_t kTellingLetters = 80;
  std::map<std::pair<Cause, std::string>, FailureGroup> by_cause;
  for (const Evaluation& evaluation : evaluations) {
    if (evaluation.outcome.ok()) continue;
    std::string letters = evaluation.outcome.message;
    std::erase_if(letters, [](char c) { return c < 'a' || c > 'z'; });
    FailureGroup& group = by_cause[{evaluation.outcome.cause, letters.substr(0, kTellingLetters)}];
    if (group.count++ == 0) group.example = &evaluation;
  }
  std::vector<FailureGroup> groups;
  groups.reserve(by_cause.size());
  for (const auto& entry : by_cause) groups.push_back(entry.second);
  std::stable_sort(groups.begin(), groups.end(),
                   [](const FailureGroup& a, const FailureGroup& b) { return a.count > b.count; });
  return groups;
}

}  // namespace sgemm
